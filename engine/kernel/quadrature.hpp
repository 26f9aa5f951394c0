#pragma once

// Integrals over [0, 1] by the tanh-sinh rule (Takahasi and Mori, 1974): the trapezoidal rule in u, where
// s = 1/(1 + exp(-pi sinh u)). Its nodes crowd both ends, so it bears singularities there, and halving its
// step doubles its digits. It can miss a narrow spike, so no verdict rests on it.

#include "kernel/math.hpp"

namespace rootsweep::kernel {

/// Integrates `Count` functions at once: `body(s, values)` gives their values at s. The step falls from
/// 2^-coarsest, at most to 2^-finest. A result is NaN where the sums do not settle or the ends do not decay.
template <int Count, class Real, class Body>
RS_INLINE void integrate(Real* results, const Body& body, int coarsest = 2, int finest = 7) {
    using Scalar = ScalarOf<Real>;
    constexpr bool is_double = sizeof(Scalar) == sizeof(double);
    // How far u runs towards each end: until s is 1e-48, or 1 but for its last place.
    constexpr Scalar reach_low = is_double ? 4.25 : 3.25;
    constexpr Scalar reach_high = is_double ? 3.125 : 2.25;
    // All against the integral of the absolute value. The error is about the square of the last change.
    constexpr Scalar settled = Scalar(is_double ? 1e-7 : 3e-4);
    constexpr Scalar usable = Scalar(1e-2);
    // Rounding and overflow make integrands undefined this near an end, or once they are this small.
    constexpr Scalar negligible = Scalar(is_double ? 1e-9 : 1e-4);
    // Terms that cancel leave rounding errors, which never settle. They show by vanishing again and again.
    constexpr Scalar zeros_of_noise = 8;
    constexpr Scalar half_pi = Scalar(1.5707963267948966);

    Real sum[Count], size[Count], last[Count], outermost[Count], zeros[Count], values[Count];
    for (int k = 0; k < Count; ++k) results[k] = sum[k] = size[k] = outermost[k] = zeros[k] = Real(0);
    MaskOf<Real> done = false;
    RS_ROLLED
    for (int level = coarsest; level <= finest && any(!done); ++level) {
        const Scalar step = Scalar(1) / Scalar(1 << level);
        const bool is_first = level == coarsest;
        RS_ROLLED
        for (int side = 0; side < 2; ++side) {
            for (int k = 0; k < Count; ++k) last[k] = Real(Limits<Scalar>::largest);
            RS_ROLLED
            for (Scalar u = is_first && side == 0 ? 0 : step; u <= (side == 0 ? reach_low : reach_high);
                 u += is_first ? step : 2 * step) {
                const Scalar growth = library::exp(u);
                const Scalar gap = 1 / (1 + library::exp(half_pi * (growth - 1 / growth)));
                const Real weight(half_pi * (growth + 1 / growth) * gap * (1 - gap));
                body(Real(side == 0 ? gap : 1 - gap), values);
                for (int k = 0; k < Count; ++k) {
                    const Real term = weight * values[k];
                    const MaskOf<Real> spared =
                        MaskOf<Real>(gap < negligible) || last[k] <= Real(negligible) * size[k];
                    const Real kept = select(is_finite(term), term, only_if(spared, Real(0)));
                    zeros[k] =
                        select(term == Real(0) && last[k] > Real(0) && MaskOf<Real>(u > step && u < 1.5),
                               zeros[k] + Real(1), zeros[k]);
                    last[k] = select(is_finite(term), magnitude(term), last[k]);
                    sum[k] = sum[k] + kept;
                    size[k] = size[k] + magnitude(kept);
                }
            }
            for (int k = 0; is_first && k < Count; ++k) outermost[k] = larger(outermost[k], last[k]);
        }
        MaskOf<Real> all_settled = !is_first;
        for (int k = 0; k < Count; ++k) {
            const Real change = magnitude(Real(step) * sum[k] - results[k]);
            const Real scale = Real(step) * size[k];
            // For 1/s the outermost term is as large as the whole sum.
            const MaskOf<Real> is_noise = zeros[k] >= Real(zeros_of_noise);
            const MaskOf<Real> fails =
                MaskOf<Real>(level == finest) && !is_noise && change > Real(usable) * scale;
            results[k] = select(done, results[k],
                                only_if(!fails && Real(2) * outermost[k] <= scale, Real(step) * sum[k]));
            all_settled = all_settled && (change <= Real(settled) * scale || !is_defined(results[k]));
        }
        done = done || all_settled;
    }
}

}  // namespace rootsweep::kernel
