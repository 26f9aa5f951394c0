#include "minima/simulated_minimum.hpp"

#include "base/interruption.hpp"
#include "kernel/minima/layout.hpp"
#include "numeric/newton.hpp"
#include "sweep/mixed.hpp"
#include "sweep/simulator.hpp"

namespace rootsweep {
namespace {

// These are in units of the loss, for the fall that Gauss and Newton's step promises.
/// The point is then within 2e-4 standard errors of the minimum.
constexpr double negligible_fall = 2e-8;
constexpr double harmless_fall = 1e-3;
/// A kernel has taken all but the last few.
constexpr int iterations_a_turn = 4;
constexpr int most_turns = 8;
/// However late it is, a search lists its best. If the fine simulation takes longer than this, a rough one
/// serves.
constexpr double seconds_of_grace = 0.4;

struct Examined {
    FoundMinimum found;
    double fall = 0;
    /// Where that step meets the end of a range, if it does so close by.
    std::optional<std::vector<double>> edge;
};

/// Along a level valley a descent stops just short of the end of a range, since so little is left to gain.
std::optional<std::vector<double>> edge_ahead(const Problem& problem, std::vector<double> x,
                                              const RealVector& step) {
    constexpr double close_by = 1e-2;
    const std::vector<Unknown>& unknowns = problem.system().unknowns;
    const std::vector<double> from = x;
    double share = 1;
    std::optional<std::pair<std::size_t, double>> first;
    for (std::size_t i = 0; i < x.size(); ++i) {
        const double end = unknowns[i].clamped(x[i] - share * step[i].to_double());
        if (end == x[i] - share * step[i].to_double() || end == x[i]) continue;
        share = (x[i] - end) / step[i].to_double();
        first = {i, end};
    }
    if (!first) return std::nullopt;
    for (std::size_t i = 0; i < x.size(); ++i) x[i] = unknowns[i].clamped(x[i] - share * step[i].to_double());
    x[first->first] = first->second;
    return scaled_distance(x, from, scales_at(problem, from)) < close_by ? std::optional(x) : std::nullopt;
}

std::optional<Examined> examine(const Problem& problem, std::span<const double> endpoint,
                                double tolerance = fine_tolerance) {
    const Objective& objective = *problem.system().objective;
    std::optional<Stationary> point = placed(Summation(problem, 1), endpoint);
    if (!point) return std::nullopt;
    const std::vector<double> x = to_doubles(point->x);
    const Problem simulated = with_states(problem, x, Slopes::wanted, tolerance);
    const Summation sums(simulated, 1);
    const auto expansion = sums.at(objective.summands, Sum::descent, point->x, Arithmetic::doubles);
    const auto statistics = sums.at(objective.summands, Sum::statistics, point->x, Arithmetic::doubles);
    const auto information = expansion && statistics
                                 ? information_at(sums, *point, *statistics, Arithmetic::doubles)
                                 : std::nullopt;
    if (!information) return std::nullopt;
    point->value = expansion->front().to_double();
    point->fixed = information->left_out();
    const double unit =
        unit_of_loss(objective, point->value, (*statistics)[kernel::Statistic::points].to_double());

    RealVector gradient(expansion->begin() + 1, expansion->begin() + 1 + objective.unknowns);
    gradient.resize(gradient.size() + point->active_set.size(), Real(0.0, minimum_bits));
    const RealVector step = information->solve(gradient);
    const std::vector<double> sizes = scales_at(problem, x);
    double fall = 0;
    bool is_valley = point->flat_directions() > 0;
    for (int i = 0; i < objective.unknowns; ++i) {
        fall += (gradient[i] * step[i]).to_double() / 2;
        point->inverse_hessian_diagonal.push_back(std::abs(information->column(i)[i].to_double()));
        is_valley = is_valley || unit * point->inverse_hessian_diagonal[i] > 100 * sizes[i] * sizes[i];
    }
    return Examined{{.point = *point, .states = simulated.data(), .unit = unit, .is_valley = is_valley},
                    fall / unit,
                    edge_ahead(problem, x, step)};
}

/// If it were left out, a worse fit would pass for the best.
std::optional<FoundMinimum> roughly_examined(const Problem& problem, std::span<const double> endpoint) {
    for (const double tolerance : {1e-5, 1e-3}) {
        if (std::optional<Examined> rough = examine(problem, endpoint, tolerance)) {
            rough->found.is_smooth = false;
            return std::move(rough->found);
        }
    }
    return std::nullopt;
}

}  // namespace

double unit_of_loss(const Objective& objective, double loss, double points) {
    return objective.scales_errors ? 2 * std::abs(loss) / std::max(points, 1.0) : 1;
}

std::optional<FoundMinimum> simulated_minimum(const Problem& problem, std::span<const double> endpoint,
                                              double lowest) {
    const Stop stop = Interruptible::current();
    const bool is_first = std::isinf(lowest);
    std::optional<Examined> best;
    try {
        const Interruptible interruptible(
            is_first && stop.seconds_left() < seconds_of_grace ? Stop().within(seconds_of_grace) : stop);
        best = examine(problem, endpoint);
    } catch (const Cancelled&) {
        if (!is_first) throw;
    }
    if (!best) {
        const Interruptible interruptible(is_first ? Stop() : stop);
        return roughly_examined(problem, endpoint);
    }
    try {
        Job job = descent_job(problem, {.tolerance = fine_tolerance,
                                        .max_iterations = iterations_a_turn,
                                        .step_allowance = fine_step_allowance});
        // In a curved valley the step promises more than any step can keep, so what counts is what was
        // gained.
        for (int turn = 0; turn < most_turns && best->fall > negligible_fall &&
                           best->found.point.value <= lowest + best->found.unit;
             ++turn) {
            const std::vector<double> start = to_doubles(best->found.point.x);
            job.starts = Starts::listed(start);
            const Ends ends = run_to_ends(*open_builtin_engine(1), problem, job, {0, 1}, stop);
            std::optional<Examined> further =
                ends.fates.empty() ? std::nullopt : examine(problem, ends.endpoints);
            if (!further) break;
            const bool has_gained =
                best->found.point.value - further->found.point.value > harmless_fall * best->found.unit;
            best = std::move(further);
            best->found.is_smooth = !has_gained || ends.fates.front().outcome == Outcome::root;
            if (best->found.is_smooth &&
                (ends.fates.front().outcome == Outcome::root || best->found.is_valley))
                break;
        }
        if (best->edge && best->found.point.value <= lowest + best->found.unit) {
            std::optional<Examined> on_edge = examine(problem, *best->edge);
            if (on_edge && on_edge->found.point.value <= best->found.point.value + 1e-5 * best->found.unit)
                best = std::move(on_edge);
        }
    } catch (const Cancelled&) {
        // What has been reached stands.
    }
    return best->found;
}

}  // namespace rootsweep
