#include "arithmetic/interval_operations.hpp"

#include <cmath>

#include "expr/operations.hpp"

namespace rootsweep {
namespace {

using kernel::Shape;

/// Reducing a larger angle by pi would take too long.
constexpr long largest_angle_exponent = 1 << 14;

using MpfrFunction = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);

/// For a row of RS_FUNCTIONS.
MpfrFunction mpfr_function(Op op) {
#define RS_ROW(name, ...) \
    if (op == Op::name) return mpfr_##name;
    RS_FUNCTIONS(RS_ROW)
#undef RS_ROW
    return nullptr;
}

void set(Interval& range, double low, double high) {
    mpfi_interv_d(range, low, high);
}

/// MPFI reads the sign of a zero end: it wants +0 on the left and -0 on the right.
void tidy(Interval& range) {
    if (mpfr_nan_p(range.low()) != 0) mpfr_set_inf(range.low(), -1);
    if (mpfr_nan_p(range.high()) != 0) mpfr_set_inf(range.high(), 1);
    if (mpfr_zero_p(range.low()) != 0) mpfr_set_zero(range.low(), 1);
    if (mpfr_zero_p(range.high()) != 0) mpfr_set_zero(range.high(), -1);
}

/// Turns a result that was rounded down into an interval, which saves computing it again.
void widen_upwards(Interval& range, int inexact) {
    mpfr_set(range.high(), range.low(), MPFR_RNDU);
    if (inexact != 0) mpfr_nextabove(range.high());
}

void monotonic(Op op, const Interval& a, Interval& range) {
    const MpfrFunction function = mpfr_function(op);
    const bool falls = operation(op).traits->shape == Shape::falling;
    const int inexact = function(range.low(), falls ? a.high() : a.low(), MPFR_RNDD);
    if (a.is_point()) {
        widen_upwards(range, inexact);
    } else {
        function(range.high(), falls ? a.low() : a.high(), MPFR_RNDU);
    }
}

void monotonic_on(kernel::Stretch stretch, Op op, const Interval& a, EdgeRule edge_rule,
                  DecoratedInterval& result) {
    const Bounds domain{stretch.has_low ? stretch.low : -HUGE_VAL,
                        stretch.has_high ? stretch.high : HUGE_VAL};
    const bool reaches_low = stretch.has_low && mpfr_cmp_d(a.low(), domain.low) <= 0;
    const bool reaches_high = stretch.has_high && mpfr_cmp_d(a.high(), domain.high) >= 0;
    if (!reaches_low && !reaches_high) return monotonic(op, a, result.range);

    const int margin = stretch.closed ? 0 : 1;
    const auto side = [](mpfr_srcptr end, double edge) { return std::clamp(mpfr_cmp_d(end, edge), -1, 1); };
    result.smooth = false;
    result.empty = side(a.high(), domain.low) < margin || side(a.low(), domain.high) > -margin ||
                   (edge_rule == EdgeRule::assume_equal && !stretch.closed);
    if (result.empty) return;

    Interval part(domain, a.precision());
    if (edge_rule == EdgeRule::assume_equal) {
        mpfi_set_d(part, reaches_low ? domain.low : domain.high);
    } else {
        result.defined = result.defined && stretch.closed && part.contains(a);
        mpfi_intersect(part, part, a);
    }
    monotonic(op, part, result.range);
}

void divide(const Interval& a, const Interval& b, EdgeRule edge_rule, DecoratedInterval& result) {
    if (!b.contains(0)) {
        mpfi_div(result.range, a, b);
        return;
    }
    result.defined = false;
    result.empty = edge_rule == EdgeRule::assume_equal || b.is_point();
    const bool positive = mpfr_zero_p(b.low()) != 0;
    Interval inverse(Bounds{-HUGE_VAL, HUGE_VAL}, b.precision());
    if (positive) {
        mpfr_ui_div(inverse.low(), 1, b.high(), MPFR_RNDD);
    } else if (mpfr_zero_p(b.high()) != 0) {
        mpfr_ui_div(inverse.high(), 1, b.low(), MPFR_RNDU);
    }
    if (!result.empty) mpfi_mul(result.range, a, inverse);
}

void integer_power(const Interval& a, long exponent, EdgeRule edge_rule, DecoratedInterval& result) {
    Interval& range = result.range;
    if (exponent == 0) return set(range, 1, 1);
    if (exponent == 2) {
        mpfi_sqr(range, a);
    } else if (exponent < 0) {
        integer_power(a, -exponent, edge_rule, result);
        tidy(range);
        divide(Interval(Bounds{1, 1}, 53), Interval(range), edge_rule, result);
    } else {
        Interval base = a;
        if (exponent % 2 == 0) mpfi_abs(base, a);
        mpfr_pow_si(range.low(), base.low(), exponent, MPFR_RNDD);
        mpfr_pow_si(range.high(), base.high(), exponent, MPFR_RNDU);
    }
}

/// For a base that is not negative. The power is monotonic in each argument, so corners bound it.
void corner_powers(const Interval& base, const Interval& exponent, Interval& range) {
    Interval corner(range.precision());
    mpfr_set_inf(range.low(), 1);
    mpfr_set_inf(range.high(), -1);
    for (const mpfr_srcptr x : {base.low(), base.high()}) {
        const Real magnitude = Real(x, base.precision()) + Real();  // Adding zero turns -0 into 0.
        for (const mpfr_srcptr y : {exponent.low(), exponent.high()}) {
            widen_upwards(corner, mpfr_pow(corner.low(), magnitude, y, MPFR_RNDD));
            mpfr_min(range.low(), range.low(), corner.low(), MPFR_RNDD);
            mpfr_max(range.high(), range.high(), corner.high(), MPFR_RNDU);
            if (exponent.is_point()) break;
        }
        if (base.is_point()) break;
    }
}

void power(const Interval& a, const Interval& b, EdgeRule edge_rule, DecoratedInterval& result) {
    if (mpfr_sgn(a.low()) > 0) return corner_powers(a, b, result.range);

    Real whole(0.0, b.precision());
    mpfr_ceil(whole, b.low());
    const bool holds_integer = mpfr_lessequal_p(whole, b.high()) != 0;
    if (holds_integer && (b.is_point() || edge_rule == EdgeRule::assume_equal) && whole.log2() < 62) {
        result.smooth = result.smooth && b.is_point();
        return integer_power(a, mpfr_get_si(whole, MPFR_RNDN), edge_rule, result);
    }
    result.smooth = false;
    const bool exponent_positive = mpfr_sgn(b.low()) > 0;
    if (edge_rule == EdgeRule::assume_equal) {
        result.empty = !a.contains(0) || !exponent_positive;
        return set(result.range, 0, 0);
    }
    result.defined = result.defined && mpfr_zero_p(a.low()) != 0 && exponent_positive;
    Interval base = a;
    if (holds_integer && mpfr_sgn(a.low()) < 0) {
        mpfi_abs(base, a);
        corner_powers(base, b, result.range);
        mpfr_neg(result.range.low(), result.range.high(), MPFR_RNDD);
        return;
    }
    result.empty = mpfr_sgn(a.high()) < 0 || (mpfr_zero_p(a.high()) != 0 && mpfr_sgn(b.high()) < 0);
    mpfr_set_zero(base.low(), 1);
    if (!result.empty) corner_powers(base, b, result.range);
}

bool is_tractable_angle(const Interval& a) {
    const auto small = [](mpfr_srcptr end) {
        return mpfr_zero_p(end) != 0 || mpfr_get_exp(end) < largest_angle_exponent;
    };
    return a.is_bounded() && small(a.low()) && small(a.high()) && a.width().to_double() < 7;
}

void sine_or_cosine(Op op, const Interval& a, Interval& range) {
    if (!is_tractable_angle(a)) return set(range, -1, 1);
    const Real width = a.width();
    if (width.log2() > -32) {
        (op == Op::sin ? mpfi_sin : mpfi_cos)(range, a);
        return;
    }
    // MPFI spends most of its time on finding quadrants. A slope of at most 1 serves a narrow interval as
    // well.
    widen_upwards(range, mpfr_function(op)(range.low(), a.low(), MPFR_RNDD));
    mpfi_increase(range, width);
    if (mpfr_cmp_si(range.low(), -1) < 0) mpfr_set_si(range.low(), -1, MPFR_RNDD);
    if (mpfr_cmp_si(range.high(), 1) > 0) mpfr_set_si(range.high(), 1, MPFR_RNDU);
}

void tangent(const Interval& a, EdgeRule edge_rule, DecoratedInterval& result) {
    sine_or_cosine(Op::cos, a, result.range);
    if (!result.range.contains(0)) return monotonic(Op::tan, a, result.range);
    result.defined = false;
    result.empty = edge_rule == EdgeRule::assume_equal;
    set(result.range, -HUGE_VAL, HUGE_VAL);
}

void angle(const Interval& y, const Interval& x, EdgeRule edge_rule, DecoratedInterval& result) {
    Interval& range = result.range;
    if (y.contains(0) && mpfr_sgn(x.low()) <= 0) {
        const bool on_the_cut = y.is_point() || edge_rule == EdgeRule::assume_equal;
        result.smooth = false;
        if (x.contains(0)) {
            result.defined = false;
            result.empty = edge_rule == EdgeRule::assume_equal || (x.is_point() && y.is_point());
        }
        mpfi_const_pi(range);
        if (on_the_cut && !x.contains(0)) return;
        result.continuous = false;
        mpfr_neg(range.low(), range.high(), MPFR_RNDD);
        return;
    }
    // Away from the cut and the origin, the extreme angles of a rectangle are at its corners.
    Real corner(0.0, range.precision());
    mpfr_set_inf(range.low(), 1);
    mpfr_set_inf(range.high(), -1);
    for (const mpfr_srcptr up : {y.low(), y.high()}) {
        for (const mpfr_srcptr across : {x.low(), x.high()}) {
            const int inexact = mpfr_atan2(corner, up, across, MPFR_RNDD);
            mpfr_min(range.low(), range.low(), corner, MPFR_RNDD);
            if (inexact != 0) mpfr_nextabove(corner);
            mpfr_max(range.high(), range.high(), corner, MPFR_RNDU);
        }
    }
}

void hypotenuse(Interval a, Interval b, DecoratedInterval& result) {
    result.smooth = result.smooth && !(a.contains(0) && b.contains(0));
    mpfi_abs(a, a);
    mpfi_abs(b, b);
    mpfr_hypot(result.range.low(), a.low(), b.low(), MPFR_RNDD);
    mpfr_hypot(result.range.high(), a.high(), b.high(), MPFR_RNDU);
}

void sign(const Interval& a, EdgeRule edge_rule, DecoratedInterval& result) {
    const auto sign_of = [](mpfr_srcptr end) { return std::clamp(mpfr_sgn(end), -1, 1); };
    result.smooth = result.smooth && !a.contains(0);
    if (edge_rule == EdgeRule::assume_equal && a.contains(0)) return set(result.range, 0, 0);
    set(result.range, sign_of(a.low()), sign_of(a.high()));
    result.continuous = result.continuous && result.range.is_point();
}

void round_down(const Interval& a, EdgeRule edge_rule, DecoratedInterval& result) {
    Interval& range = result.range;
    mpfr_rint_floor(range.high(), a.high(), MPFR_RNDU);
    mpfr_rint_floor(range.low(), edge_rule == EdgeRule::assume_equal ? a.high() : a.low(), MPFR_RNDD);
    result.smooth = result.smooth && mpfr_less_p(range.high(), a.low()) != 0;
    result.continuous = result.continuous && range.is_point();
}

void compare(Op op, const Interval& a, const Interval& b, EdgeRule edge_rule, DecoratedInterval& result) {
    const bool may_be_equal = a.meets(b);
    const bool taken_as_equal = may_be_equal && edge_rule == EdgeRule::assume_equal;
    const bool may_be_less = !taken_as_equal && mpfr_less_p(a.low(), b.high()) != 0;
    const bool may_be_greater = !taken_as_equal && mpfr_greater_p(a.high(), b.low()) != 0;
    const bool may_hold = (may_be_less && op != Op::equal) || (may_be_equal && op != Op::less);
    const bool may_fail =
        may_be_greater || (may_be_less && op == Op::equal) || (may_be_equal && op == Op::less);
    set(result.range, may_fail ? 0 : 1, may_hold ? 1 : 0);
    result.smooth = result.smooth && !may_be_equal;
    result.continuous = result.continuous && may_hold != may_fail;
}

void absolute(const Interval& a, DecoratedInterval& result) {
    mpfi_abs(result.range, a);
    result.smooth = result.smooth && !a.contains(0);
}

void extreme(decltype(mpfr_min) pick, const Interval& a, const Interval& b, DecoratedInterval& result) {
    pick(result.range.low(), a.low(), b.low(), MPFR_RNDD);
    pick(result.range.high(), a.high(), b.high(), MPFR_RNDU);
    result.smooth = result.smooth && !a.meets(b);
}

/// A row of RS_FUNCTIONS.
void function(Op op, const Interval& a, EdgeRule edge_rule, DecoratedInterval& result) {
    const kernel::Traits& traits = *operation(op).traits;
    switch (traits.shape) {
        case Shape::steep_at_zero:
            result.smooth = result.smooth && !a.contains(0);
            if (edge_rule == EdgeRule::assume_equal && a.contains(0)) return set(result.range, 0, 0);
            [[fallthrough]];
        case Shape::rising:
        case Shape::falling:
        case Shape::through_zero:
            return monotonic_on(traits.domain, op, a, edge_rule, result);
        case Shape::even:
            mpfi_abs(result.range, a);
            return monotonic_on(traits.domain, op, Interval(result.range), edge_rule, result);
        case Shape::sine:
        case Shape::cosine:
            return sine_or_cosine(op, a, result.range);
        case Shape::tangent:
            return tangent(a, edge_rule, result);
    }
}

}  // namespace

void apply_to_intervals(const Node& node, const Interval& a, const Interval& b, EdgeRule edge_rule,
                        DecoratedInterval& result) {
    Interval& r = result.range;
    const Op op = node.op;
    const int n = node.immediate;
    // NOLINTBEGIN(bugprone-macro-parentheses,bugprone-branch-clone): columns are statements, and may agree
#define RS_OPERATOR(name, arity, help, kink, value, slope, range, operands, band, precise, enclosed) \
    case Op::name:                                                                                   \
        enclosed;                                                                                    \
        break;
#define RS_FUNCTION(name, ...) case Op::name:
    switch (op) {
        RS_OPERATORS(RS_OPERATOR)
        RS_FUNCTIONS(RS_FUNCTION) function(op, a, edge_rule, result);
        break;
    RS_NO_ROW:
        break;
    }
#undef RS_OPERATOR
#undef RS_FUNCTION
    // NOLINTEND(bugprone-macro-parentheses,bugprone-branch-clone)
    tidy(r);
}

}  // namespace rootsweep
