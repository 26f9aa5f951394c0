#include "minima/group_descent.hpp"

#include <cmath>

#include "base/interruption.hpp"
#include "kernel/minima/descent.hpp"
#include "minima/minimum_table.hpp"
#include "model/data.hpp"
#include "model/limits.hpp"
#include "sweep/data_plan.hpp"
#include "sweep/settings.hpp"
#include "sweep/simulator.hpp"

namespace rootsweep {
namespace {

/// Among many groups, some will have missed a narrow basin. They show by a loss for each row that is far
/// above the median. These are the worst few.
std::vector<std::size_t> misfits_among(const GroupSums& sums, const std::vector<double>& losses) {
    constexpr std::size_t fewest = 4;
    constexpr std::size_t one_in = 64;
    std::vector<std::pair<double, std::size_t>> order;
    for (std::size_t group = 0; group < sums.count(); ++group) {
        if (const std::size_t rows = sums.group(group).data()->rows(); rows > 0)
            order.emplace_back(losses[group] / static_cast<double>(rows), group);
    }
    std::ranges::sort(order, std::greater());
    std::vector<std::size_t> groups;
    for (const auto& [loss, group] :
         std::span(order).first(std::min(order.size(), fewest + order.size() / one_in))) {
        // Either way the squares are three times the median's.
        const double median = order[order.size() / 2].first;
        if (loss > (sums.groups().system().objective->is_likelihood ? median + 1 : 3 * median))
            groups.push_back(group);
    }
    return groups;
}

Axis part_about(const Axis& axis, double x, double share) {
    const double factor = axis.log ? std::pow(axis.high / axis.low, share / 2) : 1;
    const double reach = axis.log ? 0 : share / 2 * (axis.high - axis.low);
    // The descent moves a start that lies beyond a bound onto it.
    return {std::min(x / factor, x * factor) - reach, std::max(x / factor, x * factor) + reach, axis.log};
}

}  // namespace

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
        const Quadratic total = owner_.refit(last.x, held_, job_);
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

protected:
    const GroupDescent& owner_;
    const Job& job_;

private:
    Summation common_;
    Probe lowest_;
    int held_;
};

/// The descent then moves rates in their logarithms, and allows for the errors of the integration.
class GroupDescent::SimulatedSharedModel : public SharedModel {
public:
    using SharedModel::SharedModel;
    static constexpr bool is_simulated = true;

    static bool is_inner(int /*unknown*/) { return false; }
    double least_decrease(double loss) const {
        return *job_.iteration.tolerance * owner_.sums_.size_of(loss, owner_.sums_.count());
    }
    // `expand` has the kernels simulate, and keeps the lowest point.
    static void simulate_at(double* /*shared*/, double /*ceiling*/, const kernel::Holding& /*holding*/) {}
    static void keep(const double* /*sums*/) {}
};

GroupDescent::GroupDescent(Engine& engine, const GroupSums& sums, const Options& options, Stop stop)
    : engine_(engine), sums_(sums), stop_(std::move(stop)), seed_(options.seed) {
    Iteration iteration = options.iteration;
    iteration.precision = Precision::double_;
    job_ = descent_job(sums.groups(), iteration);
    job_.wants_fates = job_.wants_endpoints = true;
    job_.may_stand_in = !options.starts;
    job_.holding.first = sums.shared();
    // One group that runs out of steps spoils a point for all.
    constexpr double more_steps = 4;
    if (sums.is_simulated()) job_.iteration.step_allowance *= more_steps;
}

bool GroupDescent::fit_groups(std::vector<double>& point, int held, const Job& job, Restarts restarts,
                              std::vector<double>& known, std::span<double> expansions) const {
    // A start that only returns to the same minimum ends within this share of it.
    const double same_share = sums_.is_simulated() ? rough_share : 1e-8;
    const std::uint64_t starts = restarts.count;
    if (sums_.own() == 0 && expansions.empty()) return false;
    const Objective& objective = *sums_.groups().system().objective;
    const int n = objective.unknowns;
    const std::size_t width = endpoint_size(sums_.groups());
    const std::size_t kept = expansions.size() / sums_.count();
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
            if (restarts.share < 1)
                part.starts.box[i] = part_about(part.starts.box[i], value_in(first), restarts.share);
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
                    !(value + same_share * sums_.size_of(value, 1) < known[group]) ||
                    !(is_allowed(x, sums_.groups().parameter_values())[0] > 0))
                    continue;
                known[group] = value;
                std::ranges::copy(x.subspan(sums_.shared()), point.data() + sums_.offset(group));
                std::ranges::copy(launch.endpoints.subspan(at * width, width).last(kept),
                                  expansions.data() + group * kept);
                has_gained = true;
            }
        };
        const Problem problem = sums_.groups().with_data(std::make_shared<const Data>(std::move(data)));
        const IndexRange range{0, count * part.points.starts_per_point};
        if (engine_.run(problem, part, range, take, stop_) < range.count) throw Cancelled();
    };
    if (restarts.group) {
        run(*restarts.group, 1, -1);
        return has_gained;
    }
    const std::size_t apart = held < sums_.shared() ? sums_.count() : (held - sums_.shared()) / sums_.own();
    run(0, apart, -1);
    if (apart < sums_.count()) {
        run(apart, 1, sums_.unknown_at(held));
        run(apart + 1, sums_.count() - apart - 1, -1);
    }
    return has_gained;
}

Quadratic GroupDescent::refit(std::vector<double>& point, int held, const Job& job,
                              std::vector<double>* values) const {
    std::vector<double> known(sums_.count(), HUGE_VAL);
    const std::size_t width =
        sums_.is_simulated() ? kernel::expansion_size(sums_.groups().unknown_count()) : 0;
    std::vector<double> expansions(sums_.count() * width, NAN);
    fit_groups(point, held, job, {}, known, expansions);
    return sums_.reduce(point, held, values, expansions);
}

double GroupDescent::value_at(std::vector<double> point) const {
    return (sums_.is_simulated() ? refit(point, -1, job_) : sums_.reduce(point)).value;
}

Outcome GroupDescent::descend(Probe& point, int held, bool is_final) const {
    constexpr double final_tolerance = 1e-11;
    const Interruptible interruptible(stop_);
    Job job = job_;
    if (is_final) job.iteration.tolerance = sums_.is_simulated() ? fine_tolerance : final_tolerance;
    return sums_.is_simulated() ? descend_with<SimulatedSharedModel>(job, point, held)
                                : descend_with<SharedModel>(job, point, held);
}

template <class Model>
Outcome GroupDescent::descend_with(const Job& job, Probe& point, int held) const {
    const int least_iterations = sums_.is_simulated() ? 0 : 200;
    const std::vector<kernel::Scale<double>> scales = scales_of(sums_.common(), job.iteration, false);
    const kernel::Settings<double> settings{
        .scales = scales.data(),
        .tolerance = tolerance_of(job.iteration, false),
        .max_iterations = std::max(job.iteration.max_iterations, least_iterations)};
    std::vector<kernel::DescentAxis<double>> axes;
    for (const Range& range : sums_.common().ranges())
        axes.push_back({nullptr, range.log ? 0 : range.width(), range.low.value + range.width() / 2});
    Model model(*this, job, point.x, held);
    const auto descent = std::make_unique<kernel::Descent<Model>>(model, settings, axes.data());
    std::copy_n(point.x.begin(), sums_.shared(), descent->x.at);
    descent->holding.one = held;
    const Outcome outcome = descent->run();
    // Its last step was too short to be tried, or else was refused.
    std::vector<double> sums(model.expansion_count());
    model.expand(descent->x.at, sums.data());
    point = std::move(model.last);
    // A descent meets a condition only to its tolerance, and knows where it has not.
    const bool is_rough = sums_.is_simulated() && settings.tolerance > fine_tolerance;
    if (is_rough ? outcome == Outcome::outside
                 : !is_feasible(Summation(sums_.common(), 1), sums_.x_of(point.x, 0)))
        point.value = HUGE_VAL;
    return outcome == Outcome::singular ? Outcome::root : outcome;
}

bool GroupDescent::search_groups(Probe& point, std::uint64_t starts, int held, bool is_thorough) {
    const Interruptible interruptible(stop_);
    const Objective& objective = *sums_.groups().system().objective;
    const bool has_one_minimum =
        objective.is_least_squares && objective.constraints.empty() &&
        std::count(objective.is_linear.begin() + sums_.shared(), objective.is_linear.end(), 0) == 0;
    if (has_one_minimum) return false;
    std::vector<double> known;
    ++seed_;
    Job job = job_;
    if (sums_.is_simulated()) {
        constexpr int rough_iterations = 30;
        job.iteration.tolerance = rough_tolerance;
        job.iteration.max_iterations = rough_iterations;
        point.value = refit(point.x, held, job, &known).value;
    } else {
        sums_.reduce(point.x, held, &known);
    }
    bool has_gained = fit_groups(point.x, held, job, {starts}, known);
    for (const std::size_t group :
         held < 0 && is_thorough ? misfits_among(sums_, known) : std::vector<std::size_t>()) {
        for (const Restarts restarts :
             {Restarts{128, group}, Restarts{32, group, 1.0 / 16}, Restarts{32, group, 1.0 / 256}})
            has_gained = fit_groups(point.x, -1, job, restarts, known) || has_gained;
    }
    return has_gained;
}

Outcome GroupDescent::settle(Probe& point, std::uint64_t starts, int held, bool is_thorough) {
    constexpr int most_turns = 6;
    const double clear_fall = sums_.is_simulated() ? 10 * *job_.iteration.tolerance : 1e-7;
    Outcome outcome = descend(point, held);
    for (int turn = 0; turn < most_turns; ++turn) {
        Probe next = point;
        if (!search_groups(next, starts, held, is_thorough)) break;
        const Outcome reached = descend(next, held);
        // What a rough simulation took for a gain may be none.
        if (sums_.is_simulated() && next.value > point.value) break;
        const bool has_fallen =
            next.value + clear_fall * sums_.size_of(next.value, sums_.count()) < point.value;
        point = std::move(next);
        outcome = reached;
        if (!has_fallen) break;
    }
    return outcome;
}

}  // namespace rootsweep
