#pragma once

#include "minima/probe.hpp"

namespace rootsweep {

/// Goes on downhill from a point where doubles show a formula to be level, as on a terrace or in a tail that
/// underflows. Nothing if no slope leads away from it. With `is_settled`, Newton's method has converged
/// there. Without `follows`, it returns the first point that shows a way down.
std::optional<Probe> descend_level(const Summation& sums, const Stationary& point, bool is_settled,
                                   bool follows);

}  // namespace rootsweep
