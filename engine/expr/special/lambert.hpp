#pragma once

// Lambert's W, by Halley's method from the series at the branch point or at infinity (Corless, Gonnet, Hare,
// Jeffrey and Knuth, Adv. Comput. Math. 5, 1996).

#include "kernel/special.hpp"

namespace rootsweep::kernel::special {

/// 2 (e z + 1), the square of the series' variable. -1/e takes two doubles.
template <class Number>
RS_INLINE Number branch_gap(Number z) {
    return 5.43656365691809 * ((z + 0.36787944117144233) - 1.2428753672788363e-17);
}

template <class Number>
RS_INLINE Number branch_series(Number p) {
    return polynomial(p, -1.0, 1.0, -1.0 / 3, 11.0 / 72, -43.0 / 540, 769.0 / 17280, -221.0 / 8505,
                      680863.0 / 43545600);
}

template <class Number>
RS_INLINE Number polished_lambert(Number w, Number z) {
    if (size_of(w + 1) < 0.02) return w;  // The series is then the more accurate.
    RS_ROLLED
    for (int pass = 0; pass < 30; ++pass) {
        const Number half = exponential(-0.5 * w);
        const Number excess = w - z * half * half;
        const Number step = excess / (w + 1 - (w + 2) * excess / (2 * (w + 1)));
        w = w - step;
        if (size_of(step) <= larger(1e-7, 1000 * rounding) * smaller(size_of(w), 1.0)) break;
    }
    return w;
}

RS_NOINLINE double lambertw(double branch, double x) {
    const double gap = branch_gap(x);
    if (gap < 0 || (branch != 0 && x >= 0)) return not_a_number();
    if (gap < 0.8) return polished_lambert(branch_series(branch == 0 ? sqrt(gap) : -sqrt(gap)), x);
    const double first = branch == 0 ? log1p(x) : log(-x);
    return polished_lambert(branch == 0 ? first * (1 - log1p(first) / (2 + first)) : first - log(-first), x);
}

RS_NOINLINE Complex lambertw(double branch, Complex z) {
    const Complex gap = branch_gap(z);
    const bool meets_branch_point = branch == 0 || branch == (z.im < 0 ? 1 : -1);
    Complex w;
    if (meets_branch_point && size_of(gap) < 1.6) {
        w = branch_series(branch == 0 ? root(gap) : -root(gap));
    } else if (branch == 0 && z.re < 1.5 && fabs(z.im) < 1 && z.re > -1 && z.re > -2.5 * fabs(z.im) - 0.2) {
        w = z * (3 + 6 * z + z * z) / (3 + 9 * z + 5 * (z * z));
    } else {
        const Complex first = logarithm(z) + Complex(0, 2 * pi * branch);
        w = meets_branch_point && branch != 0 && z.re < 0 && gap.re > 0
                ? first + Complex(0, -pi * branch) - logarithm(Complex(0, pi * branch) - first)
                : first - logarithm(first);
    }
    return polished_lambert(w, z);
}

}  // namespace rootsweep::kernel::special

// Host only:
#include "expr/special/row.hpp"

namespace rootsweep::special {

inline Ball lambert_exact(const Ball& branch, const Ball& z) {
    Ball result(0, z.bits);
    const fmpz whole = static_cast<slong>(branch.to_double());
    acb_lambertw(result, z, &whole, 0, z.bits);
    return result;
}

inline Ball branch_point(slong bits) {
    return -exp(Ball(-1, 2 * bits + 64));
}

// clang-format off
inline const Row lambert_rows[] = {
    {.name = "lambertw", .help = "lambertw(x): the w with w*exp(w) = x; lambertw(x, -1) is the lower branch",
     .order = Order::whole_last, .lowest_order = -1, .real = code::lambertw, .complex = code::lambertw,
     .slope = [](const At& at) { return exp(-at.f) / (at.f + at.number(1)); }, .exact = lambert_exact,
     .domain = [](Query& query) {
         query.keep_above(branch_point(query.bits), true);
         if (query.n.low < 0) query.keep_below(0, false);
     },
     .range = [](const Query& query) {
         const bool is_upper = query.n.low == 0;
         Extent range = is_upper ? query.rising({-1}) : query.falling({-HUGE_VAL, -1});
         if (!query.smooth && !(query.x.low > branch_point(query.bits))) (is_upper ? range.low : range.high) = -1;
         return range;
     },
     .gap = [](Term x) { return x + apply(Op::exp, x.number(-1)); }, .on_edge = -1,
     .is_holomorphic = [](const Ball& n, const Ball& z) { return is_off_axis(z, n == 0 ? branch_point(z.bits) : 0); }},
};
// clang-format on

}  // namespace rootsweep::special
// End of host only.
