#pragma once

#include "roots/judge/refine.hpp"

namespace rootsweep {

/// The rank of the Jacobian at a limit.
int jacobian_rank(const Problem& problem, const Limit& limit, std::span<const double> scales);

/// The dimension of the set of solutions through a root: 0 if it is isolated. A set must cross a hyperplane
/// that passes very close to the root, which no isolated neighbour does. With `within_box`, only solutions
/// that lie in the box and meet the conditions count.
int local_dimension(const Problem& problem, const Limit& root, const RefineOptions& options, bool within_box);

}  // namespace rootsweep
