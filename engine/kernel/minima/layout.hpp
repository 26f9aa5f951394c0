#pragma once

// What the host and the kernels agree on about fits and minima.

#include "kernel/target.hpp"

namespace rootsweep::kernel {

/// Of a symmetric matrix whose lower triangle is stored row after row.
RS_INLINE constexpr int packed(int row, int column) {
    return row >= column ? row * (row + 1) / 2 + column : column * (column + 1) / 2 + row;
}

/// An expansion is a function's value, then its gradient, then its packed Hessian or what stands in for that.
RS_INLINE constexpr int expansion_size(int unknowns) {
    return 1 + unknowns + packed(unknowns, 0);
}

/// Positions among the sums from which a fit's errors follow.
struct Statistic {
    static constexpr int rss = 0;
    static constexpr int points = 1;
    static constexpr int scatter = 2;      ///< The squares of the residuals, cut off where a loss is robust.
    static constexpr int inliers = 3;      ///< The points whose residual is not cut off.
    static constexpr int information = 4;  ///< Fisher's, packed.
};

/// Of many fits, a start's endpoint is followed by each unknown's standard error, and then by these.
struct Figure {
    static constexpr int value = 0;
    static constexpr int rss = 1;
    static constexpr int points = 2;
    static constexpr int count = 3;
};

template <class Scalar>
struct ColumnPlan {
    const Scalar* values;  ///< A whole SIMD vector may be read from any row on.
    bool is_shared;
};

template <class Scalar>
struct TablePlan {
    const ColumnPlan<Scalar>* columns;
    const u32* starts;  ///< Null, or each fit's first row and then the end.
    u32 rows;
};

template <class Scalar>
struct DescentAxis {
    const Scalar* guesses;  ///< Null, or one for each fit.
    Scalar width;           ///< 0 for a logarithmic range.
    Scalar middle;
};

/// The data of a launch. Fits are counted from its first.
template <class Scalar>
struct DataPlan {
    const TablePlan<Scalar>* tables;
    const DescentAxis<Scalar>* axes;
    u64 first_fit;
    bool has_many_fits;
    bool shares_rows;       ///< A GPU's warp works on one start, and each thread on some of its rows.
    const void* objective;  ///< For the built-in kernel, the host's Objective.
};

}  // namespace rootsweep::kernel
