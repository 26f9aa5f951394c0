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

/// Polishing may carry a root over the ends of a period, and it is then judged again at the point that this
/// gives. One that falls outside on both sides is kept at the low end, so that each root has one place. False
/// if it stays.
inline bool move_into_period(const Problem& problem, std::span<double> x) {
    bool moved = false;
    for (std::size_t i = 0; i < x.size(); ++i) {
        const Unknown& unknown = problem.system().unknowns[i];
        double inside = wrapped(unknown, x[i]);
        if (inside == x[i]) continue;
        if (inside > unknown.range.high.value - 1e-8 * unknown.range.width()) inside -= unknown.range.width();
        moved = moved || std::abs(inside - x[i]) > unknown.range.width() / 2;
        x[i] = inside;
    }
    return moved;
}

/// `x`, moved by whole periods to lie nearest to `target`.
inline double image_near(const Unknown& unknown, double x, double target) {
    return unknown.periodic ? x + unknown.range.width() * std::round((target - x) / unknown.range.width())
                            : x;
}

/// |a - b|, the short way round for a periodic unknown.
inline double gap_between(const Unknown& unknown, double a, double b) {
    return std::abs(unknown.periodic ? std::remainder(a - b, unknown.range.width()) : a - b);
}

}  // namespace rootsweep
