#pragma once

#include "study/diagram.hpp"

namespace rootsweep {

/// The diagram of a boundary-value problem: its solutions at some of the values, or that of the guess, and
/// the branches through those with their folds and branch points. The point of a vertex or an event is
/// followed by its placed states.
Diagram scan_boundary(Engine& engine, const Problem& problem, const Options& options,
                      const ParameterAxis& axis, std::vector<double> values, bool from_guess,
                      const DiagramProgress& progress, const Stop& stop);

/// Its solutions for each set, as `solve_batch` and `solve_batch_from_guesses` give roots.
std::vector<PointResult> solve_boundary_batch(Engine& engine, const Problem& problem, const Options& options,
                                              const ParameterSets& sets, bool from_guess,
                                              std::span<const double> guesses, const Stop& stop);

}  // namespace rootsweep
