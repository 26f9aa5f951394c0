#pragma once

// Gaussian elimination with a system in each SIMD lane. Only the CPU uses it.

#include "kernel/lu.hpp"
#include "kernel/tape_format.hpp"

#if !RS_GPU

namespace rootsweep::kernel {

/// Brings a good pivot into row k in every lane. `column(i)` is row i's entry below it, and `swap(lanes, i)`
/// exchanges that row with row k. Lanes exchange rows one after another, so a pivot is kept unless it is much
/// too small.
template <class Column, class Swap>
RS_INLINE void choose_pivot_in_lanes(int k, int end, const Column& column, const Swap& swap) {
    constexpr double largest_multiplier = 64;
    using Real = decltype(magnitude(column(k)));
    Real largest = Real(0);
    for (int i = k + 1; i < end; ++i) largest = larger(magnitude(column(i)), largest);
    MaskOf<Real> wanting = largest > Real(largest_multiplier) * magnitude(column(k));
    for (int i = k + 1; any(wanting); ++i) {
        const MaskOf<Real> lanes = wanting && magnitude(column(i)) == largest;
        if (any(lanes)) swap(lanes, i);
        wanting = wanting && !lanes;
    }
}

/// Crout's form of elimination, in which each entry is one dot product and is stored once.
template <class Number>
struct Crout {
    int n;
    Number* entries;
    int row_step;
    int column_step;

    /// Solves a x = b, and destroys a and b.
    RS_INLINE void solve(Number* b, Number* x) const {
        for (int k = 0; k < n; ++k) {
            subtract_products(n - k, k, &at(k, k), &at(k, 0), &at(0, k), row_step, column_step);
            choose_pivot_in_lanes(
                k, n, [&](int i) RS_LAMBDA { return at(i, k); },
                [&](const auto& lanes, int i) RS_LAMBDA {
                    for (int j = 0; j < n; ++j) exchange<Number>(lanes, at(k, j), at(i, j));
                    exchange<Number>(lanes, b[k], b[i]);
                });
            const Number inverse = at(k, k) = reciprocal(at(k, k));
            const Number known = b[k];
            for (int i = k + 1; i < n; ++i) b[i] = less_product(b[i], at(i, k) = at(i, k) * inverse, known);
            subtract_products(n - k - 1, k, &at(k, k) + column_step, &at(0, k) + column_step, &at(k, 0),
                              column_step, row_step);
        }
        for (int k = n - 1; k >= 0; --k) {
            const Number solved = x[k] = b[k] * at(k, k);
            for (int i = 0; i < k; ++i) b[i] = less_product(b[i], at(i, k), solved);
        }
    }

private:
    static constexpr int widest_block = sizeof(Number) > sizeof(magnitude(Number{})) ? 4 : 8;

    RS_INLINE Number& at(int row, int column) const { return entries[row * row_step + column * column_step]; }

    /// For i below `count`, takes the sum of own[i, j] * common[j] over j below `length` from targets[i].
    /// Targets lie `step` apart, and so do the common factors. j moves through `own` by `own_step`.
    template <int Block = widest_block>
    static RS_INLINE void subtract_products(int count, int length, Number* targets, const Number* own,
                                            const Number* common, long step, long own_step) {
        for (; count >= Block; count -= Block, targets += Block * step, own += Block * step) {
            Number sums[Block];
            each(Fixed<Block>{}, [&](int i) RS_LAMBDA { sums[i] = targets[i * step]; });
            for (int j = 0; j < length; ++j) {
                const Number factor = common[j * step];
                each(Fixed<Block>{}, [&](int i) RS_LAMBDA {
                    sums[i] = less_product(sums[i], own[i * step + j * own_step], factor);
                });
            }
            each(Fixed<Block>{}, [&](int i) RS_LAMBDA { targets[i * step] = sums[i]; });
        }
        if constexpr (Block > 1)
            subtract_products<Block / 2>(count, length, targets, own, common, step, own_step);
    }
};

/// Looks only within the band, and skips the entries that are zero in all the lanes.
template <class Real>
RS_INLINE void solve_sparse_in_lanes(int n, const Sparsity& sparsity, MatrixView<Real> a, Real* b, Real* x) {
    // An exchange of rows widens the band above the diagonal by that below.
    const int above = sparsity.below + sparsity.above;
    for (int k = 0; k < n; ++k) {
        const int row_end = k + sparsity.below < n ? k + sparsity.below + 1 : n;
        const int column_end = k + above < n ? k + above + 1 : n;
        choose_pivot_in_lanes(
            k, row_end, [&](int i) RS_LAMBDA { return a(i, k); },
            [&](const MaskOf<Real>& lanes, int i) RS_LAMBDA {
                for (int j = k; j < column_end; ++j) exchange(lanes, a(k, j), a(i, j));
                exchange(lanes, b[k], b[i]);
            });
        const Real* const pivot_row = &a(k, 0);
        int columns[most_rows];
        int count = 0;
        for (int j = k + 1; j < column_end; ++j) {
            columns[count] = j;
            count += any(pivot_row[j] != Real(0)) ? 1 : 0;
        }
        const Real inverse = a(k, k) = reciprocal(a(k, k));
        for (int i = k + 1; i < row_end; ++i) {
            Real* const row = &a(i, 0);
            if (!any(row[k] != Real(0))) continue;
            const Real multiplier = row[k] * inverse;
            for (int c = 0; c < count; ++c)
                row[columns[c]] = less_product(row[columns[c]], multiplier, pivot_row[columns[c]]);
            b[i] = less_product(b[i], multiplier, b[k]);
        }
    }
    for (int k = n - 1; k >= 0; --k) {
        const Real solved = x[k] = b[k] * a(k, k);
        for (int i = k > above ? k - above : 0; i < k; ++i) b[i] = less_product(b[i], a(i, k), solved);
    }
}

/// As `lu_solve`.
template <class Real>
RS_NOINLINE void lu_solve_in_lanes(int n, const Sparsity& sparsity, MatrixView<Real> a, Real* b, Real* x) {
    if (sparsity.is_sparse) return solve_sparse_in_lanes(n, sparsity, a, b, x);
    Crout<Real>{n, a.data, a.stride, 1}.solve(b, x);
}

}  // namespace rootsweep::kernel

#endif
