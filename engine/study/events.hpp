#pragma once

#include <map>
#include <optional>
#include <vector>

#include "numeric/problem_curve.hpp"
#include "study/diagram.hpp"

namespace rootsweep {

struct BranchPoint : CurvePoint {
    std::optional<Spectrum> spectrum;

    int unstable_count() const { return spectrum ? spectrum->unstable_count() : 0; }
    std::optional<Stability> stability() const { return stability_of(spectrum); }
};

/// The problem with the parameter as one more unknown, the last.
Problem with_parameter_as_unknown(const Problem& problem, const ParameterAxis& axis);

/// The roots of a square system as one parameter varies, with their stability. The problem must outlive it.
class BranchCurve : public ProblemCurve {
public:
    BranchCurve(const Problem& problem, const ParameterAxis& axis, std::span<const double> sizes);

    /// Adds the stability.
    BranchPoint described(CurvePoint point);
    /// A short step within one that was taken, with the stability, as a `Bracket` needs it.
    std::optional<BranchPoint> advance(const BranchPoint& from, double length, Stretch stretch);

private:
    int parameter_;
    std::vector<double> parameters_;
    StabilityAnalyser stability_;
};

/// A place within a step where the direction, the orientation or the stability changes.
struct Change {
    Scaled u;
    std::optional<EventType> type;  ///< Absent where only a determinant jumps, as at a pole.
    double frequency = 0;
    BranchPoint after;  ///< Just past it.
};

/// The changes between two points of a curve that are one step apart, in order and refined.
/// Absent when the step turns out to have jumped from one branch to another.
std::optional<std::vector<Change>> find_changes(BranchCurve& curve, const BranchPoint& from,
                                                const BranchPoint& to);

/// Symmetry puts many events at zero, which rounding would hide.
void drop_dust(Scaled& u);

/// What happens between two points on either side of a kink.
Change change_at_corner(const BranchPoint& before, const BranchPoint& after);

/// Keeps each event once, though several branches lead to it and rounding blurs it.
class EventLog {
public:
    /// `u` is the event's place on `curve`.
    void add(const Curve& curve, const Scaled& u, Event event);
    void remove_fold(const Scaled& u);
    /// By value.
    std::vector<Event> events() const;

private:
    std::multimap<double, std::pair<Scaled, Event>> entries_;  // By the scaled value.
};

}  // namespace rootsweep
