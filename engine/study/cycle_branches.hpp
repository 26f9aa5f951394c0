#pragma once

#include "study/attractor_scan.hpp"
#include "study/diagram.hpp"

namespace rootsweep {

/// Throws InputError, naming what keeps the cycles of this text from being followed.
void require_cycles(const Problem& problem);

/// Adds the cycles to a diagram of steady states. Their branches begin at its Hopf points, at the stable
/// cycles that starts are drawn to, and at the period doublings and branch points of those. With `searches`,
/// starts are followed at a few values. `take_censuses` may give more. That takes long, so it is called only
/// when the other branches have been reported.
void follow_cycles(Diagram& diagram, const Problem& problem, const Options& options, bool searches,
                   const std::function<std::span<const CensusAt>()>& take_censuses,
                   const DiagramProgress& progress, const Stop& stop);

}  // namespace rootsweep
