#pragma once

#include "codegen/lowering.hpp"
#include "kernel/tape_format.hpp"

namespace rootsweep {

/// Chooses the built-in kernel's elimination (kernel/lu_lanes.hpp), and finds the Jacobian's band for it.
kernel::Sparsity sparsity_of(const Lowered& lowered);

}  // namespace rootsweep
