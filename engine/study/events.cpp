#include "study/events.hpp"

#include <algorithm>
#include <cmath>

namespace rootsweep {
namespace {

// Off centre, so that a symmetric step does not land on the singular point itself.
constexpr double split = 0.4871;
// Nearer to a branch point than this share of a step, tangents are mostly rounding error.
constexpr double coarse_share = 1.0 / 2048;
constexpr double finest_width = 1e-15;
constexpr int most_changes_in_a_step = 16;

bool same_orientation(const BranchPoint& a, const BranchPoint& b) {
    return a.orientation == b.orientation;
}

bool same_direction(const BranchPoint& a, const BranchPoint& b) {
    return a.rising() == b.rising();
}

bool same_stability(const BranchPoint& a, const BranchPoint& b) {
    return a.unstable_count() == b.unstable_count();
}

bool alike(const BranchPoint& a, const BranchPoint& b) {
    return same_orientation(a, b) && same_direction(a, b) && same_stability(a, b);
}

struct Bracket {
    BranchPoint before;
    BranchPoint after;

    double width() const { return distance(before.u, after.u); }
    Scaled middle() const { return between(before.u, after.u, 0.5); }

    /// Bisects until it is `wanted` wide. False when the curve does not lead from one end to the other.
    bool narrow(BranchCurve& curve, double wanted, bool (*same)(const BranchPoint&, const BranchPoint&)) {
        for (double last = HUGE_VAL; width() > wanted;) {
            if (width() > 0.9 * last) return false;
            last = width();
            std::optional<BranchPoint> inner = curve.described(curve.advance(before, split * last));
            if (!inner) return false;
            (same(before, *inner) ? before : after) = std::move(*inner);
        }
        return true;
    }
};

/// `outer` is the size of the determinant a good way off.
std::optional<Change> branch_point(BranchCurve& curve, Bracket bracket, double outer) {
    Change change{.u = bracket.middle(), .after = bracket.after};
    // At a pole the determinant changes sign through infinity.
    if (std::min(bracket.before.log2_determinant, bracket.after.log2_determinant) > outer - 2) return change;
    change.type = EventType::branch;
    const std::optional<Curve::Crossing> crossing = curve.find_crossing(bracket.before);
    if (crossing && distance(crossing->u, change.u) <= 16 * bracket.width()) {
        if (!crossing->is_exact) return std::nullopt;
        change.u = crossing->u;
    } else {
        bracket.narrow(curve, finest_width, same_orientation);
        change.u = bracket.middle();
    }
    return change;
}

Change fold(BranchCurve& curve, Bracket bracket) {
    Change change{.type = EventType::fold, .after = bracket.after};
    bracket.narrow(curve, finest_width, same_direction);
    change.u = bracket.middle();
    return change;
}

/// The eigenvalue with the least positive real part.
std::complex<double> weakest_growth(const BranchPoint& point) {
    return point.spectrum->eigenvalues[point.unstable_count() - 1];
}

/// Eigenvalues cross the imaginary axis in pairs here: one alone would have changed a determinant's sign.
Change stability_change(BranchCurve& curve, Bracket bracket, const BranchPoint& from, const BranchPoint& to) {
    Change change{.after = bracket.after};
    bracket.narrow(curve, finest_width, same_stability);
    change.u = bracket.middle();
    const int gained = bracket.after.unstable_count() - bracket.before.unstable_count();
    const BranchPoint& far = gained > 0 ? to : from;
    if (gained % 2 != 0 || far.unstable_count() == 0) return change;
    const std::complex<double> crossing = weakest_growth(gained > 0 ? bracket.after : bracket.before);
    // At a kink or a pole they jump across.
    if (crossing.real() > 1e-3 * weakest_growth(far).real() + 1e-9 * std::abs(crossing)) return change;
    change.frequency = std::abs(crossing.imag());
    change.type = change.frequency > 1e3 * crossing.real() ? EventType::hopf : EventType::branch;
    return change;
}

}  // namespace

BranchCurve::BranchCurve(const Problem& problem, const ParameterAxis& axis)
    : Curve(with_parameter_as_unknown(problem, axis.parameter,
                                      {{axis.range.low}, {axis.range.high}, axis.range.log})),
      parameter_(axis.parameter),
      parameters_(problem.parameter_values().begin(), problem.parameter_values().end()),
      stability_(problem) {}

std::optional<BranchPoint> BranchCurve::described(std::optional<CurvePoint> point) {
    if (!point) return std::nullopt;
    parameters_[parameter_] = value(point->u);
    std::optional<Spectrum> spectrum = stability_(unknowns(point->u), parameters_, Status::certified);
    return BranchPoint{*std::move(point), std::move(spectrum)};
}

std::optional<std::vector<Change>> find_changes(BranchCurve& curve, const BranchPoint& from,
                                                const BranchPoint& to) {
    std::vector<Change> changes;
    if (alike(from, to)) return changes;
    const double coarse = coarse_share * distance(from.u, to.u);
    for (BranchPoint reached = from; !alike(reached, to); reached = changes.back().after) {
        Bracket bracket{reached, to};
        if (changes.size() == most_changes_in_a_step || !bracket.narrow(curve, coarse, alike))
            return std::nullopt;
        if (!same_orientation(bracket.before, bracket.after)) {
            const double outer = std::max(from.log2_determinant, to.log2_determinant);
            std::optional<Change> change = branch_point(curve, std::move(bracket), outer);
            if (!change) return std::nullopt;
            changes.push_back(std::move(*change));
        } else if (!same_direction(bracket.before, bracket.after)) {
            changes.push_back(fold(curve, std::move(bracket)));
        } else {
            changes.push_back(stability_change(curve, std::move(bracket), from, to));
        }
    }
    // Symmetry puts many events at zero, which rounding would hide.
    for (Change& change : changes) {
        for (double& coordinate : change.u)
            coordinate = std::abs(coordinate) < 4 * finest_width ? 0 : coordinate;
    }
    return changes;
}

}  // namespace rootsweep
