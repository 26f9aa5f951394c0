#pragma once

#include "kernel/interval/functions.hpp"

// What the host hands to the proof kernel.

namespace rootsweep::interval {

using kernel::u32;

/// One term of a sum. The weight is bounded and does not hold zero.
struct Term {
    int step;
    Interval weight;
    Interval inverse;
    double centre;  ///< The weight lies within `radius` of this.
    double radius;
};

/// One operation. The first steps stand for the unknowns, and arguments are earlier steps.
struct Step {
    Code code;
    /// It is defined at every root. False for a step that only the branches of a `select` use.
    bool required;
    /// It states what a lower point must satisfy, and is no part of the objective or its constraints.
    bool is_demand;
    int a;     ///< For a sum, its first term.
    int b;     ///< For a sum, the end of its terms. Equal to `a` where there is one argument.
    int c;     ///< An integer power's exponent, a `select`'s condition, or a special function's order.
    int call;  ///< A special function's immediate. Its arguments `a` and `b` are x and y.
    Interval constant;  ///< Of a sum, or a constant step. For a multiplier, its unknown's range.
};

/// The shape of a system: constants in a compiled kernel, and run-time values in the built-in one.
struct Sizes {
    int unknowns;
    int equations;
    int conditions;
    int steps;
    int terms;
    int stack;           ///< The boxes that one worker can put by.
    bool relaxes;        ///< False for a system too large for dense linear algebra.
    bool has_functions;  ///< There are steps other than constants, sums, products and squares.
    bool is_shared;      ///< On a GPU, a warp shares each box. That kernel defines RS_SHARED_BOXES.

    // In a proof about minima, a "root" is a point below the best value (minima/global_proof.cpp). In one
    // about roots these three are zero.
    int value;        ///< The objective's step.
    int value_steps;  ///< The steps after so many serve only the slopes.
    int slopes;       ///< The first equations, which say that the gradient vanishes.
};

/// When one unknown's interval is too small to split.
struct Resolution {
    double range;     ///< The width of its whole range.
    double absolute;  ///< The interval is small when it is no wider than this,
    double relative;  ///< or than this share of its magnitude.
    bool log;
};

struct Counters {
    u32 workers;  ///< Numbers the CPU's workers.
    u32 taken;    ///< Input boxes. It may run past their count.
    u32 written;  ///< Output boxes.
    u32 examined;
    u32 rounds;
};

/// A box travels as the low and high end of each unknown, then the number of splits that made it.
RS_INLINE constexpr int record_size(int unknowns) {
    return 2 * unknowns + 1;
}
/// In place of that number: the box is too small to split, and may hold a root.
inline constexpr double too_small = -1;
/// Added to that number: the objective is smooth around the box, and so around its parts.
inline constexpr double smooth_mark = 0.5;

struct ProofArguments {
    Sizes sizes;
    const Step* steps;
    const Term* terms;
    const int* outputs;  ///< The steps of the equations, then of the conditions.
    const Resolution* resolutions;

    /// Boxes that hold no root but a known one, as records sorted by their first number. The last number is
    /// the highest end of the first unknown in this record and those before it.
    const double* regions;
    int region_count;

    const double* input;
    u32 input_count;
    /// Takes what is not cleared. Workers stop once it holds `output_limit` boxes, and each may then add
    /// `sizes.stack + 2`.
    double* output;
    u32 output_limit;

    Counters* counters;
    double* workspace;
    u32 workers;
    u32 rounds;  ///< Of contraction, for each worker.
};

}  // namespace rootsweep::interval
