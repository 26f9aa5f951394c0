#pragma once

#include "kernel/loops.hpp"

namespace rootsweep::kernel {

/// Minimises |a x - b|^2 + |diag(damping) x|^2 by Householder QR of diag(damping) stacked on a, for any
/// shape. With the diagonal on top, reflection k touches only its row k, which becomes row k of R, and the
/// rows of a. Destroys a and b, uses r and c as workspace, and returns x . (a^T b), the squared length of the
/// part of b reached.
template <class Rows, class Columns, class Matrix, class Values, class Triangle, class Point>
RS_INLINE auto qr_least_squares(Rows m, Columns n, Matrix& a, Values& b, const Point& damping, Triangle& r,
                                Point& c, Point& x) {
    using Real = decltype(square(b[0]));
    Real reached = 0;
    each(serial(n), [&](int k) RS_LAMBDA {
        // The reflection is I - v v^T / (norm * head) with v = (head, column k of a).
        const Real norm =
            library::sqrt(square(damping[k]) + sum(m, [&](int i) RS_LAMBDA { return square(a(i, k)); }));
        const Real head = damping[k] + norm;
        const Real inverse_norm = reciprocal(norm);
        const Real inverse_head = reciprocal(head);
        const Real along = sum(m, [&](int i) RS_LAMBDA { return a(i, k) * b[i]; }) * inverse_norm;
        reached = reached + square(along);
        each(m, [&](int i) RS_LAMBDA { b[i] = b[i] - a(i, k) * (along * inverse_head); });
        each(k, n, [&](int j) RS_LAMBDA {
            if (j == k) {
                r(k, k) = inverse_norm;
                c[k] = along;
                return;
            }
            const Real entry =
                sum(serial(m), [&](int i) RS_LAMBDA { return a(i, k) * a(i, j); }) * inverse_norm;
            r(k, j) = entry;
            each(serial(m), [&](int i) RS_LAMBDA { a(i, j) = a(i, j) - a(i, k) * (entry * inverse_head); });
        });
    });
    each(serial(n), [&](int from_end) RS_LAMBDA {
        const int k = n - 1 - from_end;
        const Real solved = c[k] * r(k, k);
        each(n, [&](int i) RS_LAMBDA {
            if (i == k) x[k] = solved;
            if (i < k) c[i] = c[i] - r(i, k) * solved;
        });
    });
    return reached;
}

}  // namespace rootsweep::kernel
