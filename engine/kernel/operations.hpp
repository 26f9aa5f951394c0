#pragma once

// The table of operations. Every enum of them and every evaluator is generated from these rows, each taking
// the columns that it needs, so a row cannot leave an evaluator out. A result is undefined (NaN) when an
// argument is, and at poles such as 1/0 and log(0). Truth values are 1 and 0.

#include "kernel/target.hpp"

// clang-format off

/// Smooth functions of one argument that the maths library and MPFR have under the same name.
///   name, help, how it is computed in SIMD (lanes.hpp), `Traits`,
///   the derivative (expr/operations.cpp), the value at a complex z (language/meaning/arithmetic.cpp),
///   the second derivative over x, where the function has its values in f (interval/bands.hpp),
///   the part of a that has its values in f (interval/inverses.hpp),
///   the holomorphic continuation over a ball z whose real part is in the domain (expr/continuation.cpp)
#define RS_FUNCTIONS(ROW) \
    ROW(exp, "exp(x): e to the power x", vector, (reals(), closed_from(0), Shape::rising, libm()), \
        f * da, polar(call(Op::exp, z.re), z.im), f, through(Code::log, a, f), Ball::of(acb_exp, z)) \
    ROW(log, "log(x): natural logarithm", vector, (open_from(0), reals(), Shape::rising, libm()), \
        da / a, logarithm(z), -power(x, -2), through(Code::exp, a, f), Ball::of(acb_log, z)) \
    ROW(log2, "log2(x): logarithm to base 2", vector, (open_from(0), reals(), Shape::rising, libm()), \
        da / (a * apply(Op::log, f.number(2))), logarithm(z, 2), \
        times({-1.4427, -1.4426}, power(x, -2)), intersect(a, positive_power(point(2), f)), \
        log(z) / log(Ball(2, z.bits))) \
    ROW(log10, "log10(x): logarithm to base 10", vector, (open_from(0), reals(), Shape::rising, libm()), \
        da / (a * apply(Op::log, f.number(10))), logarithm(z, 10), \
        times({-0.4343, -0.4342}, power(x, -2)), intersect(a, positive_power(point(10), f)), \
        log(z) / log(Ball(10, z.bits))) \
    ROW(expm1, "expm1(x): exp(x) - 1", vector, (reals(), reals(), Shape::through_zero, libm()), \
        apply(Op::exp, a) * da, exponential_minus_one(z), f + one, through(Code::log1p, a, f), \
        Ball::of(acb_expm1, z)) \
    ROW(log1p, "log1p(x): log(1 + x)", vector, (open_from(-1), reals(), Shape::rising, libm()), \
        da / (1 + a), logarithm_of_one_plus(z), -power(x + one, -2), through(Code::expm1, a, f), \
        Ball::of(acb_log1p, z)) \
    ROW(sqrt, "sqrt(x): square root", scalar, (closed_from(0), closed_from(0), Shape::rising, rounded()), \
        da / (2 * f), square_root(z), times(point(-0.25), power(f, -3)), intersect(a, power(f, 2)), \
        Ball::of(acb_sqrt, z)) \
    ROW(cbrt, "cbrt(x): real cube root", vector, (reals(), reals(), Shape::steep_at_zero, libm()), \
        da / (3 * f.power(2)), real_power(z, z.re.of(1) / z.re.of(3)), \
        times({-0.2223, -0.2222}, power(f, -5)), intersect(a, power(f, 3)), cube_root(z)) \
    ROW(sin, "sin(x): sine, in radians", periodic, (reals(), closed_within(1), Shape::sine, libm()), \
        apply(Op::cos, a) * da, hyperbolic_sine(z.swapped()).swapped(), -f, periodic_argument(code, a, f), \
        Ball::of(acb_sin, z)) \
    ROW(cos, "cos(x): cosine, in radians", periodic, (reals(), closed_within(1), Shape::cosine, libm()), \
        -(apply(Op::sin, a) * da), hyperbolic_cosine(z.swapped()).conjugate(), -f, periodic_argument(code, a, f), \
        Ball::of(acb_cos, z)) \
    ROW(tan, "tan(x): tangent, in radians", periodic, (reals(), reals(), Shape::tangent, libm()), \
        (1 + f.power(2)) * da, hyperbolic_tangent(z.swapped()).swapped(), \
        times(f + f, one + power(f, 2)), periodic_argument(code, a, f), Ball::of(acb_tan, z)) \
    ROW(asin, "asin(x): inverse sine", vector, (closed_within(1), reals(), Shape::rising, libm()), \
        da / apply(Op::sqrt, (1 - a) * (1 + a)), arc_sine(z), \
        times(x, power(square_root(one - power(x, 2)), -3)), through(Code::sin, a, f), Ball::of(acb_asin, z)) \
    ROW(acos, "acos(x): inverse cosine", vector, (closed_within(1), closed_from(0), Shape::falling, libm()), \
        -(da / apply(Op::sqrt, (1 - a) * (1 + a))), arc_cosine(z), \
        times(-x, power(square_root(one - power(x, 2)), -3)), through(Code::cos, a, f), Ball::of(acb_acos, z)) \
    ROW(atan, "atan(x): inverse tangent", vector, (reals(), reals(), Shape::through_zero, libm()), \
        da / (1 + a.power(2)), area_tangent(z.swapped()).swapped(), \
        times(-(x + x), power(one + power(x, 2), -2)), through(Code::tan, a, f), off_imaginary_cuts(acb_atan, z)) \
    ROW(sinh, "sinh(x): hyperbolic sine", vector, (reals(), reals(), Shape::through_zero, libm()), \
        apply(Op::cosh, a) * da, hyperbolic_sine(z), f, through(Code::asinh, a, f), Ball::of(acb_sinh, z)) \
    ROW(cosh, "cosh(x): hyperbolic cosine", vector, (reals(), closed_from(1), Shape::even, libm()), \
        apply(Op::sinh, a) * da, hyperbolic_cosine(z), f, with_size(a, enclose(Code::acosh, f, f, 0).range), \
        Ball::of(acb_cosh, z)) \
    ROW(tanh, "tanh(x): hyperbolic tangent", vector, (reals(), closed_within(1), Shape::through_zero, libm()), \
        da / apply(Op::cosh, a).power(2), hyperbolic_tangent(z), \
        times(f + f, power(f, 2) - one), through(Code::atanh, a, f), Ball::of(acb_tanh, z)) \
    ROW(asinh, "asinh(x): inverse of sinh", vector, (reals(), reals(), Shape::through_zero, libm()), \
        da / apply(Op::hypot, a, f.number(1)), arc_sine(z.swapped()).swapped(), \
        times(-x, power(square_root(one + power(x, 2)), -3)), through(Code::sinh, a, f), \
        off_imaginary_cuts(acb_asinh, z)) \
    ROW(acosh, "acosh(x): inverse of cosh", vector, (closed_from(1), closed_from(0), Shape::rising, libm()), \
        da / (apply(Op::sqrt, a - 1) * apply(Op::sqrt, 1 + a)), area_cosine(z), \
        times(-x, power(square_root(power(x, 2) - one), -3)), through(Code::cosh, a, f), Ball::of(acb_acosh, z)) \
    ROW(atanh, "atanh(x): inverse of tanh", vector, (open_within(1), reals(), Shape::rising, libm()), \
        da / ((1 - a) * (1 + a)), area_tangent(z), \
        times(x + x, power(one - power(x, 2), -2)), through(Code::tanh, a, f), Ball::of(acb_atanh, z)) \
    ROW(erf, "erf(x): error function", vector, (reals(), closed_within(1), Shape::through_zero, libm()), \
        bell(a) * da, special_function("erf", z), bell_slope(x), a, Ball::of(acb_hypgeom_erf, z)) \
    ROW(erfc, "erfc(x): 1 - erf(x)", vector, (reals(), closed_from(0), Shape::falling, libm()), \
        -(bell(a) * da), special_function("erfc", z), bell_slope(-x), a, Ball::of(acb_hypgeom_erfc, z))

/// The other operations of one or two arguments, a and b. `integer_power` has its exponent as n, and as b
/// in doubles.
///   name, arguments, help (none for a symbol), `Kink`, the value on any lane type (math.hpp),
///   the derivative (expr/operations.cpp),
///   over intervals of doubles (interval/): the range, the arguments that give values in f, and the band,
///   r in MPFR (arithmetic/real_evaluator.cpp), and r in MPFI (arithmetic/interval_operations.cpp)
#define RS_OPERATORS(ROW) \
    ROW(add, 2, "", none, a + b, da + db, smooth(a + b), unchanged, flat(f), \
        mpfr_add(r, a, b, nearest), mpfi_add(r, a, b)) \
    ROW(subtract, 2, "", none, a - b, da - db, smooth(a - b), unchanged, flat(f), \
        mpfr_sub(r, a, b, nearest), mpfi_sub(r, a, b)) \
    ROW(multiply, 2, "", none, (a * b), da * b + a * db, \
        smooth(a * b), (Operands{factor(a, b, f), factor(b, a, f)}), at.is_bounded() ? product_band(a, b) : flat(f), \
        mpfr_mul(r, a, b, nearest), node.args[0] == node.args[1] ? mpfi_sqr(r, a) : mpfi_mul(r, a, b)) \
    ROW(divide, 2, "", none, only_if(b != Real(0), a / b), (da - f * db) / b, \
        may_be_true(b) ? defined_if(!contains(b, 0.0), a * reciprocal(b)) : undefined(), unchanged, flat(f), \
        mpfr_div(r, a, b, nearest), divide(a, b, edge_rule, result)) \
    ROW(negate, 1, "", none, -a, -da, smooth(-a), unchanged, flat(f), mpfr_neg(r, a, nearest), mpfi_neg(r, a)) \
    ROW(integer_power, 1, "", none, power_of(a, b), n * a.power(n - 1) * da, \
        integer_power(a, n), (Operands{base_of(a, n, f), b}), chord_band(at), \
        mpfr_pow_si(r, a, n, nearest), integer_power(a, n, edge_rule, result)) \
    ROW(pow, 2, "pow(x, y): x^y", at_zero, power_of(a, b), power_slope(f, a, b, da, db), \
        real_power(a, b), (Operands{real_base_of(a, b, f), b}), power_band(at), \
        mpfr_pow(r, a, b, nearest), power(a, b, edge_rule, result)) \
    ROW(hypot, 2, "hypot(x, y): length of a vector", at_zero, \
        only_if(is_defined(a) && is_defined(b), library::hypot(a, b)), a * da / f + b * db / f, \
        smooth(distance(a, b)), (Operands{intersect(a, {-f.high, f.high}), intersect(b, {-f.high, f.high})}), \
        radial_band(at, a, b, -1), mpfr_hypot(r, a, b, nearest), hypotenuse(a, b, result)) \
    ROW(atan2, 2, "atan2(y, x): angle in (-pi, pi]", none, \
        only_if(a != Real(0) || b != Real(0), library::atan2(select(a == Real(0), Real(0), a), b)), \
        (b * da - a * db) / (a.power(2) + b.power(2)), angle(a, b), of_angle(a, b, f), radial_band(at, b, -a, -2), \
        angle(r, a, b), angle(a, b, edge_rule, result)) \
    ROW(abs, 1, "abs(x): absolute value", at_zero, magnitude(a), apply(Op::sign, a) * da, \
        smooth(absolute(a)), (Operands{with_size(a, f), b}), a.low >= 0 ? line(1, 0) : a.high <= 0 ? line(-1, 0) : flat(f), \
        mpfr_abs(r, a, nearest), absolute(a, result)) \
    ROW(sign, 1, "sign(x): -1, 0 or 1", at_zero, select(a > Real(0), Real(1), select(a < Real(0), Real(-1), a)), zero, \
        stepwise(sign_of(a.low), sign_of(a.high)), \
        if_whole(f, {intersect(a, {f.low > -1 ? 0 : a.low, f.high < 1 ? 0 : a.high}), b}), flat(f), \
        mpfr_set_si(r, (mpfr_sgn(a) > 0) - (mpfr_sgn(a) < 0), nearest), sign(a, edge_rule, result)) \
    ROW(floor, 1, "floor(x): the greatest whole number up to x", none, library::floor(a), zero, \
        stepwise(RS_LIBM(floor)(a.low), RS_LIBM(floor)(a.high)), of_floor(a, f), flat(f), \
        mpfr_rint_floor(r, a, MPFR_RNDD), round_down(a, edge_rule, result)) \
    ROW(min, 2, "min(x, y): the least of two or more", at_tie, only_if(is_defined(a), smaller(a, b)), \
        select(apply(Op::less_equal, a, b), da, db), smooth({lesser(a.low, b.low), lesser(a.high, b.high)}), \
        of_minimum(a, b, f), a.high <= b.low ? line(1, 0) : b.high <= a.low ? line(0, 1) : flat(f), \
        mpfr_min(r, a, b, nearest), extreme(mpfr_min, a, b, result)) \
    ROW(max, 2, "max(x, y): the greatest of two or more", at_tie, only_if(is_defined(a), larger(a, b)), \
        select(apply(Op::less_equal, b, a), da, db), smooth({greater(a.low, b.low), greater(a.high, b.high)}), \
        -of_minimum(-a, -b, -f), a.low >= b.high ? line(1, 0) : b.low >= a.high ? line(0, 1) : flat(f), \
        mpfr_max(r, a, b, nearest), extreme(mpfr_max, a, b, result)) \
    ROW(less, 2, "", at_tie, truth(a < b, a, b), zero, truth(a.high < b.low, a.low < b.high), of_order(a, b, f), flat(f), \
        mpfr_set_si(r, mpfr_less_p(a, b) != 0, nearest), compare(op, a, b, edge_rule, result)) \
    ROW(less_equal, 2, "", at_tie, truth(a <= b, a, b), zero, \
        truth(a.high <= b.low, a.low <= b.high), of_order(a, b, f), flat(f), \
        mpfr_set_si(r, mpfr_lessequal_p(a, b) != 0, nearest), compare(op, a, b, edge_rule, result)) \
    ROW(equal, 2, "", at_tie, truth(a == b, a, b), zero, \
        truth(a.high <= b.low && b.high <= a.low, a.low <= b.high && b.low <= a.high), \
        if_whole(f, f.low > 0 ? Operands{intersect(a, b), intersect(b, a)} : unchanged), flat(f), \
        mpfr_set_si(r, mpfr_equal_p(a, b) != 0, nearest), compare(op, a, b, edge_rule, result)) \
    ROW(where_defined, 2, "where_defined(x, y): x, but undefined where y is", none, only_if(is_defined(b), a), da, \
        smooth(a), (Operands{intersect(a, f), b}), line(1, 0), mpfr_set(r, a, nearest), mpfi_set(r, a))
// clang-format on

#define RS_ENUMERATOR(name, ...) name,
#define RS_LIST(...) __VA_ARGS__
#define RS_OPERATION_NAMES RS_OPERATORS(RS_ENUMERATOR) RS_FUNCTIONS(RS_ENUMERATOR)

namespace rootsweep::kernel {

/// Where an operator has no derivative: at a zero of its first argument, or where both are equal.
enum class Kink { none, at_zero, at_tie };

/// A function's monotone pieces. `through_zero` and `steep_at_zero` rise through the origin, the second with
/// no derivative there. `even` rises from 0 on. `tangent` rises between its poles.
enum class Shape { rising, falling, through_zero, steep_at_zero, even, sine, cosine, tangent };

/// An interval of the reals. A function has a pole at an open end of its domain.
struct Stretch {
    bool has_low, has_high, closed;
    double low, high;
};

/// How far a function in doubles may be from the truth, on any device. Proofs rest on it.
struct ErrorBound {
    double relative, absolute;
};

struct Traits {
    Stretch domain, range;
    Shape shape;
    ErrorBound error;
};

// clang-format off
RS_INLINE constexpr Stretch reals() { return {false, false, true, 0, 0}; }
RS_INLINE constexpr Stretch open_from(double low) { return {true, false, false, low, 0}; }
RS_INLINE constexpr Stretch closed_from(double low) { return {true, false, true, low, 0}; }
RS_INLINE constexpr Stretch open_within(double size) { return {true, true, false, -size, size}; }
RS_INLINE constexpr Stretch closed_within(double size) { return {true, true, true, -size, size}; }
/// At least 16 units in the last place, where glibc and CUDA state at most 6, and what underflow loses.
RS_INLINE constexpr ErrorBound libm() { return {0x1p-48, 0x1p-1022}; }
/// Correctly rounded, and never underflowing.
RS_INLINE constexpr ErrorBound rounded() { return {0x1p-51, 0}; }
// clang-format on

}  // namespace rootsweep::kernel
