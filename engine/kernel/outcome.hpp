#pragma once

// Kernel headers include no standard header: NVRTC has none, and the host compiler is faster without them.

namespace rootsweep {

/// How one start ended.
enum class Outcome : unsigned char {
    root,
    outside,   ///< Converged beyond the box or against a condition.
    stalled,   ///< Stopped at a point that is no root.
    diverged,  ///< Overflowed.
    singular,  ///< Met an unusable Jacobian.
    domain,    ///< Left the domain of the equations.
    limit,     ///< Ran out of iterations.
};

inline constexpr int outcome_count = 7;
inline constexpr int no_root = -1;

/// What became of one start, in the eight bytes that a picture needs.
struct Fate {
    /// For `Outcome::root`, the root's id in the table; `no_root` on a curve of solutions or with no table.
    /// A fit with a simulation and no table has the leading bits of its loss here.
    int root;
    unsigned short iterations;
    Outcome outcome;
    /// log2 of the largest residual at the endpoint, clamped to [-127, 127].
    signed char log2_residual;
};

}  // namespace rootsweep
