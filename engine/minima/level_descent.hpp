#pragma once

#include "minima/probe.hpp"

namespace rootsweep {

/// Goes on downhill from a point where doubles show a formula to be level, as on a terrace or in a tail that
/// underflows. Nothing if no slope leads away from it. With `is_settled`, Newton's method has converged
/// there. Without `follows`, it returns the first point that shows a way down.
std::optional<Probe> descend_level(const Summation& sums, const Stationary& point, bool is_settled,
                                   bool follows);

/// Whether the slope just beside the point is too small even for MPFR, as that of exp(-1/x^2) is near 0. The
/// formula may then go on falling, so nothing shows the point to be a minimum.
bool is_lost_in_underflow(const Summation& sums, const Stationary& point);

}  // namespace rootsweep
