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
constexpr int most_iterations = 12;

struct Examined {
    FoundMinimum found;
    double fall = 0;
};

std::optional<Examined> examine(const Problem& problem, std::span<const double> endpoint) {
    const Objective& objective = *problem.system().objective;
    std::optional<Stationary> point = placed(Summation(problem, 1), endpoint);
    if (!point) return std::nullopt;
    const std::vector<double> x = to_doubles(point->x);
    const Problem simulated = with_states(problem, x, Slopes::wanted);
    const Summation sums(simulated, 1);
    const auto expansion = sums.at(objective.summands, Sum::descent, point->x, Arithmetic::doubles);
    const auto statistics = sums.at(objective.summands, Sum::statistics, point->x, Arithmetic::doubles);
    const auto information =
        expansion && statistics ? information_at(sums, *point, *statistics, Arithmetic::doubles) : std::nullopt;
    if (!information) return std::nullopt;
    point->value = expansion->front().to_double();
    point->fixed = information->left_out();
    const double unit = unit_of_loss(objective, point->value, (*statistics)[kernel::Statistic::points].to_double());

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
    return Examined{{.point = *point, .states = simulated.data(), .unit = unit, .is_valley = is_valley}, fall / unit};
}

}  // namespace

double unit_of_loss(const Objective& objective, double loss, double points) {
    return objective.scales_errors ? 2 * std::abs(loss) / std::max(points, 1.0) : 1;
}

std::optional<FoundMinimum> simulated_minimum(const Problem& problem, std::span<const double> endpoint,
                                              double lowest) {
    const Stop stop = Interruptible::current();
    // However late it is, a search lists its best.
    const Interruptible first(std::isinf(lowest) ? Stop() : stop);
    std::optional<Examined> best = examine(problem, endpoint);
    if (!best) return std::nullopt;
    const FoundMinimum& found = best->found;
    if (!(best->fall > negligible_fall) || found.point.value > lowest + found.unit) return found;
    bool has_converged = false;
    try {
        const Interruptible interruptible(stop);
        Job job = descent_job(problem, {.tolerance = fine_tolerance,
                                        .max_iterations = most_iterations,
                                        .step_allowance = fine_step_allowance});
        job.starts = Starts::listed(endpoint);
        const Ends ends = run_to_ends(*open_builtin_engine(1), problem, job, {0, 1}, stop);
        std::optional<Examined> further = ends.fates.empty() ? std::nullopt : examine(problem, ends.endpoints);
        if (further) {
            // In a curved valley the step promises more than any step can keep.
            has_converged = ends.fates.front().outcome == Outcome::root ||
                            found.point.value - further->found.point.value < harmless_fall * found.unit;
            best = std::move(further);
        }
    } catch (const Cancelled&) {
        // The kernel's endpoint stands.
    }
    best->found.is_smooth = has_converged || !(best->fall > harmless_fall);
    return best->found;
}

}  // namespace rootsweep
