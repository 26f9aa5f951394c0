#pragma once

#include "kernel/target.hpp"

// Intervals of doubles, rounded outward without touching the rounding mode: each bound is computed to nearest
// and then moved by more than its error can be. A fused multiply-add only removes one of the roundings that
// the move allows for, so the compiler may contract what it likes.

#if RS_GPU
#define RS_LIBM(name) ::name
#else
#define RS_LIBM(name) __builtin_##name
#endif

namespace rootsweep::interval {

inline constexpr double largest = 0x1.fffffffffffffp1023;
/// More than any result can lose to underflow.
inline constexpr double tiny = 0x1p-1022;
/// Covers one rounded operation and the rounding of the move itself, twice over.
inline constexpr double rounding = 0x1p-51;

/// A closed set of reals. An infinite end means unbounded, so `low` is never +inf unless the set is empty.
/// The operators take intervals that are not empty.
struct Interval {
    double low;
    double high;
};

RS_INLINE double infinity() {
#if RS_GPU
    return __longlong_as_double(0x7ff0000000000000LL);
#else
    return __builtin_inf();
#endif
}

// Both return `a` when either is NaN.
RS_INLINE double lesser(double a, double b) {
    return b < a ? b : a;
}
RS_INLINE double greater(double a, double b) {
    return b > a ? b : a;
}
RS_INLINE double absolute(double x) {
    return RS_LIBM(fabs)(x);
}

/// A result that overflowed stands for a finite number, so its bound on the inner side is finite.
RS_INLINE double below(double x, double error = rounding) {
    const double finite = lesser(x, largest);
    return finite - absolute(finite) * error;
}

RS_INLINE double above(double x, double error = rounding) {
    const double finite = greater(x, -largest);
    return finite + absolute(finite) * error;
}

/// For results that may have underflowed. A sum never does.
RS_INLINE Interval outward(double low, double high, double error = rounding) {
    return {below(low, error) - tiny, above(high, error) + tiny};
}

RS_INLINE Interval point(double x) {
    return {x, x};
}
RS_INLINE Interval whole() {
    return {-infinity(), infinity()};
}
RS_INLINE Interval nothing() {
    return {infinity(), -infinity()};
}
RS_INLINE Interval at_least(double x) {
    return {x, infinity()};
}
RS_INLINE Interval at_most(double x) {
    return {-infinity(), x};
}
RS_INLINE Interval pi() {
    return {0x1.921fb54442d18p1, 0x1.921fb54442d19p1};
}

RS_INLINE bool is_empty(Interval x) {
    return x.low > x.high;
}
RS_INLINE bool is_bounded(Interval x) {
    return x.low >= -largest && x.high <= largest;
}
RS_INLINE bool contains(Interval x, double value) {
    return x.low <= value && value <= x.high;
}
RS_INLINE bool contains(Interval x, Interval part) {
    return x.low <= part.low && part.high <= x.high;
}
RS_INLINE bool holds_integer(Interval x) {
    return RS_LIBM(floor)(x.high) >= x.low;
}

RS_INLINE double magnitude(Interval x) {
    return greater(-x.low, x.high);
}
/// Rounded to nearest: for heuristics only.
RS_INLINE double width(Interval x) {
    return x.high - x.low;
}
/// A point of a bounded interval, near its middle.
RS_INLINE double middle(Interval x) {
    return lesser(greater(0.5 * x.low + 0.5 * x.high, x.low), x.high);
}
/// No point of `x` is further than this from `centre`.
RS_INLINE double reach(Interval x, double centre) {
    return above(greater(x.high - centre, centre - x.low));
}

RS_INLINE Interval intersect(Interval a, Interval b) {
    return {greater(a.low, b.low), lesser(a.high, b.high)};
}

/// Either may be empty.
RS_INLINE Interval hull(Interval a, Interval b) {
    if (is_empty(a)) return b;
    if (is_empty(b)) return a;
    return {lesser(a.low, b.low), greater(a.high, b.high)};
}

RS_INLINE Interval non_negative(Interval x) {
    return {greater(x.low, 0), x.high};
}
RS_INLINE Interval absolute(Interval x) {
    return {greater(greater(x.low, -x.high), 0), magnitude(x)};
}

RS_INLINE Interval operator-(Interval x) {
    return {-x.high, -x.low};
}
RS_INLINE Interval operator+(Interval a, Interval b) {
    return {below(a.low + b.low), above(a.high + b.high)};
}
RS_INLINE Interval operator-(Interval a, Interval b) {
    return a + -b;
}

/// An infinite end is no member of its interval, so zero times it is zero.
RS_INLINE double end_product(double a, double b) {
    return a == 0 || b == 0 ? 0 : a * b;
}

RS_INLINE Interval operator*(Interval a, Interval b) {
    const double p = end_product(a.low, b.low);
    const double q = end_product(a.low, b.high);
    const double r = end_product(a.high, b.low);
    const double s = end_product(a.high, b.high);
    Interval product = outward(lesser(lesser(p, q), lesser(r, s)), greater(greater(p, q), greater(r, s)));
    // A known sign survives rounding, which keeps poles and the edges of domains on one side.
    if ((a.low >= 0 && b.low >= 0) || (a.high <= 0 && b.high <= 0)) product.low = greater(product.low, 0);
    if ((a.low >= 0 && b.high <= 0) || (a.high <= 0 && b.low >= 0)) product.high = lesser(product.high, 0);
    return product;
}

/// A quicker product, for a bounded `weight` that does not hold zero.
RS_INLINE Interval scale(Interval x, Interval weight) {
    const double low = weight.low > 0 ? x.low : x.high;
    const double high = weight.low > 0 ? x.high : x.low;
    return {below(lesser(low * weight.low, low * weight.high)) - lesser(absolute(low) * 0x1p60, tiny),
            above(greater(high * weight.low, high * weight.high)) + lesser(absolute(high) * 0x1p60, tiny)};
}

/// Of the points of `x` other than zero.
RS_INLINE Interval reciprocal(Interval x) {
    if (x.low < 0 && x.high > 0) return whole();
    if (x.low == 0 && x.high == 0) return nothing();
    const Interval size = absolute(x);
    const Interval result = non_negative(outward(1 / size.high, size.low == 0 ? infinity() : 1 / size.low));
    return x.high > 0 ? result : -result;
}

RS_INLINE Interval square(Interval x) {
    const Interval size = absolute(x);
    return non_negative(outward(size.low * size.low, size.high * size.high));
}

RS_INLINE Interval square_root(Interval x) {
    return {below(RS_LIBM(sqrt)(greater(x.low, 0))), above(RS_LIBM(sqrt)(x.high))};
}

/// Its relative error is below `exponent` roundings.
RS_INLINE double by_squaring(double base, int exponent) {
    double result = 1;
    for (; exponent > 0; exponent /= 2) {
        if (exponent % 2 == 1) result *= base;
        base *= base;
    }
    return result;
}

RS_NOINLINE Interval power(Interval x, int exponent) {
    if (exponent == 0) return point(1);
    const int count = exponent < 0 ? -exponent : exponent;
    if (count % 2 == 0) x = absolute(x);
    Interval result = x;
    if (count > 1) {
        result = outward(by_squaring(x.low, count), by_squaring(x.high, count), count * rounding);
        if (x.low >= 0) result.low = greater(result.low, 0);
        if (x.high <= 0) result.high = lesser(result.high, 0);
    }
    return exponent < 0 ? reciprocal(result) : result;
}

}  // namespace rootsweep::interval
