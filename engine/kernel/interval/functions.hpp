#pragma once

#include "kernel/interval/arithmetic.hpp"
#include "kernel/operations.hpp"

// The range of each operation over intervals.

namespace rootsweep::interval {

/// The operations of expr/op.hpp that have arguments, and three that only a proof's steps use.
enum class Code : int { constant, sum, RS_OPERATION_NAMES select, special, multiplier };

/// What is known of an expression over a whole box, as with the decorations of IEEE 1788.
enum class Grade : int { maybe_undefined, defined, continuous };

struct Enclosure {
    Interval range;  ///< Holds the value at every point where it is defined. Empty if there is none.
    Grade grade;
};

/// The relative error allowed to pow, hypot and atan2.
inline constexpr double library_error = kernel::libm().relative;

RS_INLINE Grade weaker(Grade a, Grade b) {
    return a < b ? a : b;
}
RS_INLINE Enclosure undefined() {
    return {nothing(), Grade::maybe_undefined};
}
RS_INLINE Enclosure smooth(Interval range) {
    return {range, Grade::continuous};
}
RS_INLINE Enclosure defined_if(bool everywhere, Interval range) {
    return {range, everywhere ? Grade::continuous : Grade::maybe_undefined};
}

#define RS_CASE(name, ...) case Code::name:
#define RS_NO_OPERATION    \
    case Code::constant:   \
    case Code::sum:        \
    case Code::select:     \
    case Code::multiplier: \
    case Code::special

/// Holds the value of a function of RS_FUNCTIONS at a point of its domain.
RS_NOINLINE Interval at_point(Code code, double x) {
    using namespace kernel;
    double value = 0;
    ErrorBound error{};
#define RS_ROW(name, help, source, traits, ...)                         \
    case Code::name:                                                    \
        value = RS_LIBM(name)(x), error = Traits{RS_LIST traits}.error; \
        break;
    switch (code) {
        RS_FUNCTIONS(RS_ROW)
        RS_OPERATORS(RS_CASE) RS_NO_OPERATION : return whole();
    }
#undef RS_ROW
    return {below(value, error.relative) - error.absolute, above(value, error.relative) + error.absolute};
}

/// For one that is monotonic over `x`.
RS_NOINLINE Interval between_ends(Code code, Interval x) {
    const Interval first = at_point(code, x.low);
    const Interval last = at_point(code, x.high);
    return {lesser(first.low, last.low), greater(first.high, last.high)};
}

/// For an increasing function that passes through the origin.
RS_INLINE Interval keeping_sign(Code code, Interval x) {
    return intersect(between_ends(code, x), {x.low >= 0 ? 0 : -infinity(), x.high <= 0 ? 0 : infinity()});
}

/// x/pi - shift
RS_INLINE Interval half_turns(Interval x, double shift) {
    return scale(x, {0x1.45f306dc9c882p-2, 0x1.45f306dc9c883p-2}) - point(shift);
}

RS_INLINE Interval wave(Code code, Interval x, double first_peak) {
    // Peaks are at the even values of `phase`, and troughs at the odd ones.
    const Interval phase = half_turns(x, first_peak);
    if (!(width(phase) < 2 && magnitude(phase) < 0x1p50)) return {-1, 1};
    const double first = RS_LIBM(ceil)(phase.low);
    if (first + 1 <= phase.high) return {-1, 1};
    Interval range = between_ends(code, x);
    if (first <= phase.high) range = hull(range, point(static_cast<long long>(first) % 2 == 0 ? 1 : -1));
    return range;
}

RS_INLINE Interval interval_of(kernel::Stretch stretch) {
    return {stretch.has_low ? stretch.low : -infinity(), stretch.has_high ? stretch.high : infinity()};
}

/// A function of RS_FUNCTIONS. The library returns an infinity at an open end of its domain.
RS_INLINE Enclosure function_range(Code code, Interval x, const kernel::Traits& traits) {
    using kernel::Shape;
    const Interval domain = interval_of(traits.domain);
    const bool closed = traits.domain.closed;
    const Interval part = intersect(x, domain);
    if (closed ? is_empty(part) : x.high <= domain.low || x.low >= domain.high) return undefined();
    const bool inside = closed ? contains(domain, x)
                               : x.low > domain.low && (x.high < domain.high || !traits.domain.has_high);
    Interval range{};
    switch (traits.shape) {
        case Shape::tangent:
            if (holds_integer(half_turns(x, 0.5))) return defined_if(false, whole());
            [[fallthrough]];
        case Shape::rising:
        case Shape::falling:
        case Shape::even:
            range = between_ends(code, traits.shape == Shape::even ? absolute(part) : part);
            break;
        case Shape::through_zero:
        case Shape::steep_at_zero:
            range = keeping_sign(code, part);
            break;
        case Shape::sine:
        case Shape::cosine:
            range = wave(code, part, traits.shape == Shape::sine ? 0.5 : 0);
    }
    return defined_if(inside, intersect(range, interval_of(traits.range)));
}

RS_INLINE Interval corner_hull(double p, double q, double r, double s) {
    return outward(lesser(lesser(p, q), lesser(r, s)), greater(greater(p, q), greater(r, s)), library_error);
}

RS_NOINLINE double library_pow(double base, double exponent) {
    return RS_LIBM(pow)(absolute(base), exponent);
}

/// For a base that is not negative. It is monotonic in each argument, so its extremes are at the corners.
RS_INLINE Interval positive_power(Interval base, Interval exponent) {
    return non_negative(corner_hull(library_pow(base.low, exponent.low), library_pow(base.low, exponent.high),
                                    library_pow(base.high, exponent.low),
                                    library_pow(base.high, exponent.high)));
}

RS_INLINE Enclosure integer_power(Interval x, int exponent) {
    return defined_if(exponent >= 0 || !contains(x, 0.0), power(x, exponent));
}

RS_INLINE Enclosure real_power(Interval base, Interval exponent) {
    const bool may_be_integer = holds_integer(exponent);
    if (may_be_integer && exponent.low == exponent.high && magnitude(exponent) <= 0x1p30) {
        return integer_power(base, static_cast<int>(exponent.low));
    }
    Interval range = base.high >= 0 ? positive_power(non_negative(base), exponent) : nothing();
    if (base.low < 0 && may_be_integer) {
        const double size = positive_power(non_negative(-base), exponent).high;
        range = hull(range, {-size, size});
    }
    return defined_if(base.low > 0 || (base.low == 0 && exponent.low > 0), range);
}

RS_NOINLINE double library_atan2(double y, double x) {
    return RS_LIBM(atan2)(y == 0 ? 0.0 : y, x);  // -0 is on the upper side of the cut too.
}

RS_INLINE Enclosure angle(Interval y, Interval x) {
    const Interval turn{-pi().high, pi().high};
    if (contains(x, 0.0) && contains(y, 0.0)) return {turn, Grade::maybe_undefined};
    if (x.low < 0 && y.low < 0 && y.high >= 0) return {turn, Grade::defined};
    return smooth(corner_hull(library_atan2(y.low, x.low), library_atan2(y.low, x.high),
                              library_atan2(y.high, x.low), library_atan2(y.high, x.high)));
}

RS_INLINE Interval distance(Interval a, Interval b) {
    a = absolute(a);
    b = absolute(b);
    return non_negative(outward(RS_LIBM(hypot)(a.low, b.low), RS_LIBM(hypot)(a.high, b.high), library_error));
}

RS_INLINE Enclosure stepwise(double low, double high) {
    return {{low, high}, low == high ? Grade::continuous : Grade::defined};
}

RS_INLINE Enclosure truth(bool always, bool ever) {
    return stepwise(always ? 1 : 0, ever ? 1 : 0);
}
RS_INLINE double sign_of(double x) {
    return x > 0 ? 1 : (x < 0 ? -1 : 0);
}
RS_INLINE bool may_be_true(Interval condition) {
    return condition.low < 0 || condition.high > 0;
}
RS_INLINE bool may_be_false(Interval condition) {
    return contains(condition, 0.0);
}

/// Any operation but `select`, on arguments that are not empty. One with a single argument ignores `b`.
RS_NOINLINE Enclosure enclose(Code code, Interval a, Interval b, int n) {
    kernel::Traits found{};
#define RS_OPERATOR(name, arity, help, kink, value, slope, range, ...) \
    case Code::name:                                                   \
        return range;
#define RS_FUNCTION(name, help, source, traits, ...) \
    case Code::name: {                               \
        using namespace kernel;                      \
        found = {RS_LIST traits};                    \
    } break;
    switch (code) {
        RS_OPERATORS(RS_OPERATOR)
        RS_FUNCTIONS(RS_FUNCTION)
    RS_NO_OPERATION:
        return defined_if(false, whole());
    }
#undef RS_OPERATOR
#undef RS_FUNCTION
    return function_range(code, a, found);
}

// Host only:
#define RS_WITH_ARB
/// The range of an `Op::special`, by Arb: no device has honest bounds for these. expr/special defines it.
Enclosure special_range(int immediate, Interval n, Interval x, Interval y);
// End of host only.

/// The branches may be empty.
RS_INLINE Enclosure choose(Interval condition, Enclosure yes, Enclosure no) {
    if (!may_be_false(condition)) return yes;
    if (!may_be_true(condition)) return no;
    return {hull(yes.range, no.range), weaker(weaker(yes.grade, no.grade), Grade::defined)};
}

}  // namespace rootsweep::interval
