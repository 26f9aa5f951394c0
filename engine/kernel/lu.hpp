#pragma once

// Gaussian elimination with pivoting. A singular matrix gives a solution that is not finite.

#include "kernel/complex.hpp"
#include "kernel/loops.hpp"

namespace rootsweep::kernel {

// The small layout's elimination is generated for the Jacobian's zeros, with its pivots chosen beforehand, so
// that no index is a run-time value. It checks every multiplier. Where one is unsafe, a small system is
// solved again by `lu_solve`, and a large sparse one exchanges the two rows on the spot (pairwise pivoting).

template <class Real>
RS_INLINE Real less_product(const Real& a, const Real& b, const Real& c) {
    return a - b * c;
}

template <class Real>
RS_INLINE MaskOf<Real> is_safe(const Real& multiplier) {
    return magnitude(multiplier) <= Limits<ScalarOf<Real>>::largest_multiplier;
}

template <class Real>
RS_INLINE bool needs_exchange(const Real& multiplier) {
    return __builtin_expect(any(!is_safe(multiplier)), false);
}

template <class Real>
RS_INLINE void exchange(const MaskOf<Real>& lanes, Real& a, Real& b) {
    const Real old_a = a;
    a = select(lanes, b, a);
    b = select(lanes, old_a, b);
}

/// Makes `entry` the pivot in the lanes that need it, and returns them so that the rest of the rows can
/// follow. Only a pivot's inverse is kept, to save registers.
template <class Real>
RS_INLINE MaskOf<Real> take_larger_pivot(const Real& entry, Real& inverse, Real& multiplier) {
    // A thread comes here only if it needs to, which spares a GPU every select.
    const MaskOf<Real> lanes = RS_GPU ? MaskOf<Real>(true) : !is_safe(multiplier);
    inverse = select(lanes, reciprocal(entry), inverse);
    multiplier = select(lanes, select(is_finite(multiplier), reciprocal(multiplier), Real(0)), multiplier);
    return lanes;
}

template <class Real>
RS_INLINE void subtract_multiple(Real* __restrict__ row, const Real* __restrict__ pivot_row, Real multiplier,
                                 int count, int step) {
#if RS_GPU
#pragma unroll 4
#endif
    for (int j = 0; j < count; ++j) row[j * step] -= multiplier * pivot_row[j * step];
}

/// Partial pivoting for two unknowns, the commonest case, which compiles faster than the loops below.
template <class Real>
RS_INLINE void solve_pair(MatrixView<Real> a, Real* b, Real* x) {
    const MaskOf<Real> lanes = magnitude(a(1, 0)) > magnitude(a(0, 0));
    exchange(lanes, a(0, 0), a(1, 0));
    exchange(lanes, a(0, 1), a(1, 1));
    exchange(lanes, b[0], b[1]);
    const Real inverse = reciprocal(a(0, 0));
    const Real multiplier = a(1, 0) * inverse;
    x[1] = less_product(b[1], multiplier, b[0]) * reciprocal(less_product(a(1, 1), multiplier, a(0, 1)));
    x[0] = less_product(b[0], a(0, 1), x[1]) * inverse;
}

inline constexpr u32 most_rows = 256;

/// The leading bits of an entry's size, and then its row, so that one integer maximum finds the pivot.
template <class Number>
RS_INLINE u32 pivot_key(Number entry, int row) {
    return leading_bits(magnitude(entry)) / most_rows * most_rows + u32(row);
}

template <class Count>
RS_INLINE u32 largest_key(Count count, u32 key) {
    return agree(count, key, [](u32 p, u32 q) { return p > q ? p : q; });
}

#if RS_GPU
RS_INLINE u32 largest_in_warp(u32 key) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(whole_warp, key);
#else
    return agree_in_warp(key, [](u32 p, u32 q) { return max(p, q); });
#endif
}

RS_INLINE u32 largest_key(Shared /*count*/, u32 key) {
    return agree_between_warps(largest_in_warp(key), [](u32 p, u32 q) { return max(p, q); });
}
#endif

/// Elimination in memory, with partial pivoting. Solves a x = b, and destroys a and b.
template <class Count, class Real>
RS_INLINE void lu_solve(Count n, MatrixView<Real> a, Real* b, Real* x) {
    RS_ROLLED
    for (int k = 0; k < n; ++k) {
        u32 best = 0;
        each(k, n, [&](int i) {
            const u32 key = pivot_key(a(i, k), i);
            if (key > best) best = key;
        });
        const int row = int(largest_key(n, best) % most_rows);
        if (row != k) {
            each(k, n, [&](int j) {
                exchange<Real>(true, a(k, j), a(row, j));
                if (j == k) exchange<Real>(true, b[k], b[row]);
            });
        }
        const Real inverse = reciprocal(a(k, k));
        each(k + 1, n, [&](int i) {
            if (a(i, k) == 0) return;
            const Real multiplier = a(i, k) * inverse;
            subtract_multiple(&a(i, k + 1), &a(k, k + 1), multiplier, n - k - 1, a.column_step());
            b[i] -= multiplier * b[k];
        });
    }
    RS_ROLLED
    for (int k = n - 1; k >= 0; --k) {
        const Real solved = b[k] * reciprocal(a(k, k));
        each(Count{k + 1}, [&](int i) {
            if (i == k) {
                x[k] = solved;
            } else {
                b[i] -= a(i, k) * solved;
            }
        });
    }
}

}  // namespace rootsweep::kernel
