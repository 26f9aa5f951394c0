#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "numeric/residual_map.hpp"

namespace rootsweep {

/// A point, in coordinates in which 1 is a long way. The last is the *level*, such as a diagram's parameter.
using Scaled = std::vector<double>;

struct CurvePoint {
    Scaled u;
    Scaled tangent;  ///< Of length 1, in the direction of travel.
    /// Of the Jacobian bordered by the tangent. It changes its sign at a simple branch point.
    Determinant determinant;
    /// Whether the level grows. Where it stands still, whether it grew before.
    bool rising = true;
};

double dot(std::span<const double> a, std::span<const double> b);
double distance(std::span<const double> a, std::span<const double> b);
Scaled chord_of(const Scaled& from, Scaled to);
/// The point `share` of the way from a to b.
Scaled between(const Scaled& a, const Scaled& b, double share);

/// The solutions of n equations F(u) = 0 in n + 1 unknowns, by pseudo-arclength continuation (Keller 1977;
/// Allgower and Georg 1990). From the point u0 with tangent t0, a step of length h predicts p = u0 + h t0.
/// Newton's method corrects that, within the plane that is square to t0, and one more solve gives the
/// tangent:
///
///     F(u) = 0,  t0 . (u - p) = 0;        F'(u) t = 0,  t0 . t = 1.
///
/// Both take the Jacobian with t0 as its last row, which stays regular at a fold. A step that may have
/// slipped to another branch is refused. This class takes single steps, and `Walker` joins them. The map must
/// outlive it.
class Curve {
public:
    /// Rounding errors may move a point of an ill-conditioned curve this far. Closer branches are not told
    /// apart.
    static constexpr double blur = 1e-9;

    /// What is known of the stretch that a step covers.
    enum class Stretch {
        new_,     ///< Nothing, so the step must show that it kept to its branch.
        covered,  ///< A longer step has passed over it.
        corner,   ///< It is very short, and may turn sharply.
    };

    /// What keeps a point out.
    struct Barrier {
        int position = 0;           ///< Of the coordinate or the condition.
        std::optional<double> end;  ///< Of the coordinate's range. Absent for a condition.
    };

    /// A point at a given level.
    struct Cut {
        Scaled u;
        bool is_regular =
            true;  ///< Otherwise the root there is multiple, or absent, and `u` is interpolated.
    };

    explicit Curve(ResidualMap& map) : map_(map) {}
    virtual ~Curve() = default;

    /// Absent where the curve may go.
    virtual std::optional<Barrier> barrier_at(const Scaled& /*u*/) { return std::nullopt; }
    /// Of all points that mean the same as `u`, as angles a turn apart do, the nearest to `target`.
    virtual Scaled nearest_copy(Scaled u, const Scaled& /*target*/) const { return u; }

    double separation(const Scaled& a, const Scaled& b) const { return distance(a, nearest_copy(b, a)); }
    bool contains(const Scaled& u) { return !barrier_at(u); }
    /// Where the curve leaves, between a point inside and one outside.
    std::pair<Scaled, Barrier> exit_between(Scaled inside, Scaled outside);
    /// Whether the equations are undefined just ahead.
    bool ends_at_domain(const CurvePoint& point);

    /// The curve at a regular root, heading for higher (+1) or lower (-1) levels.
    std::optional<CurvePoint> start(Scaled u, int direction);
    /// The curve near `u`, in the direction that is nearer to `heading`.
    std::optional<CurvePoint> start(Scaled u, const Scaled& heading) {
        return correct(u, heading) ? describe(std::move(u), heading) : std::nullopt;
    }
    /// The point `length` further on. Absent when that is too far to be sure of staying on the branch.
    std::optional<CurvePoint> advance(const CurvePoint& from, double length, Stretch stretch);
    /// The first point beyond a kink that turns too far for `advance`.
    std::optional<CurvePoint> turn_corner(const CurvePoint& corner);
    /// Points of the other branch, `length` to each side of where it crosses the one that `near` is on.
    std::vector<CurvePoint> branch_off(const Scaled& crossing, const CurvePoint& near, double length);
    /// Where the curve between a and b, which does not turn back, has this level.
    Cut at_level(Scaled a, Scaled b, double level);

protected:
    static constexpr int most_newton_steps = 12;
    /// A Newton step this short leaves only rounding error behind.
    static double negligible_step(std::span<const double> u);
    /// Of the Jacobian at the branch point that is near. Empty if it cannot be found.
    std::vector<double> left_null_vector(const CurvePoint& near);

    bool correct(Scaled& u, const Scaled& normal, double step_length = 1, double slowest_start = HUGE_VAL);

private:
    std::optional<CurvePoint> describe(Scaled u, const Scaled& heading);

    ResidualMap& map_;
};

/// No bracket gets narrower than a few roundings.
inline constexpr double finest_width = 1e-15;

/// Two points within one step, between which an event lies. A *test function* tells its sides apart
/// (Kuznetsov, Elements of Applied Bifurcation Theory, chapter 10). Here it returns a sign, a count, or
/// whatever else is constant between events.
template <class Point>
struct Bracket {
    Point before;
    Point after;

    double width() const { return distance(before.u, after.u); }
    Scaled middle() const { return between(before.u, after.u, 0.5); }

    /// Bisects towards a place where `test` changes from its value at `before`. False when the curve does not
    /// lead from one end to the other. `curve.advance` must give a Point.
    template <class AnyCurve, class Test>
    bool narrow(AnyCurve& curve, const Test& test, double wanted = finest_width) {
        // Off centre, so that a symmetric step does not land on the singular point itself.
        constexpr double split = 0.4871;
        const auto first = std::invoke(test, before);
        for (double last = HUGE_VAL; width() > wanted;) {
            if (width() > 0.9 * last) return false;
            last = width();
            std::optional<Point> inner = curve.advance(before, split * last, Curve::Stretch::covered);
            if (!inner) return false;
            Point& end = std::invoke(test, *inner) == first ? before : after;
            end = *std::move(inner);
        }
        return true;
    }

    /// The same in far fewer steps, towards a zero of a smooth `gauge` that is positive at one end only: by
    /// the Illinois form of regula falsi (Dowell and Jarratt 1971).
    template <class AnyCurve, class Gauge>
    bool home_in(AnyCurve& curve, const Gauge& gauge, double wanted) {
        constexpr int most_steps = 60;
        std::array<double, 2> heights{gauge(before), gauge(after)};
        const bool starts_above = heights[0] > 0;
        for (int count = 0, last_side = -1, repeats = 0; width() > wanted; ++count) {
            const double reach = dot(before.tangent, chord_of(before.u, after.u));
            const double margin = std::min(0.4, 0.4 * wanted / width());
            const double secant = heights[0] / (heights[0] - heights[1]);
            const double share =
                repeats < 3 && std::isfinite(secant) ? std::clamp(secant, margin, 1 - margin) : 0.4871;
            std::optional<Point> inner = curve.advance(before, share * reach, Curve::Stretch::covered);
            if (!inner) inner = curve.advance(before, 0.4871 * reach, Curve::Stretch::covered);
            if (!inner || count == most_steps) return false;
            const double height = gauge(*inner);
            const int side = (height > 0) == starts_above ? 0 : 1;
            repeats = side == std::exchange(last_side, side) ? repeats + 1 : 0;
            if (repeats > 0) heights[1 - side] /= 2;
            heights[side] = height;
            (side == 0 ? before : after) = *std::move(inner);
        }
        return true;
    }
};

}  // namespace rootsweep
