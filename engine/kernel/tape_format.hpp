#pragma once

// The equations as data, for the large layout.

#include "kernel/math.hpp"

namespace rootsweep::kernel {

enum class Opcode : u32 { RS_OPERATION_NAMES select, special, weighted_sum, multiply_add };

// A compiled kernel defines these only if its system needs them.
// Host only:
#define RS_SPECIAL
#define RS_LOOPS
// End of host only.

#if defined(RS_SPECIAL)
/// The value of an `Op::special`. On the host, expr/special defines it.
RS_ELSEWHERE double special_value(int immediate, double n, double x, double y);
#endif

/// Operands are positions in the workspace. A `weighted_sum` adds `b` terms to its `c`: the first is term
/// number `a`, and its immediate is the step to the next.
struct alignas(16) Instruction {
    static constexpr u32 opcode_bits = 6;
    static constexpr u32 immediate = ~0U;   ///< As `b`: the instruction's own constant.
    static constexpr u32 widest_step = 32;  ///< The terms of a whole warp's sums are interleaved.

    u32 target_and_opcode;
    u32 a;
    u32 b;
    u32 c;
};
static_assert(u32(Opcode::multiply_add) < 1U << Instruction::opcode_bits);

/// Stands in `Routine::level_ends` before the levels of a loop, in place of as many entries as it has
/// members.
struct LoopHead {
    int negated_levels;
    int abscissa;  ///< Its place in the workspace. The integrand's is the next, and then the result's.
};

/// Instructions of one level do not depend on each other, so the threads of a warp share them.
template <class Scalar>
struct Routine {
    const Instruction* instructions;
    const Scalar* immediates;  ///< One for each instruction. They would fill a workspace in shared memory.
    const int* level_ends;
    int levels;
    /// A term is a weight times the value at a position. Dense systems mostly consist of them, and they take
    /// a third of the loads of an instruction.
    const Scalar* weights;
    const u32* sources;
    /// So many of the first terms are entries of the Jacobian, in its order, which are worked out last. They
    /// are a multiple of `batch`, and either none or all of it.
    int entry_terms;
    static constexpr int batch = 4;
};

/// Where a block's tiles (kernel/lu_tiles.hpp) take a Jacobian that is never stored straight from its terms,
/// these lie in the order in which a warp reads them. `rows` is the height that the tiles cover.
RS_INLINE constexpr int place_in_tiles(u32 row, u32 slot, u32 part, u32 parts, u32 rows) {
    constexpr u32 warp = 32;
    const u32 bands = warp / parts;
    return int(slot * rows * parts + row / bands * warp + part * bands + row % bands);
}

/// A CPU runs a tape in SIMD lanes for up to so many. Beyond, their matrices would leave its caches.
inline constexpr int most_unknowns_in_lanes = 64;

/// Of a Jacobian, for its elimination in SIMD lanes.
struct Sparsity {
    bool is_sparse;  ///< Skipping its zeros is quicker than a dense elimination.
    int below;       ///< The farthest that an entry lies from the diagonal, each way.
    int above;
};

/// A workspace starts with the Jacobian, if that is stored, and holds the rest at these positions.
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
    Sparsity sparsity;
};

template <class Scalar>
struct TapeData {
    WorkspaceMap map;
    Routine<Scalar> residuals;
    Routine<Scalar> main;   ///< The residuals with the Jacobian, or the next point of a formula.
    Routine<Scalar> start;  ///< These five are as in `Lowered`.
    Routine<Scalar> allowed;
    Routine<Scalar> time_to_switch;
    Routine<Scalar> fires;
    Routine<Scalar> jump;
    const Scalar* constants;
};

}  // namespace rootsweep::kernel
