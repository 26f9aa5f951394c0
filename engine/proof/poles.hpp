#pragma once

#include "proof/box_pool.hpp"
#include "proof/constraints.hpp"

namespace rootsweep {

/// Removes the boxes around a point pole, such as that of (x, y) / r^3, that provably hold no root.
///
/// Splitting never clears such a box, since every quotient in it spans all the reals. But at a root the
/// quotients are bounded and the denominator d is not zero, so each numerator is O(d). If the denominator,
/// worked out from those numerators, then comes out smaller than d itself, there is no root.
void drop_poles(const Constraints& constraints, Records& boxes);

}  // namespace rootsweep
