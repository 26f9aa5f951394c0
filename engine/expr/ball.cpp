#include "expr/ball.hpp"

namespace rootsweep::special {
namespace {

void store_end(mpfr_ptr to, const Ball& end, mpfr_rnd_t rounding) {
    // Arb's exponents have no limit, and MPFR's have.
    const slong exponent = arf_abs_bound_lt_2exp_si(arb_midref(end.re()));
    const slong most = mpfr_get_emax() / 2;
    if (!end.is_finite() || end == 0 || (exponent < most && exponent > -most)) {
        arf_get_mpfr(to, arb_midref(end.re()), rounding);
        return;
    }
    const int sign = end > 0 ? 1 : -1;
    const bool outwards = (rounding == MPFR_RNDU) == (sign > 0);
    if (exponent > 0 && outwards) return mpfr_set_inf(to, sign);
    mpfr_set_si_2exp(to, exponent < 0 && !outwards ? 0 : sign, exponent > 0 ? most - 1 : -most, rounding);
}

}  // namespace

Ball Ball::pi(slong precision) {
    Ball result(0, precision);
    acb_const_pi(result, precision);
    return result;
}

Ball Ball::complex(const Ball& re, const Ball& im) {
    Ball result(0, std::max(re.bits, im.bits));
    acb_set_arb_arb(result, re.re(), im.re());
    return result;
}

Ball Ball::with_bits(slong precision) const {
    Ball result = *this;
    result.bits = precision;
    return result;
}

Ball Ball::real_part() const {
    return complex(*this, 0);
}

Ball Ball::imaginary_part() const {
    Ball result(0, bits);
    arb_set(result.re(), im());
    return result;
}

Ball Ball::middle() const {
    Ball result(0, bits);
    acb_get_mid(result, *this);
    return result;
}

Ball Ball::low() const {
    return -(-*this).high();
}

Ball Ball::high() const {
    Ball result(HUGE_VAL, bits);
    if (is_finite()) arb_get_ubound_arf(arb_midref(result.re()), re(), bits);
    return result;
}

Ball Ball::size() const {
    Ball result(HUGE_VAL, bits);
    if (is_finite()) acb_get_abs_ubound_arf(arb_midref(result.re()), *this, MAG_BITS);
    return result;
}

Ball Ball::widened(const Ball& error, bool both) const {
    Ball result = *this;
    const Ball size = error.size();
    arb_add_error(result.re(), size.re());
    if (both) arb_add_error(result.im(), size.re());
    return result;
}

Extent Extent::of(mpfi_srcptr interval) {
    const slong bits = mpfi_get_prec(interval);
    Extent result{{0, bits}, {0, bits}};
    arf_set_mpfr(arb_midref(result.low.re()), &interval->left);
    arf_set_mpfr(arb_midref(result.high.re()), &interval->right);
    return result;
}

void Extent::store(mpfi_ptr interval) const {
    store_end(&interval->left, low, MPFR_RNDD);
    store_end(&interval->right, high, MPFR_RNDU);
    // MPFI wants +0 on the left and -0 on the right.
    if (high == 0) mpfr_set_zero(&interval->right, -1);
}

Ball Extent::ball() const {
    if (!is_bounded()) return Ball::unknown();
    Ball result(0, std::max(low.bits, high.bits));
    arb_set_interval_arf(result.re(), arb_midref(low.re()), arb_midref(high.re()), result.bits);
    return result;
}

Ball Extent::last_integer() const {
    Ball result = high;
    arf_floor(arb_midref(result.re()), arb_midref(high.re()));
    return result;
}

Extent operator*(const Extent& x, const Extent& positive) {
    return {x.low == 0 ? x.low : (x.low * (x.low > 0 ? positive.low : positive.high)).low(),
            x.high == 0 ? x.high : (x.high * (x.high > 0 ? positive.high : positive.low)).high()};
}

void free_arb_caches_at_thread_exit() {
    struct Guard {
        ~Guard() { flint_cleanup(); }
    };
    thread_local const Guard guard;
}

}  // namespace rootsweep::special
