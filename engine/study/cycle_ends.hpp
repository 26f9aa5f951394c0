#pragma once

#include "dynamics/cycle_curve.hpp"
#include "study/diagram.hpp"

// The ways in which a branch of cycles ends within the axis.

namespace rootsweep {

/// How a cycle differs from a steady state, and from a shorter one run twice, at even steps in time and in
/// the curve's units. A branch that runs into either would come out of it again, as itself shifted by half a
/// period.
class CycleShape {
public:
    CycleShape(const Piecewise& cycle, const CycleCurve& curve);

    /// Whether a step from `before` to this has gone through one of those.
    bool has_passed_an_end(const CycleShape& before) const;
    /// Whether such a step has come to a shorter cycle, run twice.
    bool has_halved(const CycleShape& before) const;
    double size() const;
    bool has_vanished() const;

private:
    double difference_of_halves() const;
    bool is_nearly_twice() const { return difference_of_halves() < size() / 2; }

    std::vector<double> wave_;
    std::vector<double> halves_;
};

/// The cycle of no size at a Hopf point.
Cycle cycle_at_hopf(const Event& hopf);

/// Whether a shrinking cycle is all but at this Hopf point, with none of the levels left between them.
bool has_reached(const Event& hopf, const Cycle& cycle, const CycleShape& shape, const Problem& problem,
                 const CycleCurve& curve, std::span<const double> levels);

/// The saddle or saddle-node, if the cycle at this point is all but a homoclinic orbit. The problem is at
/// the point's value, and `shortest_period` is that of the branch so far.
std::optional<std::vector<double>> saddle_reached(const CurvePoint& point, double shortest_period,
                                                  const Problem& problem, const CycleCurve& curve);

/// The first unknown in which the cycle lies very far beyond the box. That is a box of starts, so a cycle may
/// well leave it.
std::optional<int> unknown_far_out(const Cycle& cycle, const Problem& problem);

}  // namespace rootsweep
