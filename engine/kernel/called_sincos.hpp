#pragma once

#include "kernel/math.hpp"

namespace rootsweep::kernel::math {

template <class Real>
struct SineAndCosine {
    Real sine;
    Real cosine;
};

template <class Real>
RS_NOINLINE SineAndCosine<Real> sine_and_cosine(Real a) {
    SineAndCosine<Real> both;
    sincos(a, both.sine, both.cosine);
    return both;
}

/// `sincos` for code that has many. A GPU's is inlined, and a hundred copies take seconds to compile.
template <class Real>
RS_INLINE void called_sincos(const Real& a, Real& sine, Real& cosine) {
#if RS_GPU
    const SineAndCosine<Real> both = sine_and_cosine(a);
    sine = both.sine;
    cosine = both.cosine;
#else
    sincos(a, sine, cosine);
#endif
}

}  // namespace rootsweep::kernel::math
