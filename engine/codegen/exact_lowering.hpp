#pragma once

#include "codegen/lowering.hpp"

namespace rootsweep {

/// The residuals and the Jacobian in a form that a verdict may use: over the reals they are exactly the
/// problem's, with the same domain. The uniforms are the parameters and then every constant, so that the
/// caller can enclose those. The only literal is 1, and there is no `integer_power`.
Lowered lower_exactly(const Problem& problem);

}  // namespace rootsweep
