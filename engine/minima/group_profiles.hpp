#pragma once

#include "minima/global_fit.hpp"
#include "minima/group_sums.hpp"
#include "minima/profile.hpp"

namespace rootsweep {

/// The profiles of a global fit, by the positions in its point: all if the options ask for them. Otherwise
/// only those are walked that are quick, and whose standard errors may mislead or that are wanted for plots.
Profiles profile_groups(Engine& engine, const GroupSums& sums, const GlobalMinimum& best,
                        const Options& options, bool is_for_plots, const ProfileProgress& progress,
                        const Stop& stop);

}  // namespace rootsweep
