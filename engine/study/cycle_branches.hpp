#pragma once

#include "study/attractor_scan.hpp"
#include "study/diagram.hpp"

namespace rootsweep {

/// Throws InputError, naming what keeps the cycles of this text from being followed.
void require_cycles(const Problem& problem);

/// Adds the cycles to a diagram of steady states. Their branches begin at its Hopf points, at the stable
/// cycles that starts are drawn to, and at the period doublings and branch points of those. `known` are
/// censuses that were taken already. With `searches`, a few more are.
void follow_cycles(Diagram& diagram, const Problem& problem, const Options& options,
                   std::span<const CensusAt> known, bool searches, const DiagramProgress& progress,
                   const Stop& stop);

}  // namespace rootsweep
