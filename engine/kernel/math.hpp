#pragma once

// The operations of the equation language on any lane type. NaN stands for undefined, and always spreads.
// A kernel that uses SIMD lanes puts kernel/lanes.hpp before this.

#include "kernel/scalar.hpp"

namespace rootsweep::kernel {

template <class Real>
RS_INLINE Real magnitude(const Real& a) {
    return library::fabs(a);
}

template <class Real>
RS_INLINE Real square(const Real& a) {
    return a * a;
}

template <class Real>
RS_INLINE Real larger(const Real& a, const Real& b) {
    return select(a > b, a, b);
}

template <class Real>
RS_INLINE Real smaller(const Real& a, const Real& b) {
    return select(a < b, a, b);
}

template <class Real>
RS_INLINE MaskOf<Real> is_finite(const Real& a) {
    return magnitude(a) <= Real(Limits<ScalarOf<Real>>::largest);
}

template <class Real>
RS_INLINE MaskOf<Real> is_defined(const Real& a) {
    return a == a;  // NOLINT(misc-redundant-expression): false for NaN
}

template <class Real>
RS_INLINE Real only_if(const MaskOf<Real>& defined, const Real& value) {
    return select(defined, value, Real(not_a_number()));
}

template <class Real>
RS_INLINE Real truth(const MaskOf<Real>& holds) {
    return select(holds, Real(1), Real(0));
}

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name
#define RS_UNARY(name, formula)          \
    template <class Real>                \
    RS_INLINE Real name(const Real& a) { \
        return formula;                  \
    }
#define RS_BINARY(name, formula)                        \
    template <class Real>                               \
    RS_INLINE Real name(const Real& a, const Real& b) { \
        return formula;                                 \
    }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
/// One row for each operation, under its name in the table of operations.
#define RS_OPERATIONS(UNARY, BINARY)                                                                           \
    BINARY(add, a + b)                                                                                         \
    BINARY(subtract, a - b)                                                                                    \
    BINARY(multiply, (a * b))                                                                                  \
    BINARY(divide, only_if(b != Real(0), a / b))                                                               \
    UNARY(negate, -a)                                                                                          \
    BINARY(pow, only_if(is_defined(a) && is_defined(b) && (a != Real(0) || b >= Real(0)), library::pow(a, b))) \
    UNARY(exp, library::exp(a))                                                                                \
    UNARY(log, only_if(a > Real(0), library::log(a)))                                                          \
    UNARY(log2, only_if(a > Real(0), library::log2(a)))                                                        \
    UNARY(log10, only_if(a > Real(0), library::log10(a)))                                                      \
    UNARY(expm1, library::expm1(a))                                                                            \
    UNARY(log1p, only_if(a > Real(-1), library::log1p(a)))                                                     \
    UNARY(sqrt, library::sqrt(a))                                                                              \
    UNARY(cbrt, library::cbrt(a))                                                                              \
    BINARY(hypot, only_if(is_defined(a) && is_defined(b), library::hypot(a, b)))                               \
    UNARY(abs, magnitude(a))                                                                                   \
    UNARY(sign, select(a > Real(0), Real(1), select(a < Real(0), Real(-1), a)))                                \
    BINARY(min, only_if(is_defined(a), smaller(a, b)))                                                         \
    BINARY(max, only_if(is_defined(a), larger(a, b)))                                                          \
    UNARY(sin, library::sin(a))                                                                                \
    UNARY(cos, library::cos(a))                                                                                \
    UNARY(tan, library::tan(a))                                                                                \
    UNARY(asin, library::asin(a))                                                                              \
    UNARY(acos, library::acos(a))                                                                              \
    UNARY(atan, library::atan(a))                                                                              \
    BINARY(atan2, only_if(a != Real(0) || b != Real(0), library::atan2(select(a == Real(0), Real(0), a), b)))  \
    UNARY(sinh, library::sinh(a))                                                                              \
    UNARY(cosh, library::cosh(a))                                                                              \
    UNARY(tanh, library::tanh(a))                                                                              \
    UNARY(asinh, library::asinh(a))                                                                            \
    UNARY(acosh, library::acosh(a))                                                                            \
    UNARY(atanh, only_if(magnitude(a) < Real(1), library::atanh(a)))                                           \
    UNARY(erf, library::erf(a))                                                                                \
    UNARY(erfc, library::erfc(a))                                                                              \
    BINARY(less, only_if(is_defined(a) && is_defined(b), truth<Real>(a < b)))                                  \
    BINARY(less_equal, only_if(is_defined(a) && is_defined(b), truth<Real>(a <= b)))                           \
    BINARY(equal, only_if(is_defined(a) && is_defined(b), truth<Real>(a == b)))                                \
    BINARY(where_defined, only_if(is_defined(b), a))
// clang-format on

namespace math {

RS_OPERATIONS(RS_UNARY, RS_BINARY)

template <class Real>
RS_INLINE Real choose(const Real& condition, const Real& yes, const Real& no) {
    return only_if(is_defined(condition), select(condition != Real(0), yes, no));
}

template <class Real>
RS_INLINE void sincos(const Real& a, Real& sine, Real& cosine) {
#if RS_GPU
    if constexpr (sizeof(Real) == sizeof(double)) {
        ::sincos(a, &sine, &cosine);
    } else {
        ::sincosf(a, &sine, &cosine);
    }
#else
    sine = library::sin(a);
    cosine = library::cos(a);
#endif
}

}  // namespace math

#undef RS_UNARY
#undef RS_BINARY

}  // namespace rootsweep::kernel
