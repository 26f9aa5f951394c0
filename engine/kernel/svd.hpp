#pragma once

#include "kernel/loops.hpp"

namespace rootsweep::kernel {

/// The shortest x that minimises |a x - b|, by one-sided Jacobi SVD (Hestenes 1958). Destroys a and b.
/// Rotating the rows of a until they are orthogonal leaves S V^T, and b follows them to U^T b, so neither
/// U nor V is stored. Singular values below rounding level, relative to the largest, count as zero.
template <class Count, class Real>
RS_NOINLINE void svd_minimum_norm(Count m, Count n, MatrixView<Real> a, Real* b, Real* x) {
    constexpr int most_sweeps = 30;
    const Real rounding = Real(Limits<ScalarOf<Real>>::epsilon) * Real(ScalarOf<Real>(4 * (m > n ? m : n)));
    const auto dot = [&](int p, int q) { return sum(n, [&](int j) { return a(p, j) * a(q, j); }); };
    const Real total = sum(serial(m), [&](int p) { return dot(p, p); });
    const Real negligible = square(rounding) * total;

    bool rotated = true;
    for (int sweep = 0; rotated && sweep < most_sweeps; ++sweep) {
        rotated = false;
        for (int p = 0; p < m; ++p) {
            for (int q = p + 1; q < m; ++q) {
                const Real pp = dot(p, p);
                const Real qq = dot(q, q);
                const Real pq = dot(p, q);
                const auto oblique = square(pq) > square(rounding) * pp * qq && smaller(pp, qq) > negligible;
                if (!any(oblique)) continue;
                rotated = true;
                const Real cotangent = (qq - pp) / (Real(2) * pq);
                const Real size =
                    reciprocal(magnitude(cotangent) + library::sqrt(Real(1) + square(cotangent)));
                const Real tangent = select(oblique, select(cotangent < Real(0), -size, size), Real(0));
                const Real cosine = Real(1) / library::sqrt(Real(1) + square(tangent));
                const auto rotate = [&](Real& u, Real& v) {
                    const Real old_u = u;
                    u = cosine * (old_u - tangent * v);
                    v = cosine * (v + tangent * old_u);
                };
                each(n, [&](int j) {
                    rotate(a(p, j), a(q, j));
                    if (j == 0) rotate(b[p], b[q]);
                });
            }
        }
    }
    // With a zero or undefined matrix there is no direction to go in.
    each(n, [&](int j) { x[j] = only_if(total > Real(0), Real(0)); });
    for (int p = 0; p < m; ++p) {
        const Real pp = dot(p, p);
        const Real weight = select(pp > negligible, b[p] / pp, Real(0));
        each(n, [&](int j) { x[j] = x[j] + weight * a(p, j); });
    }
}

}  // namespace rootsweep::kernel
