#pragma once

// What the kernel code of the special functions in expr/special shares. That code works on one number at a
// time, whatever the kernel's lanes. It need only be good enough to search with. It is written for doubles,
// and codegen/special_text.cpp makes a copy in floats, so what depends on the precision must come from
// `rounding`.

#include "kernel/complex.hpp"

namespace rootsweep::kernel::special {

using namespace library;

inline constexpr double pi = 3.141592653589793;

inline constexpr double rounding = Limits<double>::epsilon;
using Complex = ComplexOf<double>;

RS_INLINE double not_a_number() {
    return static_cast<double>(kernel::not_a_number());
}

// clang-format off
RS_INLINE double real_of(double x) { return x; }
RS_INLINE double real_of(Complex z) { return z.re; }
/// Within a factor of 1.5 of the modulus.
RS_INLINE double size_of(double x) { return library::fabs(x); }
RS_INLINE double size_of(Complex z) { return library::fabs(z.re) + library::fabs(z.im); }
RS_INLINE Complex times_i(Complex z) { return {-z.im, z.re}; }
RS_INLINE bool is_whole(double x) { return x == library::floor(x); }
RS_INLINE double exponential(double x) { return library::exp(x); }
RS_INLINE double logarithm(double x) { return library::log(x); }
RS_INLINE double root(double x) { return library::sqrt(x); }
// clang-format on

RS_NOINLINE Complex exponential(Complex z) {
    Complex turn;
    math::sincos(z.im, turn.im, turn.re);
    return library::exp(z.re) * turn;
}

RS_NOINLINE Complex logarithm(Complex z) {
    return {library::log(library::hypot(z.re, z.im)), library::atan2(z.im == 0 ? 0.0 : z.im, z.re)};
}

RS_INLINE Complex root(Complex z) {
    const double major = library::sqrt(0.5 * (library::hypot(z.re, z.im) + library::fabs(z.re)));
    const double minor = major == 0 ? 0 : z.im / (2 * major);
    return z.re >= 0 ? Complex(major, minor) : z.im < 0 ? Complex(-minor, -major) : Complex(minor, major);
}

/// e^(i pi x), exact at multiples of a half.
RS_INLINE Complex half_turns(double x) {
    const double quarters = library::floor(2 * x + 0.5);
    const Complex rest = exponential(Complex(0, pi * (x - quarters / 2)));
    const double quadrant = quarters - 4 * library::floor(quarters / 4);
    const Complex upper = quadrant == 1 || quadrant == 3 ? times_i(rest) : rest;
    return quadrant >= 2 ? -upper : upper;
}

/// The coefficients start with the constant term.
template <class Number, class... Rest>
RS_INLINE Number polynomial(Number x, double first, Rest... rest) {
    if constexpr (sizeof...(rest) == 0) {
        return Number(first);
    } else {
        return Number(first) + x * polynomial(x, rest...);
    }
}

/// The derivative of the given degree of f at n, from central differences of two spacings. `scale` is the
/// distance over which f may change by its own size.
template <class Function>
RS_INLINE auto by_order(int degree, double n, double scale, const Function& f) {
    decltype(f(n)) total = 0;
    RS_ROLLED
    for (int pass = 0; pass < 2; ++pass) {
        const double step = scale * (degree == 1 ? 0x1p-10 : 0x1p-6) * (pass + 1);
        double weight = (pass == 0 ? 4.0 : -1.0) / 3;
        for (int j = 0; j < degree; ++j) weight /= step;
        RS_ROLLED
        for (int j = 0; j <= degree; ++j) {
            total = total + weight * f(n + (0.5 * degree - j) * step);
            weight *= double(j - degree) / (j + 1);
        }
    }
    return total;
}

/// Applies f(order, z), which returns a double or a Complex, in each lane.
template <class Real, class Function>
RS_INLINE void on_lanes(const Real& n, const Real& x, const Real& y, Real& re, Real& im, const Function& f) {
    using Lane = LaneTraits<Real>;
    re = im = Real(0);
#if !RS_GPU
#pragma GCC unroll 1  // Unrolled, it doubles the compile.
#endif
    for (int lane = 0; lane < Lane::count; ++lane) {
        const double order = Lane::get(n, lane);
        const Complex z(Lane::get(x, lane), Lane::get(y, lane));
        const Complex value = is_finite(order) && is_finite(size_of(z))
                                  ? Complex(f(order, z))
                                  : Complex(not_a_number(), not_a_number());
        Lane::set(re, lane, ScalarOf<Real>(value.re));
        Lane::set(im, lane, ScalarOf<Real>(value.im));
    }
}

}  // namespace rootsweep::kernel::special
