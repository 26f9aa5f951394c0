#include "arithmetic/real.hpp"

#include <cmath>

#include "base/interruption.hpp"

namespace rootsweep {

double Real::log2() const {
    if (mpfr_regular_p(&value_) == 0) return is_zero() ? -HUGE_VAL : HUGE_VAL;
    long exponent = 0;
    const double fraction = mpfr_get_d_2exp(&exponent, &value_, MPFR_RNDN);
    return static_cast<double>(exponent) + std::log2(std::abs(fraction));
}

Real Real::scaled(double exponent) const {
    constexpr double beyond_any_exponent = 0x1p40;
    Real result = *this;
    const double whole = std::ceil(std::clamp(exponent, -beyond_any_exponent, beyond_any_exponent));
    mpfr_mul_2si(result, result, static_cast<long>(whole), MPFR_RNDN);
    return result;
}

Real Real::combine(int (*operation)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t), const Real& a,
                   const Real& b) {
    Real result(0.0, std::max(a.precision(), b.precision()));
    operation(result, a, b, MPFR_RNDN);
    return result;
}

Real Interval::middle() const {
    Real result(0.0, precision());
    mpfr_add(result, low(), high(), MPFR_RNDN);
    mpfr_div_2ui(result, result, 1, MPFR_RNDN);
    return result;
}

Real Interval::width() const {
    Real result;
    mpfr_sub(result, high(), low(), MPFR_RNDU);
    return result;
}

void add_product(Interval& sum, const Real& factor, const Interval& value) {
    if (factor.is_zero()) return;
    checkpoint();
    Interval term(sum.precision());
    mpfi_mul_fr(term, value, factor);
    mpfi_add(sum, sum, term);
}

RealVector to_reals(const std::vector<double>& x, Bits precision) {
    RealVector result;
    result.reserve(x.size());
    for (const double value : x) result.emplace_back(value, precision);
    return result;
}

std::vector<double> to_doubles(const RealVector& x) {
    std::vector<double> result;
    result.reserve(x.size());
    for (const Real& value : x) result.push_back(value.to_double() + 0.0);
    return result;
}

}  // namespace rootsweep
