#pragma once

#include "dynamics/cycle_curve.hpp"
#include "study/diagram.hpp"

namespace rootsweep {

/// A place within a step along a branch of cycles.
struct CycleChange {
    std::optional<EventType> type;  ///< Absent where it only turns back, with no multiplier to show for it.
    Scaled u;
    CyclePoint before;  ///< Just short of it.
};

/// The changes between two points that are one step apart, in order. Absent when the step must be shorter to
/// tell them apart.
std::optional<std::vector<CycleChange>> find_cycle_changes(CycleCurve& curve, const CyclePoint& from,
                                                           const CyclePoint& to);

Stability stability_of_cycle(const Eigenvalues& multipliers);

}  // namespace rootsweep
