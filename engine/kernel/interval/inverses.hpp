#pragma once

#include "kernel/interval/functions.hpp"

// What a known range of an operation's value says about its arguments.

namespace rootsweep::interval {

struct Operands {
    Interval a;
    Interval b;

    RS_INLINE Operands operator-() const { return {-a, -b}; }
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
RS_NOINLINE Interval periodic_argument(Code code, Interval x, Interval value) {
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

/// For an operation whose values are integers.
RS_INLINE Operands if_whole(Interval value, Operands operands) {
    return {holds_integer(value) ? operands.a : nothing(), operands.b};
}

RS_INLINE Operands of_floor(Interval a, Interval value) {
    return if_whole(value,
                    {intersect(a, {RS_LIBM(ceil)(value.low), above(RS_LIBM(floor)(value.high) + 1)}), a});
}

/// Of a < b and a <= b.
RS_INLINE Operands of_order(Interval a, Interval b, Interval value) {
    if (value.low > 0) return if_whole(value, {intersect(a, at_most(b.high)), intersect(b, at_least(a.low))});
    if (value.high >= 1) return {a, b};
    return if_whole(value, {intersect(a, at_least(b.low)), intersect(b, at_most(a.high))});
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

/// A point lies at its distance times the sine and cosine of its angle. This is what clears the cut.
RS_NOINLINE Operands of_angle(Interval y, Interval x, Interval value) {
    const Interval radius = distance(y, x);
    return {intersect(y, radius * enclose(Code::sin, value, value, 0).range),
            intersect(x, radius * enclose(Code::cos, value, value, 0).range)};
}

/// Keeps every pair of arguments at which the operation is defined and has a value in `f`, which must be
/// part of what `enclose` gave. Where there is no such pair, one of the two may come back empty.
RS_NOINLINE Operands narrow(Code code, Interval a, Interval b, int n, Interval f) {
    const Operands unchanged{a, b};
#define RS_OPERATOR(name, arity, help, kink, value, slope, range, operands, ...) \
    case Code::name:                                                             \
        return operands;
#define RS_FUNCTION(name, help, source, traits, slope, complex, bend, argument, ...) \
    case Code::name:                                                                 \
        return {argument, b};
    switch (code) {
        RS_OPERATORS(RS_OPERATOR)  // NOLINT(bugprone-branch-clone): rows may agree
        RS_FUNCTIONS(RS_FUNCTION)  // NOLINT(bugprone-branch-clone): rows may agree
    RS_NO_OPERATION:
        break;
    }
#undef RS_OPERATOR
#undef RS_FUNCTION
    return unchanged;
}

}  // namespace rootsweep::interval
