#pragma once

#include <optional>
#include <span>
#include <vector>

#include "roots/root.hpp"
#include "roots/solve.hpp"
#include "sweep/engine.hpp"

namespace rootsweep {

struct TraceStep {
    std::vector<double> x;
    double residual = 0;          ///< The largest |f| at `x`.
    double step_length = 0;       ///< Euclidean, from the step before; 0 for the start.
    std::optional<double> order;  ///< The order of convergence that the last three step lengths show.
    int evaluations = 0;          ///< Of the equations, so far.
    int jacobians = 0;
};

struct Trace {
    Outcome outcome = Outcome::limit;  ///< `root` only when the endpoint is judged to be one.
    std::vector<double> x;             ///< The root, polished; otherwise the last iterate.
    double residual = 0;
    std::optional<Root> root;     ///< Absent on a curve of solutions.
    std::vector<TraceStep> path;  ///< The start, then one step for each iteration.
    Iteration iteration;          ///< As run.
};

/// Solves once from `start`, ignoring the box. The automatic method is `hybrid`, or `lm` when not square.
/// After a stop it has the path so far, and the outcome `limit`.
Trace trace(Device& device, const Problem& problem, const Iteration& iteration, std::span<const double> start,
            const Stop& stop = {});

/// One such solve from the text's guess, with its root if that is in the box.
Summary solve_from_guess(Device& device, const Problem& problem, const Iteration& iteration,
                         const Stop& stop);

/// The iterates alone, from the built-in kernel and unjudged: quick enough to follow a cursor.
std::vector<TraceStep> trace_path(const Problem& problem, const Iteration& iteration,
                                  std::span<const double> start);

}  // namespace rootsweep
