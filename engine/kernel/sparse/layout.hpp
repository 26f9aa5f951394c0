#pragma once

// What the host and the kernels agree on about large systems. All starts share one order of pivots, so their
// factors have one pattern, and the elimination is a fixed list of updates. Rows and columns are numbered in
// that order.
//
// With D the reciprocals of the pivots and E what elimination leaves off the diagonal, the factors are
//
//     L = I + lower(E) D,        U = 1/D + upper(E).
//
// Their slots hold D, then a zero, and then E row after row.

#include "kernel/tape_format.hpp"

namespace rootsweep::kernel {

/// values[target] -= factors[left] * factors[pivot] * values[right]. The values are the factors themselves,
/// or in a substitution a vector.
struct alignas(8) Update {
    /// Added to `pivot` in the last update of a pivot, which is then replaced by its reciprocal.
    static constexpr u32 inverts = 1U << 15;
    static constexpr u32 idle = 0xffff;  ///< As `target`. No slot has this number.

    unsigned short target;
    unsigned short left;
    unsigned short right;
    unsigned short pivot;
};

/// The threads of a GPU that share one start, and how many such blocks a multiprocessor should hold.
inline constexpr int sparse_block = 128;
inline constexpr int sparse_blocks_held = 5;
inline constexpr int most_sparse_lanes = 8;

/// The updates of one round do not depend on each other. For a GPU each round is filled up to a warp with
/// idle ones, and the rounds come in groups, of which one more follows the end.
struct Rounds {
    static constexpr int width = 32;
    static constexpr int group = 4;

    const Update* updates;
    int count;  ///< Of the updates.
};

struct FactorSlot {
    int entry;  ///< Of the Jacobian, or -1 for fill.
    int column;
};

/// One step of the elimination.
struct SparseStep {
    int equation;
    int unknown;
    int first_slot;  ///< Its row of E: the lower part, and then from `upper_slot` the upper one.
    int upper_slot;
    int end_slot;
    double least_scale;  ///< The unknown's scale is its size, kept between these.
    double greatest_scale;
};

/// How far a uniform's exact value may be from its double v: absolute + relative |v|.
struct UniformError {
    double absolute;
    double relative;
};

struct SparsePlan {
    int unknowns;
    int parameter_count;
    int slot_count;
    const FactorSlot* pattern;
    const SparseStep* steps;
    Rounds factor;
    Rounds forward;
    Rounds backward;
    TapeData<double> quick;  ///< For Newton's method.
    /// For the certificate. Its uniforms are the parameters and then all the constants of the equations.
    TapeData<double> exact;
    const double* exact_constants;
    const UniformError* uniform_errors;
    bool is_monotone;
    bool certifies;
    bool near_is_shared;  ///< See `near_size`.
};

/// Newton's method has three vectors. The certificate has seven, and may take the place of the Jacobian, the
/// residuals and the unknowns of the tape that follows them.
RS_INLINE constexpr int vectors_size(const SparsePlan& plan) {
    const int wanted = 7 * plan.unknowns - plan.quick.map.uniforms;
    return wanted > 3 * plan.unknowns ? wanted : 3 * plan.unknowns;
}

/// The factors, the vectors and the quick tape's workspace, which a GPU keeps in shared memory if they fit.
RS_INLINE constexpr u64 near_size(const SparsePlan& plan) {
    return u64(plan.slot_count + vectors_size(plan) + plan.quick.map.free + 1) / 2 * 2;
}

/// The numbers that one lane works on, beyond those in shared memory.
RS_INLINE constexpr u64 sparse_workspace(const SparsePlan& plan) {
    return 2 * u64(plan.exact.map.free) + (plan.near_is_shared ? 0 : near_size(plan));
}

/// A certificate is the point x, bounds on its errors, the radii of a box around it that holds no other root,
/// and the largest residual.
RS_INLINE constexpr int certificate_size(int unknowns) {
    return 3 * unknowns + 1;
}

/// The `root` of a fate whose certificate is valid.
inline constexpr int certified_root = 0;

}  // namespace rootsweep::kernel
