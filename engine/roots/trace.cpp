#include "roots/trace.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cmath>

#include "backend/cpu/cpu_device.hpp"
#include "base/errors.hpp"
#include "base/interruption.hpp"
#include "base/text.hpp"
#include "model/assumed_ranges.hpp"
#include "model/print.hpp"
#include "numeric/linearization.hpp"
#include "numeric/periodic.hpp"
#include "roots/ladder.hpp"
#include "roots/sparse/sparse_newton.hpp"
#include "sweep/launcher.hpp"
#include "sweep/settings.hpp"

namespace rootsweep {
namespace {

/// An iteration that stopped short has reached a root if it is this near, as a share of its coordinates and
/// range. Rounding keeps it about the square root of the precision away from a double root.
constexpr double near_in_doubles = 1e-4;
constexpr double near_in_floats = 1e-2;

/// Fills in what follows from the points alone.
void measure(std::vector<TraceStep>& path, const Problem& problem) {
    Evaluator residuals(problem.residuals());
    for (std::size_t k = 0; k < path.size(); ++k) {
        TraceStep& step = path[k];
        step.residual = largest_magnitude(residuals(step.x, problem.parameter_values()));
        for (std::size_t i = 0; k > 0 && i < step.x.size(); ++i) {
            step.step_length = std::hypot(step.step_length, step.x[i] - path[k - 1].x[i]);
        }
        if (k < 3) continue;
        const double last_ratio = step.step_length / path[k - 1].step_length;
        const double ratio_before = path[k - 1].step_length / path[k - 2].step_length;
        if (last_ratio > 0 && last_ratio < 1 && ratio_before < 1)
            step.order = std::log(last_ratio) / std::log(ratio_before);
    }
}

Trace iterate_sparsely(const Problem& problem, Iteration iteration, std::span<const double> start,
                       const Stop& stop) {
    std::vector<double> x(start.begin(), start.end());
    SparseNewton solver(with_ranges_around(problem, {x}, 8), iteration, stop);
    if (iteration.method == Method::automatic) iteration.method = Method::damped;
    iteration.precision = Precision::double_;
    Trace trace{.path = {{.x = x}}, .iteration = iteration};
    solver.on_step = [&](std::span<const double> at) {
        const auto count = static_cast<int>(trace.path.size());
        at.empty() ? trace.path.resize(1)
                   : trace.path.push_back(
                         {.x = {at.begin(), at.end()}, .evaluations = count + 1, .jacobians = count});
    };
    trace.outcome = solver.from_guess(x);
    measure(trace.path, problem);
    trace.x = trace.path.back().x;
    trace.residual = trace.path.back().residual;
    return trace;
}

/// Iterates in the large layout, whose kernel can record a path and serves every system.
Trace iterate(Device& device, const Problem& problem, Iteration iteration, std::span<const double> start,
              const Stop& stop) {
    const bool single = iteration.precision == Precision::single;
    iteration.precision = single ? Precision::single : Precision::double_;
    const auto plan = make_plan(device, problem, kernel_choice({iteration}), Layout::large, stop);

    Trace trace{.path = {{.x = {start.begin(), start.end()}}}, .iteration = iteration};
    std::vector<double> rows;
    const Job job{.iteration = iteration, .starts = Starts::listed(start), .wants_fates = true};
    Launcher(device).run(
        *plan, problem, job, {0, 1},
        [&](const LaunchResult& launch) { trace.outcome = launch.fates.front().outcome; }, stop, &rows);
    for (auto row = rows.begin(); row != rows.end(); row += std::ssize(start) + 2) {
        const auto counts = row + std::ssize(start);
        trace.path.push_back({.x = {row, counts},
                              .evaluations = static_cast<int>(counts[0]),
                              .jacobians = static_cast<int>(counts[1])});
    }
    // A last iteration that found no step to take is not part of the path.
    if (trace.path.size() > 1 && trace.path.back().x == trace.path[trace.path.size() - 2].x)
        trace.path.pop_back();
    measure(trace.path, problem);
    trace.x = trace.path.back().x;
    trace.residual = trace.path.back().residual;
    return trace;
}

bool is_near(const Problem& problem, const Trace& trace, const std::vector<double>& root) {
    const double share = trace.iteration.precision == Precision::single ? near_in_floats : near_in_doubles;
    for (std::size_t i = 0; i < root.size(); ++i) {
        const Unknown& unknown = problem.system().unknowns[i];
        const double near = share * (std::abs(root[i]) + unknown.range.width());
        if (!(gap_between(unknown, trace.x[i], root[i]) <= near)) return false;
    }
    return true;
}

}  // namespace

Trace trace(Device& device, const Problem& problem, const Iteration& iteration, std::span<const double> start,
            const Stop& stop) {
    Trace result =
        problem.system().is_large
            ? iterate_sparsely(problem, iteration, start, stop)
            : iterate(device, problem, with_method_chosen(iteration, problem, Method::hybrid), start, stop);
    if (result.outcome == Outcome::limit || result.outcome == Outcome::diverged) return result;

    const bool converged = result.outcome == Outcome::root;
    const Judgement judgement = judge_point(problem, result.x, {.ignore_box = true, .stop = stop});
    if (stop.due()) {
        result.outcome = Outcome::limit;
        return result;
    }
    if (judgement.is_solution() && (converged || is_near(problem, result, judgement.root.x))) {
        result.outcome = Outcome::root;
        result.x = judgement.root.x;
        result.residual = judgement.root.residual;
        if (judgement.kind == Judgement::Kind::root) result.root = judgement.root;
    } else if (converged) {
        result.outcome = judgement.kind == Judgement::Kind::outside ? Outcome::outside : Outcome::stalled;
    }
    return result;
}

Summary solve_from_guess(Device& device, const Problem& problem, const Iteration& iteration,
                         const Stop& stop) {
    const Stopwatch clock;
    Trace found =
        trace(device, problem, iteration, starting_point(problem, problem.parameter_values()), stop);
    Summary summary{{.ending = !stop.due()        ? Ending::finished
                               : stop.requested() ? Ending::interrupted
                                                  : Ending::time_limit,
                     .backend = problem.system().is_large ? Backend::cpu : device.info().backend}};
    std::string fate(phrase_of(found.outcome));
    if (found.outcome == Outcome::root) {
        const bool is_settled = problem.system().is_large && found.root && is_allowed(problem, found.x);
        Judgement placed = is_settled ? Judgement{Judgement::Kind::root, *found.root}
                                      : judge_point(problem, found.x, {.stop = stop});
        // The judge knows nothing beyond a range, though it may be only assumed.
        if (!placed.is_solution() && found.root && is_wanted_beyond(problem, found.x))
            placed = {Judgement::Kind::root, *found.root};
        placed.root.hits = 1;
        if (placed.kind == Judgement::Kind::root) summary.roots = {placed.root};
        if (placed.kind == Judgement::Kind::solution_set)
            summary.solution_sets = {{placed.dimension, {found.x}, 1}};
        if (!placed.is_solution()) {
            found.outcome = stop.due() ? Outcome::limit : Outcome::outside;
            fate = stop.due() ? "was stopped"
                              : "reached a root outside the box, at " + point_text(problem.system(), found.x);
        }
    }
    summary.tally = {.starts = summary.uniform_starts = 1,
                     .sweep_seconds = summary.total_seconds = clock.seconds()};
    summary.tally.outcomes[static_cast<std::size_t>(found.outcome)] = 1;
    summary.conclusion =
        found.outcome == Outcome::root
            ? fmt::format("The guess led here in {}. No other root was looked for.",
                          counted(found.path.size() - 1, "iteration"))
            : fmt::format("The solve from the guess {}. Change the guess, or search without --from-guess.",
                          fate);
    return summary;
}

std::vector<TraceStep> trace_path(const Problem& problem, const Iteration& iteration,
                                  std::span<const double> start) {
    if (problem.system().is_large) return {};
    const auto device = open_cpu_device(1, HostCompiler::none);
    return iterate(*device, problem, with_method_chosen(iteration, problem, Method::newton), start, {}).path;
}

}  // namespace rootsweep
