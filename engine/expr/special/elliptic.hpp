#pragma once

// Complete elliptic integrals of the parameter m, by the arithmetic-geometric mean (DLMF 19.8).

#include "kernel/special.hpp"

namespace rootsweep::kernel::special {

/// K + iE, for m < 1.
RS_NOINLINE Complex elliptic_pair(double m) {
    double a = 1;
    double b = sqrt(1 - m);
    double weight = 1;
    double ratio = 1 - m / 2;
    RS_ROLLED
    for (; fabs(a - b) > 4.5 * rounding * a; weight *= 2) {
        const double half_gap = (a - b) / 2;
        ratio -= weight * half_gap * half_gap;
        b = sqrt(a * b);
        a -= half_gap;
    }
    return pi / (a + b) * Complex(1, ratio);
}

RS_INLINE double ellipe(double /*n*/, double m) {
    return m < 1 ? elliptic_pair(m).im : m == 1 ? 1 : not_a_number();
}

/// Derivatives come from the hypergeometric equation, or from its series near 0, where that cancels.
RS_NOINLINE double ellipk(double derivative, double m) {
    if (!(m < 1)) return not_a_number();
    if (derivative > 0 && fabs(m) < 0.5) {
        double term = pi / 2;
        for (double k = 1; k <= derivative; ++k) term *= (k - 0.5) * (k - 0.5) / k;
        double sum = term;
        RS_ROLLED
        for (double k = 1; fabs(term) > rounding / 20 * fabs(sum); ++k) {
            term *= m * square(derivative + k - 0.5) / ((derivative + k) * k);
            sum += term;
        }
        return sum;
    }
    const Complex pair = elliptic_pair(m);
    double here = pair.re;
    double next = (pair.im - (1 - m) * pair.re) / (2 * m * (1 - m));
    RS_ROLLED
    for (double k = 1; k <= derivative; ++k) {
        const double after = (square(k - 0.5) * here - k * (1 - 2 * m) * next) / (m * (1 - m));
        here = next;
        next = after;
    }
    return here;
}

}  // namespace rootsweep::kernel::special

// Host only:
#include "expr/special/row.hpp"

namespace rootsweep::special {

/// The derivative of order n of K is (pi/2) (1/2)_n^2 / n! 2F1(n + 1/2, n + 1/2; n + 1; m).
inline Ball ellipk_exact(const Ball& n, const Ball& m) {
    if (n == 0) return Ball::of(acb_elliptic_k, m);
    Ball result(0, m.bits);
    acb_hypgeom_2f1(result, n + 0.5, n + 0.5, n + 1, m, ACB_HYPGEOM_2F1_REGULARIZED, m.bits);
    const Ball factor = Ball::of(acb_gamma, n.with_bits(m.bits) + 0.5);
    return result * factor * factor / 2;
}

inline Term at_one(Term m) {
    return m - 1;
}

// clang-format off
inline const Row elliptic_rows[] = {
    {.name = "ellipk", .help = "ellipk(x): complete elliptic integral K, of the parameter k^2", .order = Order::whole_last,
     .highest_order = 20, .real = code::ellipk, .slope = [](const At& at) { return at.shifted(1); }, .exact = ellipk_exact,
     .domain = [](Query& query) { query.keep_below(1, false); },
     .range = [](const Query& query) { return query.rising({0}); }, .gap = at_one},
    {.name = "ellipe", .help = "ellipe(x): complete elliptic integral E, of the parameter k^2", .real = code::ellipe,
     .slope = [](const At& at) { return (1 - at.x.re) * at.other("ellipk", at.number(1)) - 0.5 * at.other("ellipk", at.n); },
     .exact = [](const Ball&, const Ball& m) { return Ball::of(acb_elliptic_e, m); },
     .domain = [](Query& query) { query.keep_below(1, true); },
     .range = [](const Query& query) { return query.falling({1}); }, .gap = at_one, .on_edge = 1},
};
// clang-format on

}  // namespace rootsweep::special
// End of host only.
