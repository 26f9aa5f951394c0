#pragma once

// The equations as data, for the large layout.

#include "kernel/math.hpp"

namespace rootsweep::kernel {

enum class Opcode : u32 { RS_OPERATION_NAMES select, multiply_add };

/// Operands are positions in the workspace.
struct alignas(16) Instruction {
    static constexpr u32 opcode_bits = 6;
    static constexpr u32 immediate = ~0U;  ///< As `b`: the instruction's own constant.

    u32 target_and_opcode;
    u32 a;
    u32 b;
    u32 c;
};
static_assert(u32(Opcode::multiply_add) < 1U << Instruction::opcode_bits);

/// Instructions of one level do not depend on each other, so the threads of a warp share them.
template <class Scalar>
struct Routine {
    const Instruction* instructions;
    const Scalar* immediates;  ///< One for each instruction. They would fill a workspace in shared memory.
    const int* level_ends;
    int levels;
};

/// A workspace starts with the Jacobian, and holds the rest at these positions.
struct WorkspaceMap {
    int unknowns;
    int equations;
    int stride;  ///< Of the Jacobian.
    int outputs;
    int inputs;
    int uniforms;
    int constants;
    int constant_count;
    int free;  ///< The method's vectors follow the tape's temporaries.
    int size;
};

template <class Scalar>
struct TapeData {
    WorkspaceMap map;
    Routine<Scalar> residuals;
    Routine<Scalar> main;   ///< The residuals with the Jacobian, or the next point of a formula.
    Routine<Scalar> start;  ///< These two are for a parameter plane.
    Routine<Scalar> allowed;
    const Scalar* constants;
};

}  // namespace rootsweep::kernel
