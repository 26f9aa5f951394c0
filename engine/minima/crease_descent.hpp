#pragma once

#include "minima/probe.hpp"

namespace rootsweep {

/// Descends from a feasible point along kinks and the edges of conditions, where Newton's method stalls and a
/// simplex collapses. The result is feasible, and no higher.
Probe descend_creases(const Summation& sums, const Probe& start);

}  // namespace rootsweep
