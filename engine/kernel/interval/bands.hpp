#pragma once

#include "kernel/interval/functions.hpp"

// Each operation between two parallel planes. Their distance shrinks with the square of the box's size.

namespace rootsweep::interval {

/// The value lies in `slope_a * a + slope_b * b + rest`.
struct Band {
    double slope_a;
    double slope_b;
    Interval rest;
};

RS_INLINE Band flat(Interval value) {
    return {0, 0, value};
}

/// A product that is not inlined, for the rarer formulas.
RS_NOINLINE Interval times(Interval a, Interval b) {
    return a * b;
}

/// a b = (a - p)(b - q) + q a + p b - p q, about the middles p and q.
RS_INLINE Band product_band(Interval a, Interval b) {
    const double p = middle(a);
    const double q = middle(b);
    const double spread = above(reach(a, p) * reach(b, q));
    return {q, p, outward(-p * q, -p * q) + outward(-spread, spread)};
}

/// a^2 = (a - p)^2 + 2 p a - p^2
RS_INLINE Band square_band(Interval a) {
    const double p = middle(a);
    const double radius = reach(a, p);
    return {2 * p, 0, outward(-p * p, -p * p) + outward(0, radius * radius)};
}

/// The second derivative over `x`, where the function is continuous and has its values in `f`.
RS_INLINE Interval curvature(Code code, Interval x, int exponent, Interval f) {
    const Interval one = point(1);
    switch (code) {
        case Code::integer_power:
            return times(times(point(exponent), point(exponent - 1)), power(x, exponent - 2));
        case Code::exp:
        case Code::sinh:
        case Code::cosh:
            return f;
        case Code::expm1:
            return f + one;
        case Code::sin:
        case Code::cos:
            return -f;
        case Code::log:
            return -power(x, -2);
        case Code::log2:
            return times({-1.4427, -1.4426}, power(x, -2));
        case Code::log10:
            return times({-0.4343, -0.4342}, power(x, -2));
        case Code::log1p:
            return -power(x + one, -2);
        case Code::sqrt:
            return times(point(-0.25), power(f, -3));
        case Code::cbrt:
            return times({-0.2223, -0.2222}, power(f, -5));
        case Code::tan:
            return times(f + f, one + power(f, 2));
        case Code::tanh:
            return times(f + f, power(f, 2) - one);
        case Code::atan:
            return times(-(x + x), power(one + power(x, 2), -2));
        case Code::atanh:
            return times(x + x, power(one - power(x, 2), -2));
        case Code::asin:
        case Code::acos:
            return times(code == Code::asin ? x : -x, power(square_root(one - power(x, 2)), -3));
        case Code::asinh:
            return times(-x, power(square_root(one + power(x, 2)), -3));
        case Code::acosh:
            return times(-x, power(square_root(power(x, 2) - one), -3));
        case Code::erf:
        case Code::erfc:  // 4/sqrt(pi) = 2.25675...
            return times(times({2.2567, 2.2568}, code == Code::erf ? -x : x),
                         between_ends(Code::exp, -power(x, 2)));
        default:
            return whole();
    }
}

RS_INLINE Interval value_at(Code code, double x, int exponent) {
    return code == Code::integer_power ? power(point(x), exponent) : at_point(code, x);
}

RS_INLINE Interval off_the_line(Interval value, double slope, double x) {
    return value - outward(slope * x, slope * x);
}

/// How far a function strays from a chord of this length: -f'' length^2 / 8 at most.
RS_INLINE Interval sag(Interval bend, double length) {
    const double factor = above(length * length / 8) + tiny;
    return outward(-end_product(greater(bend.high, 0), factor), end_product(greater(-bend.low, 0), factor));
}

/// Parallel to the chord. The chords of the two halves bound it better where the curvature varies.
RS_INLINE Band chord_band(Code code, Interval x, int exponent, Interval image, Interval value) {
    // An equation such as sin(x - y) = 0 pins its argument. Any slope but zero then passes that on.
    if (width(x) <= 0x1p-46 * magnitude(x)) return {1, 0, value - x};
    const Interval first = value_at(code, x.low, exponent);
    const Interval last = value_at(code, x.high, exponent);
    const double slope = (middle(last) - middle(first)) / width(x);
    if (!(absolute(slope) <= largest)) return flat(value);
    const Interval bend = curvature(code, x, exponent, image);

    const double centre = middle(x);
    const Interval ends = hull(off_the_line(first, slope, x.low), off_the_line(last, slope, x.high));
    const Interval halves = hull(ends, off_the_line(value_at(code, centre, exponent), slope, centre));
    const Interval rest = intersect(ends + sag(bend, above(width(x))), halves + sag(bend, reach(x, centre)));
    return {slope, 0, rest};
}

/// The mean value theorem about the middle of the box, for pow, hypot and atan2.
RS_INLINE Band tangent_band(Code code, Interval a, Interval b, Interval image, Interval value) {
    if (code == Code::pow ? !(a.low > 0) : contains(a, 0.0) && contains(b, 0.0)) return flat(value);
    Interval by_a;
    Interval by_b;
    if (code == Code::pow) {
        by_a = times(b, positive_power(a, b - point(1)));
        by_b = times(image, between_ends(Code::log, a));
    } else {
        const Interval inverse = power(distance(a, b), code == Code::hypot ? -1 : -2);
        by_a = times(code == Code::hypot ? a : b, inverse);
        by_b = times(code == Code::hypot ? b : -a, inverse);
    }
    if (!is_bounded(by_a) || !is_bounded(by_b)) return flat(value);
    const double p = middle(a);
    const double q = middle(b);
    Band band{middle(by_a), middle(by_b), enclose(code, point(p), point(q), 0).range};
    band.rest = off_the_line(band.rest, band.slope_a, p) + times(by_a - point(band.slope_a), a - point(p));
    band.rest = off_the_line(band.rest, band.slope_b, q) + times(by_b - point(band.slope_b), b - point(q));
    return band;
}

/// Holds at the points of `a` and `b` where the operation's value lies in `value`. `image` holds all its
/// values over them, and is unbounded unless it is continuous there.
RS_NOINLINE Band band_of(Code code, Interval a, Interval b, int exponent, Interval image, Interval value) {
    const Band first{1, 0, point(0)};
    const Band second{0, 1, point(0)};
    switch (code) {
        case Code::where_defined:
            return first;
        case Code::abs:
            return a.low >= 0 ? first : (a.high <= 0 ? Band{-1, 0, point(0)} : flat(value));
        case Code::min:
            return a.high <= b.low ? first : (b.high <= a.low ? second : flat(value));
        case Code::max:
            return a.low >= b.high ? first : (b.low >= a.high ? second : flat(value));
        case Code::sign:
        case Code::less:
        case Code::less_equal:
        case Code::equal:
            return flat(value);
        default:
            break;
    }
    if (!is_bounded(image) || !is_bounded(a) || !is_bounded(b)) return flat(value);
    if (code == Code::multiply) return product_band(a, b);
    const bool binary = code == Code::pow || code == Code::hypot || code == Code::atan2;
    const Band band =
        binary ? tangent_band(code, a, b, image, value) : chord_band(code, a, exponent, image, value);
    return width(band.rest) < width(image) ? band : flat(value);
}

}  // namespace rootsweep::interval
