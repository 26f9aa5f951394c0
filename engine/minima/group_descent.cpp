#include "minima/group_descent.hpp"

#include <cmath>

#include "base/interruption.hpp"
#include "kernel/minima/descent.hpp"
#include "minima/minimum_table.hpp"
#include "model/data.hpp"
#include "model/limits.hpp"
#include "sweep/data_plan.hpp"
#include "sweep/settings.hpp"

namespace rootsweep {

/// F as a function of the shared unknowns alone, for `kernel::Descent`.
class GroupDescent::SharedModel {
public:
    using Scalar = double;
    static constexpr int capacity = limits::unknowns;
    static constexpr int most_constraints = 2 * limits::equations;

    Probe last;

    SharedModel(const GroupDescent& owner, const Job& job, std::vector<double> start, int held)
        : owner_(owner),
          job_(job),
          common_(owner.sums_.common(), 1),
          lowest_{std::move(start), HUGE_VAL},
          held_(held) {}

    int count() const { return owner_.sums_.shared(); }
    int expansion_count() const { return kernel::expansion_size(count()); }
    int constraints() const { return static_cast<int>(common_.objective().constraints.size()); }
    bool is_equation(int k) const { return common_.objective().constraints[k].is_equation; }
    static bool is_linear(int /*unknown*/) { return false; }
    static bool has_linear() { return false; }
    static bool is_fit() { return true; }
    bool is_least_squares() const { return common_.objective().is_least_squares; }
    bool is_likelihood() const { return common_.objective().is_likelihood; }
    bool has_kinks() const { return common_.objective().has_kinks; }

    /// The groups start from the lowest point so far, so that a refused step leaves no trace.
    void expand(const double* shared, double* sums) {
        last.x = lowest_.x;
        std::copy_n(shared, count(), last.x.begin());
        std::vector<double> known(owner_.sums_.count(), HUGE_VAL);
        owner_.fit_groups(last.x, held_, job_, 0, known);
        const Quadratic total = owner_.sums_.reduce(last.x, held_);
        last.value = total.value;
        if (last.value < lowest_.value) lowest_ = last;
        sums[0] = std::isfinite(total.value) ? total.value : NAN;
        for (int i = 0; i < count(); ++i) {
            sums[1 + i] = total.gradient[i];
            for (int j = 0; j <= i; ++j) sums[1 + count() + kernel::packed(i, j)] = total.matrix(i, j);
        }
    }

    void constraint(int k, const double* shared, double* sums) const {
        std::vector<double> x(shared, shared + count());
        x.resize(common_.objective().unknowns);
        const std::vector<double> all = common_.in_doubles(common_.constraint(k), Sum::exact, x);
        std::copy_n(all.begin(), 1 + count(), sums);
        std::copy_n(&all[1 + x.size()], kernel::packed(count(), 0), sums + 1 + count());
    }

private:
    const GroupDescent& owner_;
    const Job& job_;
    Summation common_;
    Probe lowest_;
    int held_;
};

GroupDescent::GroupDescent(Engine& engine, const GroupSums& sums, const Options& options, Stop stop)
    : engine_(engine), sums_(sums), stop_(std::move(stop)), seed_(options.seed) {
    Iteration iteration = options.iteration;
    iteration.precision = Precision::double_;
    job_ = descent_job(sums.groups(), iteration);
    job_.wants_fates = job_.wants_endpoints = true;
    job_.may_stand_in = !options.starts;
    job_.holding.first = sums.shared();
}

bool GroupDescent::fit_groups(std::vector<double>& point, int held, const Job& job, std::uint64_t starts,
                              std::vector<double>& known) const {
    // A start that only returns to the same minimum ends within this share of it.
    constexpr double same_share = 1e-8;
    if (sums_.own() == 0) return false;
    const Objective& objective = *sums_.groups().system().objective;
    const int n = objective.unknowns;
    const std::size_t width = endpoint_size(sums_.groups());
    Evaluator is_allowed(objective.allowed[Sum::value].tape);
    bool has_gained = false;
    const auto run = [&](std::size_t first, std::size_t count, int one) {
        if (count == 0) return;
        Data data = part_of(*sums_.groups().data(), first, count);
        data.guesses.assign(starts == 0 ? n : 0, {});
        Job part = job;
        part.holding.one = one;
        part.points.starts_per_point = std::max<std::uint64_t>(starts, 1);
        part.starts = Starts::sampled(Sampler::sobol, search_box(sums_.groups()), seed_, starts);
        for (int i = 0; i < n; ++i) {
            const auto value_in = [&](std::size_t group) {
                return point[i < sums_.shared() ? i : sums_.offset(group) + i - sums_.shared()];
            };
            if (i < sums_.shared() || i == one) part.starts.box[i] = {value_in(first), value_in(first)};
            for (std::size_t group = first; starts == 0 && group < first + count; ++group)
                data.guesses[i].append(value_in(group));
        }
        const auto take = [&](const LaunchResult& launch) {
            for (std::size_t at = 0; at < launch.range.count; ++at) {
                const std::size_t group = first + (launch.range.first + at) / part.points.starts_per_point;
                const std::span<const double> x = launch.endpoints.subspan(at * width, n);
                const double value = launch.endpoints[at * width + 2 * x.size() + kernel::Figure::value];
                const Outcome outcome = launch.fates[at].outcome;
                if (outcome == Outcome::domain || outcome == Outcome::diverged ||
                    outcome == Outcome::outside ||
                    !(value + same_share * objective.size_of(value) < known[group]) ||
                    !(is_allowed(x, sums_.groups().parameter_values())[0] > 0))
                    continue;
                known[group] = value;
                std::ranges::copy(x.subspan(sums_.shared()), &point[sums_.offset(group)]);
                has_gained = true;
            }
        };
        const Problem problem = sums_.groups().with_data(std::make_shared<const Data>(std::move(data)));
        const IndexRange range{0, count * part.points.starts_per_point};
        if (engine_.run(problem, part, range, take, stop_) < range.count) throw Cancelled();
    };
    const std::size_t apart = held < sums_.shared() ? sums_.count() : (held - sums_.shared()) / sums_.own();
    run(0, apart, -1);
    if (apart < sums_.count()) {
        run(apart, 1, sums_.unknown_at(held));
        run(apart + 1, sums_.count() - apart - 1, -1);
    }
    return has_gained;
}

Outcome GroupDescent::descend(Probe& point, int held, bool is_final) const {
    constexpr double final_tolerance = 1e-11;
    constexpr int least_iterations = 200;
    const Interruptible interruptible(stop_);
    Job job = job_;
    if (is_final) job.iteration.tolerance = final_tolerance;
    const std::vector<kernel::Scale<double>> scales = scales_of(sums_.common(), job.iteration, false);
    const kernel::Settings<double> settings{
        .scales = scales.data(),
        .tolerance = tolerance_of(job.iteration, false),
        .max_iterations = std::max(job.iteration.max_iterations, least_iterations)};
    std::vector<kernel::DescentAxis<double>> axes;
    for (const Range& range : sums_.common().ranges())
        axes.push_back({nullptr, range.log ? 0 : range.width(), range.low.value + range.width() / 2});
    SharedModel model(*this, job, point.x, held);
    const auto descent = std::make_unique<kernel::Descent<SharedModel>>(model, settings, axes.data());
    std::copy_n(point.x.begin(), sums_.shared(), descent->x.at);
    descent->holding.one = held;
    const Outcome outcome = descent->run();
    // Its last step was too short to be tried, or else was refused.
    std::vector<double> sums(model.expansion_count());
    model.expand(descent->x.at, sums.data());
    point = std::move(model.last);
    if (!is_feasible(Summation(sums_.common(), 1), sums_.x_of(point.x, 0))) point.value = HUGE_VAL;
    return outcome == Outcome::singular ? Outcome::root : outcome;
}

bool GroupDescent::search_groups(Probe& point, std::uint64_t starts, int held) {
    const Interruptible interruptible(stop_);
    const Objective& objective = *sums_.groups().system().objective;
    const bool has_one_minimum =
        objective.is_least_squares && objective.constraints.empty() &&
        std::count(objective.is_linear.begin() + sums_.shared(), objective.is_linear.end(), 0) == 0;
    if (has_one_minimum) return false;
    std::vector<double> known;
    sums_.reduce(point.x, held, &known);
    ++seed_;
    return fit_groups(point.x, held, job_, starts, known);
}

Outcome GroupDescent::settle(Probe& point, std::uint64_t starts, int held) {
    constexpr int most_turns = 6;
    constexpr double clear_fall = 1e-7;
    const Objective& objective = *sums_.groups().system().objective;
    Outcome outcome = descend(point, held);
    for (int turn = 0; turn < most_turns && search_groups(point, starts, held); ++turn) {
        const double before = point.value;
        outcome = descend(point, held);
        if (!(point.value + clear_fall * objective.size_of(point.value) < before)) break;
    }
    return outcome;
}

}  // namespace rootsweep
