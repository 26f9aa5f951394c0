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

template <class Real>
RS_INLINE Real truth(const MaskOf<Real>& holds, const Real& a, const Real& b) {
    return only_if(is_defined(a) && is_defined(b), truth<Real>(holds));
}

template <class Real>
RS_INLINE Real power_of(const Real& a, const Real& b) {
    return only_if(is_defined(a) && is_defined(b) && (a != Real(0) || b >= Real(0)), library::pow(a, b));
}

namespace math {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists
#define RS_ROW(name, arity, help, kink, value, ...)                      \
    template <class Real>                                                \
    RS_INLINE Real name(const Real& a, [[maybe_unused]] const Real& b) { \
        return value;                                                    \
    }
RS_OPERATORS(RS_ROW)
#undef RS_ROW

// The library gives NaN outside a domain, but an infinity at a pole.
#define RS_ROW(name, help, source, traits, ...)                                              \
    template <class Real>                                                                    \
    RS_INLINE Real name(const Real& a) {                                                     \
        constexpr Stretch domain = Traits{RS_LIST traits}.domain;                            \
        if constexpr (domain.closed)                                                         \
            return library::name(a);                                                         \
        else if constexpr (!domain.has_high)                                                 \
            return only_if(a > Real(domain.low), library::name(a));                          \
        else                                                                                 \
            return only_if(a > Real(domain.low) && a < Real(domain.high), library::name(a)); \
    }
RS_FUNCTIONS(RS_ROW)
#undef RS_ROW
// NOLINTEND(bugprone-macro-parentheses)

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

}  // namespace rootsweep::kernel
