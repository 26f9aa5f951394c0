#pragma once

#include "study/point_search.hpp"

namespace rootsweep {

/// `PointSearch::run` for a large system. A given start is taken for a guess, and a sampler's are the guess
/// and then smooth ones. Many starts run in a kernel, which also certifies their roots. What it leaves
/// undone, the host does as it would have without one.
std::size_t solve_sparse_sets(Engine& engine, const Problem& problem, const Iteration& iteration,
                              const PointSearch::Pass& pass, const ParameterSets& sets,
                              std::span<const std::size_t> members, std::span<PointResult> results,
                              const Stop& stop);

}  // namespace rootsweep
