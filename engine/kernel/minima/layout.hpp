#pragma once

// What the host and the kernels agree on about fits and minima.

#include "kernel/simulation/schedule.hpp"

namespace rootsweep::kernel {

/// Of a symmetric matrix whose lower triangle is stored row after row.
RS_INLINE constexpr int packed(int row, int column) {
    return row >= column ? row * (row + 1) / 2 + column : column * (column + 1) / 2 + row;
}

/// An expansion is a function's value, then its gradient, then its packed Hessian or what stands in for that.
RS_INLINE constexpr int expansion_size(int unknowns) {
    return 1 + unknowns + packed(unknowns, 0);
}

/// Positions among the sums from which a fit's errors follow. Where the size of the noise is estimated, the
/// three in the middle count only the lines that do not state it.
struct Statistic {
    static constexpr int rss = 0;
    static constexpr int points = 1;
    static constexpr int scatter = 2;    ///< The squares of the residuals, cut off where a loss is robust.
    static constexpr int scattered = 3;  ///< The points in that sum.
    static constexpr int inliers = 4;    ///< Those of them whose residual is not cut off.
    /// Fisher's, packed. If only some lines state their noise, their own part of it follows.
    static constexpr int information = 5;

    static RS_INLINE constexpr int count(int unknowns, bool mixes_errors) {
        return information + (mixes_errors ? 2 : 1) * packed(unknowns, 0);
    }
};

/// The variance of the noise, with `freedom` degrees of it. That is rss/dof where no residual is cut off, and
/// otherwise Huber's estimate with his factor for small samples (Robust Statistics, 1981, section 7.6).
template <class Scalar>
RS_INLINE Scalar noise_variance(const Scalar* sums, Scalar freedom) {
    const Scalar share = sums[Statistic::inliers] / sums[Statistic::scattered];
    const Scalar factor = 1 + (1 - freedom / sums[Statistic::scattered]) * (1 - share) / share;
    return sums[Statistic::scatter] / freedom * (factor / share) * (factor / share);
}

/// That estimate takes the inliers for a measure of the residuals' density at zero. But a fit makes one
/// inlier for each unknown by itself, and a density needs about freedom^(2/3) more (Hall and Sheather, 1988).
template <class Scalar>
RS_INLINE bool has_few_inliers(const Scalar* sums, Scalar freedom) {
    const Scalar spare = sums[Statistic::inliers] - (sums[Statistic::scattered] - freedom);
    return sums[Statistic::inliers] < sums[Statistic::scattered] && spare * spare * spare < freedom * freedom;
}

/// Of many fits, a start's endpoint is followed by each unknown's standard error, and then by these. With a
/// simulation the descent's last expansion comes after them, which the host would be slow to repeat.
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

/// Which unknowns a descent leaves where its start has them.
struct Holding {
    int first = 0;         ///< So many of the first, as a global fit's shared ones.
    int one = -1;          ///< This one too.
    bool in_turn = false;  ///< In place of `one`, start k holds unknown k mod n: all profiles are one sweep.
};

/// The data of a launch. Fits are counted from its first.
template <class Scalar>
struct DataPlan {
    const TablePlan<Scalar>* tables;
    const DescentAxis<Scalar>* axes;
    u64 first_fit;
    bool has_many_fits;
    bool shares_rows;           ///< A GPU's warp works on one start, and each thread on some of its rows.
    const void* problem;        ///< The host's, for the built-in kernel.
    const Schedule* schedules;  ///< With a simulation: one for each fit.
    u32 most_stops;             ///< Of those.
    double step_allowance;
    Holding holding;
};

}  // namespace rootsweep::kernel
