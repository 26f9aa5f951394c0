#pragma once

#include "expr/tape.hpp"

namespace rootsweep {

/// About how many operations the tape runs beyond its steps: within special functions, and in the turns of
/// loops.
double hidden_cost(const Tape& tape);

}  // namespace rootsweep
