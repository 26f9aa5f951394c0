#pragma once

#include <span>

#include "expr/number.hpp"
#include "verdict/real.hpp"

namespace rootsweep {

/// Runs a tape in MPFR, rounding each step to nearest, with NaN for undefined. Returns its outputs.
RealVector evaluate_precisely(const Tape& tape, std::span<const Real> unknowns,
                              std::span<const Number> parameters, Bits precision);

}  // namespace rootsweep
