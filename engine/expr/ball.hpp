#pragma once

#include <mpfi.h>
// Arb declares its conversions to MPFR only after MPFR's header.
#if __has_include(<flint/acb.h>)
#include <flint/acb.h>
#include <flint/acb_calc.h>
#include <flint/acb_elliptic.h>
#include <flint/acb_hypgeom.h>
#include <flint/arb_hypgeom.h>
#else
#include <acb.h>
#include <acb_calc.h>
#include <acb_elliptic.h>
#include <acb_hypgeom.h>
#include <arb_hypgeom.h>
#endif

#include <algorithm>
#include <cmath>
#include <concepts>
#include <utility>

namespace rootsweep::special {

template <class Number>
concept Plain = std::same_as<Number, int> || std::same_as<Number, double>;

/// One of Arb's complex rectangles, with value semantics. A real one has an imaginary part of exactly zero.
/// Operations work at the larger of their operands' precisions, and give a ball that is not finite where
/// they can promise nothing. A comparison is of the real parts, and true only if it holds throughout.
class Ball {
public:
    Ball(double value = 0, slong precision = 64) : bits(precision) {
        acb_init(&value_);
        acb_set_d(&value_, value);
    }
    Ball(const Ball& other) : Ball(0, other.bits) { acb_set(&value_, other); }
    Ball(Ball&& other) noexcept : Ball(0, other.bits) { acb_swap(&value_, other); }
    Ball& operator=(Ball other) noexcept {
        acb_swap(&value_, other);
        bits = other.bits;
        return *this;
    }
    ~Ball() { acb_clear(&value_); }

    operator acb_ptr() { return &value_; }
    operator acb_srcptr() const { return &value_; }
    arb_ptr re() { return &value_.real; }
    arb_srcptr re() const { return &value_.real; }
    arb_ptr im() { return &value_.imag; }
    arb_srcptr im() const { return &value_.imag; }

    /// Calls `function(result, first, rest..., precision)`.
    template <class Function, class... Rest>
    static Ball of(Function function, const Ball& first, const Rest&... rest) {
        Ball result(0, std::max({first.bits, rest.bits...}));
        function(result, first, rest..., result.bits);
        return result;
    }
    static Ball unknown() { return complex(NAN, NAN); }
    static Ball pi(slong precision);
    static Ball complex(const Ball& re, const Ball& im);

    Ball with_bits(slong precision) const;
    bool is_finite() const { return acb_is_finite(&value_) != 0; }
    bool is_real() const { return acb_is_real(&value_) != 0; }
    Ball real_part() const;
    Ball imaginary_part() const;
    Ball middle() const;
    /// Exact bounds of the real part, which are infinite when nothing is known.
    Ball low() const;
    Ball high() const;
    /// An exact upper bound of the modulus.
    Ball size() const;
    /// Wider by the size of `error`: in both parts if `both`, and else in the real one.
    Ball widened(const Ball& error, bool both = false) const;
    double to_double(arf_rnd_t rounding = ARF_RND_NEAR) const {
        return arf_get_d(arb_midref(re()), rounding);
    }

    friend Ball operator-(Ball a) {
        acb_neg(a, a);
        return a;
    }
    friend Ball operator+(const Ball& a, const Ball& b) { return of(acb_add, a, b); }
    friend Ball operator-(const Ball& a, const Ball& b) { return of(acb_sub, a, b); }
    friend Ball operator*(const Ball& a, const Ball& b) { return of(acb_mul, a, b); }
    friend Ball operator/(const Ball& a, const Ball& b) { return of(acb_div, a, b); }
    friend bool operator<(const Ball& a, const Ball& b) { return arb_lt(a.re(), b.re()) != 0; }
    friend bool operator<=(const Ball& a, const Ball& b) { return arb_le(a.re(), b.re()) != 0; }
    friend bool operator>(const Ball& a, const Ball& b) { return b < a; }
    friend bool operator>=(const Ball& a, const Ball& b) { return b <= a; }
    friend bool operator==(const Ball& a, const Ball& b) { return acb_eq(a, b) != 0; }
    // A plain number would otherwise turn the ball into a pointer.
#define RS_WITH_PLAIN(symbol)                                  \
    friend auto operator symbol(const Ball& a, Plain auto b) { \
        return a symbol Ball(b);                               \
    }                                                          \
    friend auto operator symbol(Plain auto a, const Ball& b) { \
        return Ball(a) symbol b;                               \
    }
    // clang-format off
    RS_WITH_PLAIN(+) RS_WITH_PLAIN(-) RS_WITH_PLAIN(<) RS_WITH_PLAIN(<=) RS_WITH_PLAIN(>) RS_WITH_PLAIN(>=) RS_WITH_PLAIN(==)
#undef RS_WITH_PLAIN
    friend Ball exp(const Ball& a) { return of(acb_exp, a); }
    // clang-format on
    friend Ball log(const Ball& a) {
        return of(acb_log, a);
    }
    friend Ball sqrt(const Ball& a) {
        return of(acb_sqrt, a);
    }
    friend Ball times_i(Ball a) {
        acb_mul_onei(a, a);
        return a;
    }

    slong bits;

private:
    acb_struct value_;
};

/// A closed interval of the reals with exact ends, which may be infinite. Unlike a ball, it keeps the sign of
/// an end however wide it is.
struct Extent {
    Ball low = -HUGE_VAL;
    Ball high = HUGE_VAL;

    static Extent of(const Ball& ball) { return {ball.low(), ball.high()}; }
    static Extent of(mpfi_srcptr interval);
    /// Rounded outwards.
    void store(mpfi_ptr interval) const;

    bool is_point() const { return low == high; }
    bool is_bounded() const { return low.is_finite() && high.is_finite(); }
    Ball ball() const;
    /// Exact, and within `radius()` of every point.
    Ball middle() const { return is_point() ? low : ball().middle(); }
    Ball radius() const { return is_point() ? Ball() : (ball() - middle()).size(); }
    /// The greatest integer up to `high`. It may be below `low`.
    Ball last_integer() const;

    friend Extent operator-(const Extent& x) { return {-x.high, -x.low}; }
    friend Extent operator*(const Extent& x, const Extent& positive);
    friend Extent absolute(const Extent& x) {
        return {std::max({Ball(), x.low, -x.high}), std::max(-x.low, x.high)};
    }
    friend Extent hull(const Extent& a, const Extent& b) {
        return {std::min(a.low, b.low), std::max(a.high, b.high)};
    }
};

inline Extent intersect(const Extent& a, const Extent& b) {
    return {std::max(a.low, b.low), std::min(a.high, b.high)};
}

/// Arb keeps constants and tables for each thread, and does not free them by itself.
void free_arb_caches_at_thread_exit();

}  // namespace rootsweep::special
