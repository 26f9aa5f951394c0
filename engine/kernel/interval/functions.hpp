#pragma once

#include "kernel/interval/arithmetic.hpp"

// The range of each operation over intervals.

namespace rootsweep::interval {

/// The operations of expr/op.hpp that have arguments, and two that only a proof's steps use.
// clang-format off
enum class Code : int {
    constant, sum,
    add, subtract, multiply, divide, negate, integer_power, pow,
    exp, log, log2, log10, expm1, log1p, sqrt, cbrt, hypot, abs, sign, min, max,
    sin, cos, tan, asin, acos, atan, atan2, sinh, cosh, tanh, asinh, acosh, atanh, erf, erfc,
    less, less_equal, equal, select, where_defined,
};
// clang-format on

/// What is known of an expression over a whole box, as with the decorations of IEEE 1788.
enum class Grade : int { maybe_undefined, defined, continuous };

struct Enclosure {
    Interval range;  ///< Holds the value at every point where it is defined. Empty if there is none.
    Grade grade;
};

/// The relative error allowed to a library function: at least 16 units in the last place.
inline constexpr double library_error = 0x1p-48;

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

RS_NOINLINE double library_value(Code code, double x) {
#define RS_CALL(name) \
    case Code::name:  \
        return RS_LIBM(name)(x);
    switch (code) {
        // clang-format off
        RS_CALL(exp) RS_CALL(log) RS_CALL(log2) RS_CALL(log10) RS_CALL(expm1) RS_CALL(log1p) RS_CALL(sqrt)
        RS_CALL(cbrt) RS_CALL(sin) RS_CALL(cos) RS_CALL(tan) RS_CALL(asin) RS_CALL(acos) RS_CALL(atan)
        RS_CALL(sinh) RS_CALL(cosh) RS_CALL(tanh) RS_CALL(asinh) RS_CALL(acosh) RS_CALL(atanh) RS_CALL(erf)
        default: return RS_LIBM(erfc)(x);
        // clang-format on
    }
#undef RS_CALL
}

/// Holds a library function's value at a point of its domain.
RS_INLINE Interval at_point(Code code, double x) {
    const double value = library_value(code, x);
    return outward(value, value, library_error);
}

/// For a library function that is monotonic over `x`.
RS_NOINLINE Interval between_ends(Code code, Interval x) {
    const double first = library_value(code, x.low);
    const double last = library_value(code, x.high);
    return outward(lesser(first, last), greater(first, last), library_error);
}

/// For an increasing function that passes through the origin.
RS_INLINE Interval keeping_sign(Code code, Interval x) {
    return intersect(between_ends(code, x), {x.low >= 0 ? 0 : -infinity(), x.high <= 0 ? 0 : infinity()});
}

RS_INLINE Enclosure on_closed_domain(Code code, Interval x, Interval domain) {
    const Interval inside = intersect(x, domain);
    return is_empty(inside) ? undefined() : defined_if(contains(domain, x), between_ends(code, inside));
}

/// The library returns an infinity at the domain's ends.
RS_INLINE Enclosure on_open_domain(Code code, Interval x, Interval domain) {
    if (x.high <= domain.low || x.low >= domain.high) return undefined();
    const bool inside = x.low > domain.low && (x.high < domain.high || domain.high > largest);
    return defined_if(inside, between_ends(code, intersect(x, domain)));
}

/// x/pi - shift
RS_INLINE Interval half_turns(Interval x, double shift) {
    return scale(x, {0x1.45f306dc9c882p-2, 0x1.45f306dc9c883p-2}) - point(shift);
}

RS_INLINE Interval wave(Code code, Interval x) {
    // Peaks are at the even values of `phase`, and troughs at the odd ones.
    const Interval phase = half_turns(x, code == Code::sin ? 0.5 : 0);
    if (!(width(phase) < 2 && magnitude(phase) < 0x1p50)) return {-1, 1};
    const double first = RS_LIBM(ceil)(phase.low);
    if (first + 1 <= phase.high) return {-1, 1};
    Interval range = intersect(between_ends(code, x), {-1, 1});
    if (first <= phase.high) range = hull(range, point(static_cast<long long>(first) % 2 == 0 ? 1 : -1));
    return range;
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
RS_NOINLINE Enclosure enclose(Code code, Interval a, Interval b, int exponent) {
    switch (code) {
        case Code::add:
            return smooth(a + b);
        case Code::subtract:
            return smooth(a - b);
        case Code::multiply:
            return smooth(a * b);
        case Code::divide:
            return may_be_true(b) ? defined_if(!contains(b, 0.0), a * reciprocal(b)) : undefined();
        case Code::negate:
            return smooth(-a);
        case Code::integer_power:
            return integer_power(a, exponent);
        case Code::pow:
            return real_power(a, b);
        case Code::exp:
        case Code::erfc:
            return smooth(non_negative(between_ends(code, a)));
        case Code::log:
        case Code::log2:
        case Code::log10:
            return on_open_domain(code, a, at_least(0));
        case Code::log1p:
            return on_open_domain(code, a, at_least(-1));
        case Code::atanh:
            return on_open_domain(code, a, {-1, 1});
        case Code::sqrt:
            return a.high < 0 ? undefined() : defined_if(a.low >= 0, square_root(a));
        case Code::asin:
        case Code::acos:
            return on_closed_domain(code, a, {-1, 1});
        case Code::acosh:
            return on_closed_domain(code, a, at_least(1));
        case Code::expm1:
        case Code::cbrt:
        case Code::atan:
        case Code::sinh:
        case Code::asinh:
            return smooth(keeping_sign(code, a));
        case Code::tanh:
        case Code::erf:
            return smooth(intersect(keeping_sign(code, a), {-1, 1}));
        case Code::cosh:
            return smooth(intersect(between_ends(code, absolute(a)), at_least(1)));
        case Code::sin:
        case Code::cos:
            return smooth(wave(code, a));
        case Code::tan:
            return holds_integer(half_turns(a, 0.5)) ? defined_if(false, whole())
                                                     : smooth(between_ends(code, a));
        case Code::atan2:
            return angle(a, b);
        case Code::hypot:
            return smooth(distance(a, b));
        case Code::abs:
            return smooth(absolute(a));
        case Code::sign:
            return stepwise(sign_of(a.low), sign_of(a.high));
        case Code::min:
            return smooth({lesser(a.low, b.low), lesser(a.high, b.high)});
        case Code::max:
            return smooth({greater(a.low, b.low), greater(a.high, b.high)});
        case Code::less:
            return truth(a.high < b.low, a.low < b.high);
        case Code::less_equal:
            return truth(a.high <= b.low, a.low <= b.high);
        case Code::equal:
            return truth(a.high <= b.low && b.high <= a.low, a.low <= b.high && b.low <= a.high);
        case Code::where_defined:
            return smooth(a);
        default:
            return defined_if(false, whole());
    }
}

/// The branches may be empty.
RS_INLINE Enclosure choose(Interval condition, Enclosure yes, Enclosure no) {
    if (!may_be_false(condition)) return yes;
    if (!may_be_true(condition)) return no;
    return {hull(yes.range, no.range), weaker(weaker(yes.grade, no.grade), Grade::defined)};
}

}  // namespace rootsweep::interval
