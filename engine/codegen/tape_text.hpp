#pragma once

#include <string>

#include "codegen/lowering.hpp"

namespace rootsweep {

/// `Equations` for Newton's method as a tape, for kernel/taped_equations.hpp. Empty if it is too large.
std::string taped_equations_text(const Lowered& lowered, bool in_floats);

}  // namespace rootsweep
