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

RS_INLINE Band line(double slope_a, double slope_b) {
    return {slope_a, slope_b, point(0)};
}

/// An operation over a box, as `band_of` gets it.
struct Patch {
    Code code;
    Interval a, b;
    int exponent;
    Interval image, value;

    RS_INLINE bool is_bounded() const { return interval::is_bounded(hull(image, hull(a, b))); }
    RS_INLINE Band if_thin(Band band) const { return width(band.rest) < width(image) ? band : flat(value); }
};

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
RS_INLINE Band square_band(Interval a, double p) {
    const double radius = reach(a, p);
    return {2 * p, 0, outward(-p * p, -p * p) + outward(0, radius * radius)};
}

/// The second derivative of erf. 4/sqrt(pi) = 2.25675...
RS_INLINE Interval bell_slope(Interval x) {
    return times(times({2.2567, 2.2568}, -x), between_ends(Code::exp, -power(x, 2)));
}

/// The second derivative over `x`, where the function is continuous and has its values in `f`.
RS_INLINE Interval curvature(Code code, Interval x, int n, Interval f) {
    if (code == Code::integer_power) return times(times(point(n), point(n - 1)), power(x, n - 2));
    const Interval one = point(1);
#define RS_ROW(name, help, source, traits, slope, complex, bend, ...) \
    case Code::name:                                                  \
        return bend;
    switch (code) {
        RS_FUNCTIONS(RS_ROW)  // NOLINT(bugprone-branch-clone): rows may agree
        RS_OPERATORS(RS_CASE) RS_NO_OPERATION : break;
    }
#undef RS_ROW
    return whole();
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
RS_NOINLINE Band chord_band(const Patch& at) {
    const auto& [code, x, unused, exponent, image, value] = at;
    if (!at.is_bounded()) return flat(value);
    // An equation such as sin(x - y) = 0 pins its argument. Any slope but zero then passes that on.
    if (width(x) <= 0x1p-46 * magnitude(x)) return at.if_thin({1, 0, value - x});
    const Interval first = value_at(code, x.low, exponent);
    const Interval last = value_at(code, x.high, exponent);
    const double slope = (middle(last) - middle(first)) / width(x);
    if (!(absolute(slope) <= largest)) return flat(value);
    const Interval bend = curvature(code, x, exponent, image);

    const double centre = middle(x);
    const Interval ends = hull(off_the_line(first, slope, x.low), off_the_line(last, slope, x.high));
    const Interval halves = hull(ends, off_the_line(value_at(code, centre, exponent), slope, centre));
    const Interval rest = intersect(ends + sag(bend, above(width(x))), halves + sag(bend, reach(x, centre)));
    return at.if_thin({slope, 0, rest});
}

/// The mean value theorem about the middle of the box, given the derivatives over it.
RS_NOINLINE Band tangent_band(const Patch& at, Interval by_a, Interval by_b) {
    const auto& [code, a, b, unused, image, value] = at;
    if (!is_bounded(by_a) || !is_bounded(by_b)) return flat(value);
    const double p = middle(a);
    const double q = middle(b);
    Band band{middle(by_a), middle(by_b), enclose(code, point(p), point(q), 0).range};
    band.rest = off_the_line(band.rest, band.slope_a, p) + times(by_a - point(band.slope_a), a - point(p));
    band.rest = off_the_line(band.rest, band.slope_b, q) + times(by_b - point(band.slope_b), b - point(q));
    return at.if_thin(band);
}

RS_INLINE Band power_band(const Patch& at) {
    if (!at.is_bounded() || !(at.a.low > 0)) return flat(at.value);
    return tangent_band(at, times(at.b, positive_power(at.a, at.b - point(1))),
                        times(at.image, between_ends(Code::log, at.a)));
}

/// For derivatives of the form (u, v) hypot(a, b)^exponent.
RS_NOINLINE Band radial_band(const Patch& at, Interval u, Interval v, int exponent) {
    if (!at.is_bounded() || (contains(at.a, 0.0) && contains(at.b, 0.0))) return flat(at.value);
    const Interval inverse = power(distance(at.a, at.b), exponent);
    return tangent_band(at, times(u, inverse), times(v, inverse));
}

/// Holds at the points of `a` and `b` where the operation's value lies in `f`. `image` holds all its
/// values over them, and is unbounded unless it is continuous there.
RS_NOINLINE Band band_of(Code code, Interval a, Interval b, int exponent, Interval image, Interval f) {
    const Patch at{code, a, b, exponent, image, f};
#define RS_ROW(name, arity, help, kink, value, slope, range, operands, band, ...) \
    case Code::name:                                                              \
        return band;
    switch (code) {
        RS_OPERATORS(RS_ROW)  // NOLINT(bugprone-branch-clone): rows may agree
        RS_FUNCTIONS(RS_CASE) return chord_band(at);
    RS_NO_OPERATION:
        break;
    }
#undef RS_ROW
    return flat(f);
}

}  // namespace rootsweep::interval
