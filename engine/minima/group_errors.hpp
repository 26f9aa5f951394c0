#pragma once

#include "minima/global_fit.hpp"
#include "minima/group_sums.hpp"

namespace rootsweep {

/// The errors and the figures at a point. `problem` is the whole fit. With a simulation the sums must have
/// their states.
GlobalMinimum describe_global(const Problem& problem, const GroupSums& sums, std::span<const double> point);

/// Chooses the groups' intervals in the light of the whole's profiles, and gathers them in the whole.
void choose_global_intervals(const Problem& problem, const GroupSums& sums, GlobalMinimum& minimum);

}  // namespace rootsweep
