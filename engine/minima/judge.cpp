#include "minima/judge.hpp"

#include <cmath>
#include <numeric>

#include "base/interruption.hpp"
#include "base/parallel.hpp"
#include "minima/fit_errors.hpp"
#include "minima/goodness.hpp"
#include "minima/probe.hpp"
#include "minima/strict_minimum.hpp"
#include "model/data.hpp"
#include "numeric/newton.hpp"
#include "numeric/periodic.hpp"
#include "sweep/simulator.hpp"

namespace rootsweep {
namespace {

/// Doubles serve where intervals show that they give the loss to this share.
constexpr double good_share = 1e-9;
/// In doubles, values that agree to this share count as equal. In high precision, to its square.
constexpr double twin_share = 1e-11;

double work_of(const Summation& sums) {
    double work = 0;
    for (const Summand& part : sums.objective().summands) {
        const std::size_t rows = part.table == no_table ? 1 : sums.problem().data()->tables[part.table].rows;
        work +=
            static_cast<double>(rows * (part[Sum::exact].tape.steps.size() + part[Sum::exact].nodes.size()));
    }
    return work;
}

struct Verdict {
    Minimum minimum;
    Real depth;        // F.
    double noise = 0;  // Of that.
};

class MinimumJudge {
public:
    MinimumJudge(const Summation& sums, const FoundMinimum& found)
        : sums_(sums), found_(found), point_(found.point), n_(sums.objective().unknowns) {}

    /// `may_climb`: high precision is tried where doubles fall short.
    Verdict judge(Arithmetic arithmetic, bool may_climb, bool is_best) {
        if (found_.is_smooth && arithmetic == Arithmetic::doubles && point_.flat_directions() == 0)
            enclosure_ = enclose_strict_minimum(sums_, point_, arithmetic);
        const bool falls_short = is_best ? !is_value_sharp() : !enclosure_ && point_.flat_directions() == 0;
        if (arithmetic == Arithmetic::high || (may_climb && falls_short)) climb();
        return describe();
    }

    Verdict describe() {
        const Problem& problem = sums_.problem();
        const Objective& objective = sums_.objective();
        Verdict verdict{{found_.id, to_doubles(point_.x), 0, found_.hits}};
        std::vector<double>& x = verdict.minimum.x;
        Minimum& minimum = verdict.minimum;
        for (int i = 0; i < n_ && enclosure_; ++i) {
            if ((*enclosure_)[i].contains(0)) x[i] = 0;
            const Bounds side = (*enclosure_)[i].bounds();
            const double turns = wrapped(problem.system().unknowns[i], x[i]) - x[i];
            // A period is known to a rounding error only.
            const double slack = turns == 0 ? 0 : 0x1p-50 * (std::abs(turns) + std::abs(x[i]));
            minimum.enclosure.push_back({side.low + turns - slack, side.high + turns + slack});
        }
        wrap_periodic(problem, x);
        const bool is_flat = (point_.flat_directions() > 0 || point_.is_degenerate) &&
                             (objective.has_residuals || !objective.has_kinks);
        minimum.status = enclosure_ ? Status::certified : is_flat ? Status::singular : Status::unverified;
        const std::optional<Stationary> at_place = placed(sums_, x);
        minimum.on_boundary = (at_place ? *at_place : point_).is_on_boundary();
        Evaluator shown(problem.shown());
        for (const double value : shown(x, problem.parameter_values())) minimum.shown.push_back(value);

        const auto depth = sums_.at(objective.summands, Sum::value, point_.x, point_.arithmetic);
        verdict.depth = depth ? depth->front() : Real(point_.value);
        const bool is_precise = point_.arithmetic == Arithmetic::high && enclosure_;
        verdict.noise =
            objective.size_of(verdict.depth.to_double()) * twin_share * (is_precise ? twin_share : 1);
        if (!enclosure_ && (is_flat || !found_.is_smooth))
            verdict.noise = depth_margin(sums_, x, verdict.depth.to_double());
        if (is_precise && is_zero_within_enclosure()) verdict.depth = Real(0.0);
        minimum.value = objective.value_factor * verdict.depth.to_double() + 0.0;
        if (objective.is_fit())
            add_errors(sums_, point_, objective.has_natural_zero() && verdict.depth.is_zero(), minimum);
        // A simulation's descent cannot tell that it has ended on a kink, but finds no curvature there.
        const bool seems_kinked =
            objective.simulation && objective.has_kinks && !minimum.undetermined.empty();
        if (objective.is_fit() && !objective.has_residuals && (!found_.is_smooth || seems_kinked)) {
            // At a kink the Hessian says nothing of the errors, nor of what the data determine.
            drop_errors(minimum);
            minimum.undetermined.clear();
            minimum.dof = minimum.points - n_;
        }
        return verdict;
    }

private:
    bool is_value_sharp() const {
        const auto value = sums_.over(sums_.objective().summands, Sum::value,
                                      IntervalVector(point_.x.begin(), point_.x.end()), Arithmetic::doubles);
        return !value ||
               value->front().width().to_double() <= good_share * sums_.objective().size_of(point_.value);
    }

    bool is_zero_within_enclosure() const {
        constexpr double far_below_doubles = 1e-40;
        if (std::abs(point_.value) > far_below_doubles) return false;
        const auto value = sums_.over(sums_.objective().summands, Sum::value, *enclosure_, Arithmetic::high);
        return value && value->front().contains(0);
    }

    /// What doubles take for flat may only be badly conditioned, so nothing is fixed at first.
    void climb() {
        for (const bool may_fix : {false, true}) {
            Stationary precise = point_;
            if (!found_.is_smooth || !solve_kkt(sums_, precise, Arithmetic::high, may_fix)) continue;
            const std::vector<double> before = to_doubles(point_.x);
            if (scaled_distance(to_doubles(precise.x), before, scales_at(sums_.problem(), before)) > 1e-2)
                continue;
            auto enclosure = precise.flat_directions() == 0
                                 ? enclose_strict_minimum(sums_, precise, Arithmetic::high)
                                 : std::nullopt;
            if (!enclosure && !may_fix) continue;
            point_ = std::move(precise);
            enclosure_ = std::move(enclosure);
            return;
        }
    }

    const Summation& sums_;
    const FoundMinimum& found_;
    Stationary point_;
    int n_;
    std::optional<IntervalVector> enclosure_;
};

/// No test reaches through an integration, so it is only described, on the states that it has.
Verdict simulated_verdict(const Problem& problem, const FoundMinimum& found) {
    constexpr double twin_units = 1e-5;
    const Problem simulated = problem.with_data(found.states);
    Verdict verdict = MinimumJudge(Summation(simulated, 1), found).describe();
    verdict.minimum.status = found.is_smooth ? Status::numerical : Status::unverified;
    verdict.noise = twin_units * found.unit;
    FitFigures(problem.system()).complete(simulated, {&verdict.minimum, 1});
    return verdict;
}

bool is_same_place(const Problem& problem, const Verdict& one, const Verdict& other) {
    const std::vector<double> sizes = scales_at(problem, one.minimum.x);
    for (std::size_t i = 0; i < sizes.size(); ++i) {
        const double gap = gap_between(problem.system().unknowns[i], one.minimum.x[i], other.minimum.x[i]);
        if (gap > 1e-9 * std::abs(one.minimum.x[i]) + 1e-15 * sizes[i]) return false;
    }
    return true;
}

/// Sorts, marks twins, and merges entries that precision has shown to be one.
std::vector<Minimum> ranked(const Problem& problem, std::vector<Verdict> verdicts) {
    std::stable_sort(verdicts.begin(), verdicts.end(),
                     [](const Verdict& a, const Verdict& b) { return mpfr_less_p(a.depth, b.depth) != 0; });
    std::vector<Minimum> minima;
    for (auto first = verdicts.begin(); first != verdicts.end();) {
        const auto end = std::find_if(first, verdicts.end(), [&](const Verdict& next) {
            return (next.depth - first->depth).to_double() > first->noise + next.noise;
        });
        std::sort(first, end, [](const Verdict& a, const Verdict& b) {
            return std::tie(a.minimum.status, b.minimum.x) < std::tie(b.minimum.status, a.minimum.x);
        });
        const int leader = static_cast<int>(minima.size());
        for (auto twin = first; twin != end; ++twin) {
            if (twin != first && is_same_place(problem, *twin, *(twin - 1))) {
                minima.back().hits += twin->minimum.hits;
                continue;
            }
            if (twin != first) twin->minimum.twin_of = leader;
            minima.push_back(twin->minimum);
        }
        first = end;
    }
    return minima;
}

}  // namespace

JudgedMinima judge_minima(const Problem& problem, std::span<const FoundMinimum> found,
                          const MinimumJudging& options) {
    const Stop sooner = options.stop.within(options.seconds);
    const Objective& objective = *problem.system().objective;
    std::vector<const FoundMinimum*> order;
    for (const FoundMinimum& minimum : found) order.push_back(&minimum);
    if (order.empty()) return {};
    std::stable_sort(order.begin(), order.end(), [](const FoundMinimum* a, const FoundMinimum* b) {
        return a->point.value < b->point.value;
    });
    const FoundMinimum& best = *order.front();
    JudgedMinima judged;
    judged.collapsed = std::erase_if(order, [&](const FoundMinimum* other) {
        const bool is_regular = other->point.flat_directions() <= best.point.flat_directions() &&
                                (other->is_smooth || objective.has_kinks);
        return options.ranks && objective.is_fit() && !is_regular &&
               other->point.value > best.point.value + good_share * objective.size_of(best.point.value);
    });
    const auto affordable = static_cast<std::size_t>(options.precise_work / work_of(Summation(problem, 1)));
    // With many rows the threads share each sum, and otherwise the minima.
    const Summation sums(problem, affordable == 0 ? options.threads : 1);
    std::vector<Verdict> verdicts(order.size());
    parallel_for(order.size(), affordable == 0 ? 1 : options.threads, [&](std::size_t rank) {
        if (objective.simulation) {
            const Interruptible unhurried({});
            verdicts[rank] = simulated_verdict(problem, *order[rank]);
            return;
        }
        const bool is_leading = rank < std::min<std::size_t>(affordable, objective.is_fit() ? 8 : 256);
        try {
            const Interruptible interruptible(rank == 0 ? options.stop : sooner);
            checkpoint();
            verdicts[rank] = MinimumJudge(sums, *order[rank])
                                 .judge(is_leading ? Arithmetic::high : Arithmetic::doubles,
                                        rank == 0 || rank < 4 * affordable, rank == 0);
        } catch (const Cancelled&) {
            const Interruptible unhurried({});
            verdicts[rank] = MinimumJudge(sums, *order[rank]).describe();
        }
    });
    if (options.ranks)
        judged.minima = ranked(problem, std::move(verdicts));
    else
        std::ranges::transform(verdicts, back_inserter(judged.minima), &Verdict::minimum);
    // Equations that were made into a fit have no lines of text, and no data for these figures.
    if (objective.is_fit() && !objective.texts.empty()) {
        if (!objective.simulation) FitFigures(problem.system()).complete(problem, judged.minima);
        if (options.ranks) mark_permutations(judged.minima);
    }
    return judged;
}

std::optional<Minimum> polished_fit(const Problem& problem, std::span<const double> x, bool has_converged) {
    if (problem.system().objective->simulation) return std::nullopt;
    const Summation sums(problem, 1);
    std::optional<Stationary> point = placed(sums, x);
    if (!point) return std::nullopt;
    FoundMinimum found{.point = *point};
    if (!solve_ill_conditioned(sums, found.point) && !solve_kkt(sums, found.point, Arithmetic::doubles)) {
        // With too few inliers, Huber's loss has no curvature for Newton's method.
        if (!has_converged || !is_robust(sums.objective())) return std::nullopt;
        found.point = *point;
    }
    Minimum minimum = MinimumJudge(sums, found).describe().minimum;
    return minimum.undetermined.empty() ? std::optional(std::move(minimum)) : std::nullopt;
}

std::optional<Minimum> described_fit(const Problem& problem, std::span<const double> x) {
    if (awaits_states(problem)) return described_fit(with_states(problem, x, Slopes::wanted), x);
    const Summation sums(problem, 1);
    if (!std::isfinite(sums.value(x))) return std::nullopt;
    const std::optional<Stationary> point = placed(sums, x);
    if (!point) return std::nullopt;
    const FoundMinimum found{.point = *point};
    const Minimum as_given = MinimumJudge(sums, found).describe().minimum;
    if (as_given.undetermined.empty()) return as_given;
    // What doubles take for undetermined may only be badly conditioned.
    return polished_fit(problem, x, true).value_or(as_given);
}

}  // namespace rootsweep
