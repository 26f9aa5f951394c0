#pragma once

#include <string>

#include "roots/solve.hpp"

namespace rootsweep {

/// Fewer than one start in a hundred.
bool hardly_any_reached_a_root(const Tally& tally);

/// What a search has shown and what it has not, in a few sentences. `iteration` is what the sampler's starts
/// ran.
std::string conclusion(const Summary& summary, const RootTable& table, const Iteration& iteration);

}  // namespace rootsweep
