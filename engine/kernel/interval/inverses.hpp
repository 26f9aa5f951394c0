#pragma once

#include "kernel/interval/functions.hpp"

// What a known range of an operation's value says about its arguments.

namespace rootsweep::interval {

struct Operands {
    Interval a;
    Interval b;
};

/// The part of `x` whose absolute value lies in `size`.
RS_INLINE Interval with_size(Interval x, Interval size) {
    return hull(intersect(x, size), intersect(x, -size));
}

/// The part of `x` that some point of `other` multiplies into `product`.
RS_NOINLINE Interval factor(Interval x, Interval other, Interval product) {
    if (!contains(other, 0.0)) return intersect(x, product * reciprocal(other));
    if (contains(product, 0.0)) return x;
    return hull(other.high > 0 ? intersect(x, product * reciprocal({0, other.high})) : nothing(),
                other.low < 0 ? intersect(x, product * reciprocal({other.low, 0})) : nothing());
}

RS_INLINE double signed_root(double x, int degree) {
    return sign_of(x) * library_pow(x, 1.0 / degree);
}

/// The part of `x` whose power lies in `value`.
RS_NOINLINE Interval base_of(Interval x, int exponent, Interval value) {
    if (exponent == 0) return x;
    if (exponent < 0) value = reciprocal(value);
    const int degree = exponent < 0 ? -exponent : exponent;
    if (degree % 2 == 0) value = non_negative(value);
    if (is_empty(value) || degree == 1) return intersect(x, value);
    if (degree == 2) return with_size(x, square_root(value));
    // The rounding of 1/degree is magnified by the logarithm of the value, which is below 745.
    constexpr double error = 0x1p-43;
    const Interval root{below(signed_root(value.low, degree), error),
                        above(signed_root(value.high, degree), error)};
    return degree % 2 == 0 ? with_size(x, root) : intersect(x, root);
}

/// The arguments on one monotonic stretch of sin, cos or tan that have the given principal angles.
RS_INLINE Interval on_stretch(Code code, double stretch, Interval angles) {
    const bool mirrored = code != Code::tan && static_cast<long long>(stretch) % 2 != 0;
    return scale(point(stretch - (code == Code::cos ? 0.5 : 0)), pi()) + (mirrored ? -angles : angles);
}

/// Moves each end of `x` in to the nearest argument whose sin, cos or tan lies in `value`.
RS_INLINE Interval periodic_argument(Code code, Interval x, Interval value) {
    // Stretch k is where `phase` lies in [k, k + 1]. cos is sin a quarter turn on.
    const Interval phase = half_turns(x, code == Code::cos ? -1 : -0.5);
    if (!(magnitude(phase) < 0x1p40)) return x;
    const Interval angles = code == Code::tan ? keeping_sign(Code::atan, value)
                                              : keeping_sign(Code::asin, intersect(value, {-1, 1}));
    const double first = RS_LIBM(floor)(phase.low);
    const double last = RS_LIBM(floor)(phase.high);
    Interval lowest = on_stretch(code, first, angles);
    if (lowest.high < x.low) lowest = on_stretch(code, first + 1, angles);
    Interval highest = on_stretch(code, last, angles);
    if (highest.low > x.high) highest = on_stretch(code, last - 1, angles);
    return intersect(x, {lowest.low, highest.high});
}

RS_INLINE Interval through(Code inverse, Interval x, Interval value) {
    return intersect(x, enclose(inverse, value, value, 0).range);
}

RS_INLINE Operands ordered(Interval smaller, Interval larger) {
    return {intersect(smaller, at_most(larger.high)), intersect(larger, at_least(smaller.low))};
}

RS_INLINE Operands of_minimum(Interval a, Interval b, Interval value) {
    return {intersect(a, b.low > value.high ? value : at_least(value.low)),
            intersect(b, a.low > value.high ? value : at_least(value.low))};
}

RS_INLINE Interval real_base_of(Interval base, Interval exponent, Interval value) {
    if (base.low < 0 && holds_integer(exponent)) return base;
    if (contains(exponent, 0.0)) return non_negative(base);
    if (value.high < 0) return nothing();
    return intersect(base, positive_power(non_negative(value), reciprocal(exponent)));
}

/// Keeps every pair of arguments at which the operation is defined and has a value in `value`, which must be
/// part of what `enclose` gave. Where there is no such pair, one of the two may come back empty.
RS_NOINLINE Operands narrow(Code code, Interval a, Interval b, int exponent, Interval value) {
    const bool is_stepwise =
        code == Code::sign || code == Code::less || code == Code::less_equal || code == Code::equal;
    if (is_stepwise && !holds_integer(value)) return {nothing(), b};
    switch (code) {
        case Code::multiply:
            return {factor(a, b, value), factor(b, a, value)};
        case Code::integer_power:
            return {base_of(a, exponent, value), b};
        case Code::pow:
            return {real_base_of(a, b, value), b};
        case Code::exp:
            return {through(Code::log, a, value), b};
        case Code::log:
            return {through(Code::exp, a, value), b};
        case Code::log2:
        case Code::log10:
            return {intersect(a, positive_power(point(code == Code::log2 ? 2 : 10), value)), b};
        case Code::expm1:
            return {through(Code::log1p, a, value), b};
        case Code::log1p:
            return {through(Code::expm1, a, value), b};
        case Code::sqrt:
            return {intersect(a, power(value, 2)), b};
        case Code::cbrt:
            return {intersect(a, power(value, 3)), b};
        case Code::hypot:
            return {intersect(a, {-value.high, value.high}), intersect(b, {-value.high, value.high})};
        case Code::abs:
            return {with_size(a, value), b};
        case Code::sign:
            return {intersect(a, {value.low > -1 ? 0 : a.low, value.high < 1 ? 0 : a.high}), b};
        case Code::min:
            return of_minimum(a, b, value);
        case Code::max: {
            const Operands negated = of_minimum(-a, -b, -value);
            return {-negated.a, -negated.b};
        }
        case Code::sin:
        case Code::cos:
        case Code::tan:
            return {periodic_argument(code, a, value), b};
        case Code::asin:
            return {through(Code::sin, a, value), b};
        case Code::acos:
            return {through(Code::cos, a, value), b};
        case Code::atan:
            return {through(Code::tan, a, value), b};
        case Code::sinh:
            return {through(Code::asinh, a, value), b};
        case Code::cosh:
            return {with_size(a, enclose(Code::acosh, value, value, 0).range), b};
        case Code::tanh:
            return {through(Code::atanh, a, value), b};
        case Code::asinh:
            return {through(Code::sinh, a, value), b};
        case Code::acosh:
            return {through(Code::cosh, a, value), b};
        case Code::atanh:
            return {through(Code::tanh, a, value), b};
        case Code::less:
        case Code::less_equal: {
            if (value.low > 0) return ordered(a, b);
            if (value.high >= 1) return {a, b};
            const Operands swapped = ordered(b, a);
            return {swapped.b, swapped.a};
        }
        case Code::equal:
            return value.low > 0 ? Operands{intersect(a, b), intersect(b, a)} : Operands{a, b};
        case Code::where_defined:
            return {intersect(a, value), b};
        default:
            return {a, b};
    }
}

}  // namespace rootsweep::interval
