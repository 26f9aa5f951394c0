#pragma once

#include <cfenv>

// The proofs count every rounding, and NaN stands for "undefined".
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    __FINITE_MATH_ONLY__
#error "Rootsweep needs IEEE arithmetic: build it without -ffast-math, -Ofast and their parts"
#endif

namespace rootsweep {

/// Callers may trap on NaN or flush tiny numbers to zero, and the engine relies on neither being so.
class FloatingPointScope {
public:
    explicit FloatingPointScope(const std::fenv_t* wanted) {
        std::fegetenv(&outer_);
        std::fesetenv(wanted);
    }
    FloatingPointScope(const FloatingPointScope&) = delete;
    FloatingPointScope& operator=(const FloatingPointScope&) = delete;
    ~FloatingPointScope() { std::fesetenv(&outer_); }

private:
    std::fenv_t outer_{};
};

}  // namespace rootsweep
