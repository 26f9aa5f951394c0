#pragma once

// Gaussian elimination with pivoting. A singular matrix gives a solution that is not finite.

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
    return magnitude(multiplier) <= Real(Limits<ScalarOf<Real>>::largest_multiplier);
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

/// Elimination in memory, with partial pivoting. Solves a x = b, and destroys a and b.
template <class Count, class Real>
RS_INLINE void lu_solve(Count n, MatrixView<Real> a, Real* b, Real* x) {
    struct Pivot {
        Real size;
        int row;
    };
    RS_ROLLED
    for (int k = 0; k < n; ++k) {
        Pivot mine{0, k};
        each(k, n, [&](int i) {
            if (magnitude(a(i, k)) > mine.size) mine = {magnitude(a(i, k)), i};
        });
        const Real size = agree(n, mine.size, [](Real p, Real q) { return larger(p, q); });
        const int row =
            agree(n, mine.size == size ? mine.row : k, [](int p, int q) { return p > q ? p : q; });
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
