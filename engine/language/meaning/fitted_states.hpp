#pragma once

#include <vector>

#include "model/system.hpp"

namespace rootsweep::language {

/// Tells the states of a fitted model from its true unknowns. Returns for each state the position of its rate
/// or its algebraic equation, and -1 for each unknown. A state with neither gets a rate of zero. `lines` are
/// the positions of the equations that stand for the objective's lines. Throws Fault.
std::vector<int> equations_of_states(System& system, const std::vector<std::size_t>& lines);

}  // namespace rootsweep::language
