#pragma once

#include "minima/stationary.hpp"

namespace rootsweep {

/// An enclosure of a strict local minimum beside a settled point; or nothing, which proves nothing.
///
/// Krawczyk's test shows that the conditions of Karush, Kuhn and Tucker have exactly one solution in a box,
/// and that their Jacobian is regular all over it. So the Hessian has the same signs along the edges
/// everywhere in the box, and one factorisation shows that they are positive. With every multiplier positive
/// and every other edge at a distance, these are the sufficient conditions of second order.
std::optional<IntervalVector> enclose_strict_minimum(const Summation& sums, const Stationary& point,
                                                     Arithmetic arithmetic);

/// Whether intervals show the objective to be strictly convex over the box.
bool is_convex_over(const Summation& sums, const IntervalVector& box);

}  // namespace rootsweep
