#pragma once

#include <cmath>
#include <span>

#include "model/problem.hpp"

namespace rootsweep {

/// The same angle within the range of a periodic unknown. Any other unknown keeps its value.
inline double wrapped(const Unknown& unknown, double x) {
    // The two ends are one point, which belongs at the low end whichever way it was rounded.
    constexpr double rounding = 1e-15;
    const Range& range = unknown.range;
    if (!unknown.periodic) return x;
    return x - range.width() * std::floor((x - range.low.value) / range.width() + rounding);
}

inline void wrap_periodic(const Problem& problem, std::span<double> x) {
    for (std::size_t i = 0; i < x.size(); ++i) x[i] = wrapped(problem.system().unknowns[i], x[i]);
}

/// |a - b|, the short way round for a periodic unknown.
inline double gap_between(const Unknown& unknown, double a, double b) {
    return std::abs(unknown.periodic ? std::remainder(a - b, unknown.range.width()) : a - b);
}

}  // namespace rootsweep
