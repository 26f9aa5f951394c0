#pragma once

// Complex numbers over any lane type.

#include "kernel/math.hpp"

namespace rootsweep::kernel {

template <class Real>
struct ComplexOf {
    using Complex = ComplexOf;

    Real re;
    Real im;

    RS_INLINE ComplexOf(Real real = 0, Real imaginary = 0) : re(real), im(imaginary) {}

    // clang-format off
    friend RS_INLINE Complex operator-(Complex a) { return {-a.re, -a.im}; }
    friend RS_INLINE Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
    friend RS_INLINE Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
    friend RS_INLINE Complex operator*(Real a, Complex b) { return {a * b.re, a * b.im}; }
    friend RS_INLINE Complex operator*(Complex a, Complex b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
    // clang-format on
    /// Scaled, since the square of the divisor may overflow.
    friend RS_INLINE Complex operator/(Complex a, Complex b) {
        const Real scale = Real(1) / (magnitude(b.re) + magnitude(b.im));
        b = scale * b;
        return (scale / (b.re * b.re + b.im * b.im)) * (a * Complex(b.re, -b.im));
    }
};

template <class Real>
struct LaneTraits<ComplexOf<Real>> {
    using Scalar = ScalarOf<Real>;
    using Mask = MaskOf<Real>;
};

/// Within a factor of 1.5 of the modulus.
template <class Real>
RS_INLINE Real magnitude(const ComplexOf<Real>& a) {
    return magnitude(a.re) + magnitude(a.im);
}

template <class Real>
RS_INLINE MaskOf<Real> is_finite(const ComplexOf<Real>& a) {
    return is_finite(magnitude(a));
}

template <class Real>
RS_INLINE ComplexOf<Real> select(const MaskOf<Real>& mask, const ComplexOf<Real>& yes,
                                 const ComplexOf<Real>& no) {
    return {select(mask, yes.re, no.re), select(mask, yes.im, no.im)};
}

template <class Real>
RS_INLINE ComplexOf<Real> reciprocal(const ComplexOf<Real>& a) {
    const Real scale = reciprocal(magnitude(a));
    const ComplexOf<Real> unit = scale * a;
    return (scale * reciprocal(square(unit.re) + square(unit.im))) * ComplexOf<Real>(unit.re, -unit.im);
}

/// Four fused multiply-adds.
template <class Real>
RS_INLINE ComplexOf<Real> less_product(const ComplexOf<Real>& a, const ComplexOf<Real>& b,
                                       const ComplexOf<Real>& c) {
    return {a.re - b.re * c.re + b.im * c.im, a.im - b.re * c.im - b.im * c.re};
}

}  // namespace rootsweep::kernel
