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

    MaskOf<Real> goes_on = true;
    for (int sweep = 0; any(goes_on) && sweep < most_sweeps; ++sweep) {
        const MaskOf<Real> lanes = goes_on;
        goes_on = false;
        for (int p = 0; p < m; ++p) {
            for (int q = p + 1; q < m; ++q) {
                // In one loop, since each sum alone would wait for its own last addition.
                Real pp = Real(0);
                Real qq = Real(0);
                Real pq = Real(0);
                each(n, [&](int j) RS_LAMBDA {
                    pp = pp + square(a(p, j));
                    qq = qq + square(a(q, j));
                    pq = pq + a(p, j) * a(q, j);
                });
                const auto plus = [](const Real& u, const Real& v) RS_LAMBDA { return u + v; };
                pp = agree(n, pp, plus);
                qq = agree(n, qq, plus);
                pq = agree(n, pq, plus);
                const MaskOf<Real> oblique =
                    lanes && square(pq) > square(rounding) * pp * qq && smaller(pp, qq) > negligible;
                if (!any(oblique)) continue;
                // The convergence is quadratic, so a sweep of slight rotations is the last.
                goes_on = goes_on || (oblique && square(pq) > rounding * pp * qq);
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
