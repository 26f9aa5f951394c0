#pragma once

// The lane type of a GPU thread: a plain float or double, whose mask is a bool.

#include "kernel/operations.hpp"

// The functions of two arguments that operators take from the maths library.
#define RS_LIBRARY_PAIRS(BINARY) BINARY(pow) BINARY(hypot) BINARY(atan2)

#if RS_GPU
#define RS_LIBRARY(name) ::name
#else
#define RS_LIBRARY(name) __builtin_##name
#endif

namespace rootsweep::kernel {

namespace library {

#define RS_UNARY(name, ...)            \
    RS_INLINE double name(double a) {  \
        return RS_LIBRARY(name)(a);    \
    }                                  \
    RS_INLINE float name(float a) {    \
        return RS_LIBRARY(name##f)(a); \
    }
#define RS_BINARY(name)                         \
    RS_INLINE double name(double a, double b) { \
        return RS_LIBRARY(name)(a, b);          \
    }                                           \
    RS_INLINE float name(float a, float b) {    \
        return RS_LIBRARY(name##f)(a, b);       \
    }
RS_FUNCTIONS(RS_UNARY)
RS_UNARY(fabs, )
RS_UNARY(floor, )
RS_LIBRARY_PAIRS(RS_BINARY)
#undef RS_UNARY
#undef RS_BINARY

}  // namespace library

template <class Scalar>
struct Limits;

template <>
struct Limits<double> {
    static constexpr double epsilon = 0x1p-52;
    static constexpr double largest = 0x1.fffffffffffffp1023;
    /// Products of a few numbers beyond this overflow.
    static constexpr double huge = 1e75;
    /// Elimination changes a pivot only when a multiplier exceeds this. Newton's method corrects the digits
    /// lost.
    static constexpr double largest_multiplier = 0x1p32;
};

template <>
struct Limits<float> {
    static constexpr float epsilon = 0x1p-23F;
    static constexpr float largest = 0x1.fffffep127F;
    static constexpr float huge = 1e9F;
    static constexpr float largest_multiplier = 0x1p18F;
};

/// `Scalar` is the number in one lane of `Real`.
template <class Real>
struct LaneTraits {
    using Scalar = Real;
    using Mask = bool;
    static constexpr int count = 1;

    static RS_INLINE Scalar get(const Real& value, int /*lane*/) { return value; }
    static RS_INLINE void set(Real& value, int /*lane*/, Scalar scalar) { value = scalar; }
};

template <class Real>
using ScalarOf = typename LaneTraits<Real>::Scalar;
template <class Real>
using MaskOf = typename LaneTraits<Real>::Mask;

RS_INLINE bool any(bool mask) {
    return mask;
}
RS_INLINE double select(bool mask, double yes, double no) {
    return mask ? yes : no;
}
RS_INLINE float select(bool mask, float yes, float no) {
    return mask ? yes : no;
}

RS_INLINE double not_a_number() {
#if RS_GPU
    return __longlong_as_double(0x7ff8000000000000LL);
#else
    return __builtin_nan("");
#endif
}

RS_INLINE double infinity() {
#if RS_GPU
    return __longlong_as_double(0x7ff0000000000000LL);
#else
    return __builtin_inf();
#endif
}

/// The sign, the exponent and the top of the fraction.
RS_INLINE u32 leading_bits(double a) {
#if RS_GPU
    return __double2hiint(a);
#else
    return u32(__builtin_bit_cast(u64, a) >> 32);
#endif
}

RS_INLINE u32 leading_bits(float a) {
#if RS_GPU
    return __float_as_uint(a);
#else
    return __builtin_bit_cast(u32, a);
#endif
}

/// 1/a to within an ulp or two, and not finite when a is zero or subnormal.
template <class Real>
RS_INLINE Real reciprocal(const Real& a) {
    return Real(1) / a;
}

#if RS_GPU
// A correctly rounded division takes twice the instructions, and a branch.
RS_INLINE double reciprocal(double a) {
    double rough;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(a));
    const double error = fma(-a, rough, 1.0);
    return fma(rough, fma(error, error, error), rough);
}

RS_INLINE float reciprocal(float a) {
    float rough;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(rough) : "f"(a));
    return rough;
}
#endif

}  // namespace rootsweep::kernel
