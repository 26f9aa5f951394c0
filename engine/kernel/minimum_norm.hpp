#pragma once

// The shortest x that minimises |a x - b|, by a complete orthogonal decomposition. Householder's QR with
// column pivoting reveals the rank, and leaves that many independent rows, which can all hold. Gram-Schmidt
// makes those orthogonal, and x is then a sum of them. b follows every step, so no factor is stored.

#include "kernel/loops.hpp"

namespace rootsweep::kernel {

/// Returns the largest rank in any lane. A lane of lower rank has zeros in its further rows. Columns stay in
/// place, since each lane has pivots of its own. `v` and `squares` are workspace, of m and of n numbers.
template <class Count, class Real>
RS_INLINE int reflect_into_independent_rows(Count m, Count n, MatrixView<Real> a, Real* b,
                                            const Real& negligible, Real* v, Real* squares) {
    int k = 0;
    for (; k < m && k < n; ++k) {
        each(n, [&](int j) RS_LAMBDA {
            Real total = Real(0);
            each(k, serial(m), [&](int i) RS_LAMBDA { total = total + square(a(i, j)); });
            squares[j] = total;
        });
        const Real longest = largest(n, [&](int j) RS_LAMBDA { return squares[j]; });
        const MaskOf<Real> has_pivot = longest > negligible;
        if (!any(has_pivot)) break;
        each(k, m, [&](int i) RS_LAMBDA {
            Real entry = Real(0);
            each(serial(n), [&](int j) RS_LAMBDA { entry = select(squares[j] == longest, a(i, j), entry); });
            v[i] = entry;
        });
        // The reflection is I - v v^T / (norm * head), where `head` stands for v[k].
        const Real norm = select(v[k] < Real(0), -library::sqrt(longest), library::sqrt(longest));
        const Real head = v[k] + norm;
        const Real inverse = reciprocal(norm * head);
        each(Count{n + 1}, [&](int j) RS_LAMBDA {
            const auto at = [&](int i) RS_LAMBDA -> Real& { return j < n ? a(i, j) : b[i]; };
            Real along = head * at(k);
            each(k + 1, serial(m), [&](int i) RS_LAMBDA { along = along + v[i] * at(i); });
            along = along * inverse;
            each(k, serial(m), [&](int i) RS_LAMBDA {
                at(i) = select(has_pivot, at(i) - along * (i == k ? head : v[i]), Real(0));
            });
        });
    }
    return k;
}

/// Destroys a and b, and needs m numbers of `workspace`. What is left of a column counts as zero at the level
/// of rounding, relative to the whole matrix.
template <class Count, class Real>
RS_NOINLINE void solve_minimum_norm(Count m, Count n, MatrixView<Real> a, Real* b, Real* workspace, Real* x) {
    const auto dot = [&](int p, int q) RS_LAMBDA {
        return sum(serial(n), [&](int j) RS_LAMBDA { return a(p, j) * a(q, j); });
    };
    const Real rounding = Real(Limits<ScalarOf<Real>>::epsilon) * Real(ScalarOf<Real>(4 * (m > n ? m : n)));
    const Real total = sum(m, [&](int p) RS_LAMBDA { return dot(p, p); });
    const int rank = reflect_into_independent_rows(m, n, a, b, square(rounding) * total, workspace, x);

    const auto inverse_square = [&](int p) RS_LAMBDA {
        const Real length = dot(p, p);
        return select(length > Real(0), reciprocal(length), Real(0));
    };
    for (int p = 0; p < rank; ++p) {
        const Real inverse = inverse_square(p);
        each(p + 1, Count{rank}, [&](int q) RS_LAMBDA {
            const Real share = dot(p, q) * inverse;
            each(serial(n), [&](int j) RS_LAMBDA { a(q, j) = a(q, j) - share * a(p, j); });
            b[q] = b[q] - share * b[p];
        });
    }
    // With a zero or undefined matrix there is no direction to go in.
    each(n, [&](int j) RS_LAMBDA { x[j] = only_if(total > Real(0) && is_finite(total), Real(0)); });
    // Going backwards, and correcting on the way, makes up for lost orthogonality (Björck, 1994).
    for (int p = rank - 1; p >= 0; --p) {
        const Real reached = sum(n, [&](int j) RS_LAMBDA { return a(p, j) * x[j]; });
        const Real weight = (b[p] - reached) * inverse_square(p);
        each(n, [&](int j) RS_LAMBDA { x[j] = x[j] + weight * a(p, j); });
    }
}

}  // namespace rootsweep::kernel
