#pragma once

#include "proof/box_pool.hpp"
#include "proof/constraints.hpp"

// For the constraints of a `Minimization`. These use the objective's value alone, and not its slopes.

namespace rootsweep {

/// Narrows a box, which may be unbounded, to what holds all its points below the ceiling. False if it has
/// none.
bool narrow_to_ceiling(const Constraints& constraints, Box& box);

/// No point of these boxes is lower than this and below the ceiling. It takes a fraction of a second, since
/// many boxes are first covered by few.
double lowest_value(const Constraints& constraints, const Records& boxes, const Box& domain);

}  // namespace rootsweep
