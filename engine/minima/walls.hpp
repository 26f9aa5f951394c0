#pragma once

#include "minima/probe.hpp"

// Where a formula ends or jumps: at the edge of its domain, of a condition with `||`, or of a step. No slope
// tells of such a wall, and a simplex that is pressed against one collapses.

namespace rootsweep {

/// Whether intervals cannot show the objective to be continuous, and the point allowed, just around `x`.
bool is_at_a_wall(const Summation& sums, std::span<const double> x);

/// Steps along each unknown and then back to the wall, for as long as that gains. The result is no higher.
Probe descend_along_wall(const Summation& sums, Probe start);

/// Whether a formula falls without end towards `x`, as 1/x and log(x) do. A probe stops there only because
/// the doubles run out.
bool is_at_a_pole(const Summation& sums, const Probe& point);

/// The part of the ranges that a descent cannot tell from `x`.
IntervalVector box_just_around(const Problem& problem, std::span<const double> x);

}  // namespace rootsweep
