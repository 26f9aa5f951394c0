#pragma once

#include "study/point.hpp"
#include "sweep/engine.hpp"

namespace rootsweep {

/// The minima of a fit or a formula at each set of parameter values: the search of `solve`, with less effort,
/// to which each set adds the minima of the one before as starts. With `guesses`, which hold every unknown,
/// set after set, each set gets one descent instead. It returns a result for each set, in order; when `stop`
/// falls due, those of the first sets only.
std::vector<PointResult> minima_at_sets(Engine& engine, const Problem& problem, const Options& options,
                                        const ParameterSets& sets, std::span<const double> guesses,
                                        const std::function<void(std::span<const PointResult>)>& progress,
                                        const Stop& stop);

}  // namespace rootsweep
