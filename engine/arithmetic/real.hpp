#pragma once

#define MPFR_USE_NO_MACRO  // The macros would not see the conversions below.
#include <mpfi.h>
#include <mpfr.h>

#include <algorithm>
#include <vector>

#include "arithmetic/bounds.hpp"

namespace rootsweep {

/// A precision, in bits.
using Bits = mpfr_prec_t;

/// An MPFR number with value semantics. It converts to MPFR's own pointer, so `mpfr_sin(y, x, ...)` works.
/// An operator rounds to the nearest number of the larger of its operands' precisions.
class Real {
public:
    Real() : Real(0.0) {}
    explicit Real(double value, Bits precision = 53) {
        mpfr_init2(&value_, precision);
        mpfr_set_d(&value_, value, MPFR_RNDN);
    }
    Real(mpfr_srcptr value, Bits precision) {
        mpfr_init2(&value_, precision);
        mpfr_set(&value_, value, MPFR_RNDN);
    }
    Real(const Real& other) : Real(other, other.precision()) {}
    Real(Real&& other) noexcept : value_(other.value_) { other.value_._mpfr_d = nullptr; }
    Real& operator=(Real other) noexcept {
        std::swap(value_, other.value_);
        return *this;
    }
    ~Real() {
        if (value_._mpfr_d != nullptr) mpfr_clear(&value_);
    }

    operator mpfr_ptr() { return &value_; }
    operator mpfr_srcptr() const { return &value_; }

    Bits precision() const { return mpfr_get_prec(&value_); }
    double to_double(mpfr_rnd_t rounding = MPFR_RNDN) const { return mpfr_get_d(&value_, rounding); }
    bool is_zero() const { return mpfr_zero_p(&value_); }
    bool is_nan() const { return mpfr_nan_p(&value_); }
    /// log2 of the magnitude, also far beyond the range of doubles; minus infinity for zero.
    double log2() const;
    /// This times 2^exponent.
    Real scaled(double exponent) const;

    friend Real operator+(const Real& a, const Real& b) { return combine(mpfr_add, a, b); }
    friend Real operator-(const Real& a, const Real& b) { return combine(mpfr_sub, a, b); }
    friend Real operator*(const Real& a, const Real& b) { return combine(mpfr_mul, a, b); }
    friend Real operator/(const Real& a, const Real& b) { return combine(mpfr_div, a, b); }
    friend Real operator-(Real a) {
        mpfr_neg(a, a, MPFR_RNDN);
        return a;
    }

private:
    static Real combine(int (*operation)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t), const Real& a,
                        const Real& b);

    __mpfr_struct value_;
};

using RealVector = std::vector<Real>;

/// A closed MPFI interval with value semantics. It converts to MPFI's own pointer.
class Interval {
public:
    explicit Interval(Bits precision = 53) {
        mpfi_init2(&value_, precision);
        mpfi_set_ui(&value_, 0);
    }
    Interval(Bounds bounds, Bits precision) : Interval(precision) {
        mpfi_interv_d(&value_, bounds.low, bounds.high);
    }
    explicit Interval(const Real& point) : Interval(point.precision()) { mpfi_set_fr(&value_, point); }
    /// Holds centre - radius and centre + radius.
    Interval(const Real& centre, const Real& radius) : Interval(centre) { mpfi_increase(&value_, radius); }
    Interval(const Interval& other) : Interval(other.precision()) { mpfi_set(&value_, other); }
    Interval(Interval&& other) noexcept : value_(other.value_) { other.value_.left._mpfr_d = nullptr; }
    Interval& operator=(Interval other) noexcept {
        std::swap(value_, other.value_);
        return *this;
    }
    ~Interval() {
        if (value_.left._mpfr_d != nullptr) mpfi_clear(&value_);
    }

    operator mpfi_ptr() { return &value_; }
    operator mpfi_srcptr() const { return &value_; }
    mpfr_ptr low() { return &value_.left; }
    mpfr_ptr high() { return &value_.right; }
    mpfr_srcptr low() const { return &value_.left; }
    mpfr_srcptr high() const { return &value_.right; }

    Bits precision() const { return mpfr_get_prec(low()); }
    bool contains(long value) const {
        return mpfr_cmp_si(low(), value) <= 0 && mpfr_cmp_si(high(), value) >= 0;
    }
    bool contains(const Interval& other) const {
        return mpfr_lessequal_p(low(), other.low()) != 0 && mpfr_lessequal_p(other.high(), high()) != 0;
    }
    /// Every number here is less than every number of `other`.
    bool below(const Interval& other) const { return mpfr_less_p(high(), other.low()) != 0; }
    bool meets(const Interval& other) const { return !below(other) && !other.below(*this); }
    bool is_point() const { return mpfr_equal_p(low(), high()) != 0; }
    bool is_bounded() const { return mpfr_number_p(low()) != 0 && mpfr_number_p(high()) != 0; }

    Real middle() const;
    /// Rounded up, to a few bits.
    Real width() const;
    /// Rounded outwards.
    Bounds bounds() const { return {mpfr_get_d(low(), MPFR_RNDD), mpfr_get_d(high(), MPFR_RNDU)}; }
    /// The largest absolute value, rounded up.
    double magnitude() const { return std::max(-bounds().low, bounds().high); }

    friend void add_product(Interval& sum, const Real& factor, const Interval& value);

private:
    __mpfi_struct value_;
};

using IntervalVector = std::vector<Interval>;

RealVector to_reals(const std::vector<double>& x, Bits precision);
std::vector<double> to_doubles(const RealVector& x);

}  // namespace rootsweep
