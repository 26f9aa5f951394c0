#pragma once

#include <optional>
#include <vector>

#include "study/curve.hpp"
#include "study/diagram.hpp"

namespace rootsweep {

/// A place within a step where the direction, the orientation or the stability changes.
struct Change {
    Scaled u;
    std::optional<EventType> type;  ///< Absent where it comes by a jump, as at a pole.
    double frequency = 0;
    CurvePoint after;  ///< Just past it.
};

/// The changes between two points of a curve that are one step apart, in order and refined.
/// Absent when the step turns out to have jumped from one branch to another.
std::optional<std::vector<Change>> find_changes(Curve& curve, const CurvePoint& from, const CurvePoint& to);

}  // namespace rootsweep
