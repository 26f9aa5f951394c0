#pragma once

#include "roots/hunts/explorer.hpp"

namespace rootsweep {

/// Tries a few starts, and returns `wanted` with the method, and if need be more iterations, to search with.
/// The explorer takes on those iterations too.
Iteration choose_iteration(Explorer& explorer, Iteration wanted);

}  // namespace rootsweep
