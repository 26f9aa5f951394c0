#pragma once

#include <algorithm>
#include <cmath>

#include "sweep/job.hpp"

namespace rootsweep::gui {

/// How far `value` is from the low end to the high one: the inverse of `Axis::at`.
inline double shareOf(const Axis& axis, double value) {
    if (axis.log) return std::log(value / axis.low) / std::log(axis.high / axis.low);
    return (value - axis.low) / (axis.high - axis.low);
}

/// The stretch between two shares of an axis; they may lie beyond 0 and 1.
inline Axis partOf(const Axis& axis, double from, double to) {
    const auto at = [&](double share) {
        if (axis.log) return axis.low * std::pow(axis.high / axis.low, share);
        return axis.low + share * (axis.high - axis.low);
    };
    return {.low = at(from), .high = at(to), .log = axis.log};
}

inline double valueAt(const Axis& axis, double share) {
    return partOf(axis, share, share).low;
}

/// The width over the size of the numbers: about 1e-16 when the ends are neighbouring doubles.
inline double relativeWidth(const Axis& axis) {
    return (axis.high - axis.low) / std::max(std::abs(axis.low), std::abs(axis.high));
}

/// Whether ticks and pixels can be worked out for it.
inline bool isDrawable(const Axis& axis) {
    constexpr double largest = 1e240;
    return std::abs(axis.low) < largest && std::abs(axis.high) < largest &&
           axis.high - axis.low > 1 / largest && relativeWidth(axis) > 4e-15 &&
           (!axis.log || (axis.low > 0 && axis.high / axis.low < largest));
}

}  // namespace rootsweep::gui
