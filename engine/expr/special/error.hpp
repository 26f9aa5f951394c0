#pragma once

// The error function's relatives, and its complex form.

#include "kernel/special.hpp"

namespace rootsweep::kernel::special {

inline constexpr double two_over_root_pi = 1.1283791670955126;

/// Weideman's rational series with 40 terms (SIAM J. Numer. Anal. 31, 1994), for the right half plane.
template <class Number>
RS_NOINLINE Number erfcx(double /*n*/, Number z) {
    constexpr double centre = 5.3182958969449885;
    const Number right = real_of(z) < 0 ? -z : z;
    const Number inverse = 1 / (centre + right);
    const Number series = polynomial(
        (centre - right) * inverse, 2.8996245093897053, 2.6160541527618602, 2.2015137948783119,
        1.7253830848179776, 1.2563815675765131, 0.84721745765938172, 0.5266528988277086, 0.29989437996150059,
        0.15504263802479493, 0.071823617790743352, 0.02920291647124186, 0.010048186242783421,
        0.0027054056330737897, 0.00043980701598696637, -3.9393631454895771e-05, -5.5913092642483174e-05,
        -1.8007447144750946e-05, -1.0660138984947105e-06, 1.4835661132200783e-06, 5.9121369518994901e-07,
        1.4198642399935523e-08, -6.3517734850442918e-08, -1.8315616783040445e-08, 3.249746518043703e-09,
        3.0177805400090699e-09, 2.1086006347066422e-10, -3.5632339865976538e-10, -9.0551244509282806e-11,
        3.4727267093045532e-11, 1.7714495214011179e-11, -2.7276023158200521e-12, -2.9076883421828657e-12,
        1.203145821938811e-13, 4.5329666782606722e-13, 1.3725620586715298e-14, -7.0740862602868563e-14,
        -5.4093102828821083e-15, 1.1357687198999245e-14, 1.1280735623643963e-15, -1.8996949473949275e-15);
    const Number value = inverse * (2 * (series * inverse) + two_over_root_pi / 2);
    return real_of(z) < 0 ? 2 * exponential(z * z) - value : value;
}

RS_INLINE Complex erfc(double /*n*/, Complex z) {
    const Complex tail = exponential(-(z * z)) * erfcx(0, z.re < 0 ? -z : z);
    return z.re < 0 ? 2 - tail : tail;
}

RS_NOINLINE Complex erf(double /*n*/, Complex z) {
    if (size_of(z) > 1) return 1 - erfc(0, z);
    Complex power = z;
    Complex sum = z;
    RS_ROLLED
    for (double k = 1; k < 19; ++k) {
        power = (-1 / k) * (power * (z * z));
        sum = sum + (1 / (2 * k + 1)) * power;
    }
    return two_over_root_pi * sum;
}

/// The x >= 0 with erf(x) = y and erfc(x) = rest, of which the smaller is exact. Halley's method starts from
/// Abramowitz and Stegun's 26.2.22.
RS_NOINLINE double inverse_error(double y, double rest) {
    if (!(rest > 0)) return not_a_number();
    const double t = sqrt(2 * (0.6931471805599453 - log(rest)));
    double x =
        y < 0.5 ? y * (0.886 + 0.26 * y * y)
                : 0.7071067811865476 * (t - (2.30753 + 0.27061 * t) / polynomial(t, 1.0, 0.99229, 0.04481));
    RS_ROLLED
    for (int pass = 0; pass < 3; ++pass) {
        const double half = exp(x * x / 2);
        const double step =
            (y < 0.5 ? library::erf(x) - y : rest - library::erfc(x)) * half * half / two_over_root_pi;
        x -= step / (1 + x * step);
    }
    return x;
}

RS_INLINE double erfinv(double /*n*/, double y) {
    return (y < 0 ? -1 : 1) * inverse_error(fabs(y), 1 - fabs(y));
}

RS_INLINE double erfcinv(double /*n*/, double q) {
    return (q > 1 ? -1 : 1) * inverse_error(fabs(1 - q), q > 1 ? 2 - q : q);
}

}  // namespace rootsweep::kernel::special

// Host only:
#include "expr/special/row.hpp"

namespace rootsweep::special {

inline Formula erf_slope(const At& at) {
    return 2 * exp(-(at.x * at.x)) / at.root_of_pi();
}

inline Formula erfinv_slope(const At& at) {
    return 0.5 * exp(at.f * at.f) * at.root_of_pi();
}

/// Arb has these for real arguments only.
inline Ball of_real(void (*function)(arb_ptr, arb_srcptr, slong), const Ball& z) {
    if (!z.is_real()) return Ball::unknown();
    Ball result(0, z.bits);
    function(result.re(), z.re(), z.bits);
    return result;
}

// clang-format off
inline const Row error_rows[] = {
    {.name = "erf", .complex = code::erf, .slope = erf_slope,
     .exact = [](const Ball&, const Ball& z) { return Ball::of(acb_hypgeom_erf, z); }},
    {.name = "erfc", .complex = code::erfc, .slope = [](const At& at) { return -erf_slope(at); },
     .exact = [](const Ball&, const Ball& z) { return Ball::of(acb_hypgeom_erfc, z); }},
    {.name = "erfcx", .help = "erfcx(x): exp(x^2)*erfc(x)", .real = code::erfcx, .complex = code::erfcx,
     .slope = [](const At& at) { return 2 * (at.x * at.f - at.number(1) / at.root_of_pi()); },
     .exact = [](const Ball&, const Ball& z) { return exp(z * z) * Ball::of(acb_hypgeom_erfc, z); },
     .range = [](const Query& query) { return query.falling({0}); },
     .over = [](const Row& row, const Ball& n, const Ball& z) {
         const Ball value = at_middle(row, n, z);
         return solution_over(z, value, 2 * (z.middle() * value - 1 / sqrt(Ball::pi(z.bits))), 2 * z, 2);
     }},
    {.name = "erfinv", .help = "erfinv(x): inverse of erf", .real = code::erfinv, .slope = erfinv_slope,
     .exact = [](const Ball&, const Ball& z) { return of_real(arb_hypgeom_erfinv, z); },
     .domain = [](Query& query) { query.keep_above(-1, false), query.keep_below(1, false); },
     .range = [](const Query& query) { return query.rising(); }, .gap = [](Term x) { return x.power(2) - 1; }},
    {.name = "erfcinv", .help = "erfcinv(x): inverse of erfc", .real = code::erfcinv,
     .slope = [](const At& at) { return -erfinv_slope(at); },
     .exact = [](const Ball&, const Ball& z) { return of_real(arb_hypgeom_erfcinv, z); },
     .domain = [](Query& query) { query.keep_above(0, false), query.keep_below(2, false); },
     .range = [](const Query& query) { return query.falling(); }, .gap = [](Term x) { return x * (x - 2); }},
};
// clang-format on

}  // namespace rootsweep::special
// End of host only.
