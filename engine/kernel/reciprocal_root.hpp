#pragma once

// 1/sqrt(a) to an ulp or two, and not finite unless a is positive and normal. A square root and a division
// take several times as long as the processor's own estimate with Newton's steps on it.

#include "kernel/math.hpp"

namespace rootsweep::kernel {

template <class Real>
RS_INLINE Real reciprocal_root(const Real& a) {
    return Real(1) / library::sqrt(a);
}

/// Triples the correct bits.
template <class Real>
RS_INLINE Real refined_reciprocal_root(const Real& a, const Real& rough) {
    const Real error = Real(1) - a * rough * rough;
    return rough + rough * error * (Real(0.5) + Real(0.375) * error);
}

#if RS_GPU
RS_INLINE double reciprocal_root(double a) {
    double rough;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(a));
    return refined_reciprocal_root(a, rough);
}

RS_INLINE float reciprocal_root(float a) {
    float root;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(a));
    return root;
}
#elif defined(RS_VECTOR_BYTES) && defined(__AVX512DQ__)
template <int Parts>
RS_INLINE Lanes<double, Parts> reciprocal_root(const Lanes<double, Parts>& a) {
    Lanes<double, Parts> rough = a;
    rough.part[0] = __builtin_ia32_rsqrt14pd512_mask(a.part[0], a.part[0], 0xff);
    if constexpr (Parts == 2) rough.part[1] = __builtin_ia32_rsqrt14pd512_mask(a.part[1], a.part[1], 0xff);
    return refined_reciprocal_root(a, rough * (1.5 - 0.5 * a * rough * rough));
}
#endif

}  // namespace rootsweep::kernel
