#pragma once

#include <span>

#include "arithmetic/real.hpp"
#include "expr/number.hpp"

namespace rootsweep {

/// Runs a tape in MPFR, rounding each step to nearest, with NaN for undefined. Returns its outputs.
RealVector evaluate_precisely(const Tape& tape, std::span<const Real> unknowns,
                              std::span<const Number> parameters, Bits precision);

}  // namespace rootsweep
