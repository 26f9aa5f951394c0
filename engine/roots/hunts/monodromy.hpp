#pragma once

#include <functional>

#include "roots/hunts/explorer.hpp"

namespace rootsweep {

/// For analytic equations in several complex unknowns: carries the known roots round loops that permute them,
/// for as long as that finds others and `after_each_loop` returns true. Returns whether it went on until
/// the loops found no more.
bool hunt_by_monodromy(Explorer& explorer, const std::function<bool()>& after_each_loop);

}  // namespace rootsweep
