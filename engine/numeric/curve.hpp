#pragma once

#include <optional>
#include <span>
#include <vector>

#include "numeric/newton.hpp"

namespace rootsweep {

/// The unknowns, scaled so that each range has length 1. The last is the *level*, such as a diagram's
/// parameter.
using Scaled = std::vector<double>;

struct CurvePoint {
    Scaled u;
    Scaled tangent;  ///< Of length 1, in the direction of travel.
    /// The sign and size of the determinant of the Jacobian over the tangent. It is zero at branch points.
    int orientation = 1;
    double log2_determinant = 0;
    /// Whether the level grows. Where it stands still, whether it grew before.
    bool rising = true;
};

double dot(std::span<const double> a, std::span<const double> b);
double distance(std::span<const double> a, std::span<const double> b);
/// The point `share` of the way from a to b.
Scaled between(const Scaled& a, const Scaled& b, double share);

/// The problem with a parameter as one more unknown, the last, over the given range.
Problem with_parameter_as_unknown(const Problem& problem, int parameter, const Range& range);

/// The solutions of n equations in n + 1 unknowns, followed by pseudo-arclength continuation (Keller 1977): a
/// step along the tangent, then Newton's method back to the curve within the plane square to that tangent.
class Curve {
public:
    /// What is known of the stretch that a step covers.
    enum class Stretch {
        new_,     ///< Nothing, so the step must show that it kept to its branch.
        covered,  ///< A longer step has passed over it.
        corner,   ///< It is very short, and may turn sharply.
    };

    /// What keeps a point out.
    struct Barrier {
        enum class Kind { range, condition };
        Kind kind = Kind::range;
        int position = 0;  ///< Of the unknown or the condition.
    };

    /// A point at a given level.
    struct Cut {
        Scaled u;
        bool is_regular = true;  ///< Otherwise the root there is multiple, or absent, and `u` is rough.
    };

    /// A point where two branches cross, or nearly.
    struct Crossing {
        Scaled u;
        bool is_exact = false;  ///< Otherwise the branches pass each other with a gap.
    };

    /// `sizes` are typical magnitudes of the unknowns, if known. One that is far below its range's width gets
    /// a scale that is linear up to that size and logarithmic beyond, lest its folds be too sharp to follow.
    explicit Curve(const Problem& problem, std::span<const double> sizes = {});
    Curve(const Curve&) = delete;
    Curve& operator=(const Curve&) = delete;

    Scaled scaled(std::span<const double> x, double value) const;
    double scaled_value(double value) const { return scale(size_, value); }
    /// All but the last. Periodic ones are wrapped.
    std::vector<double> unknowns(const Scaled& u) const;
    double value(const Scaled& u) const { return unscale(size_, u.back()); }
    /// As `distance`, but the short way round for periodic unknowns.
    double separation(const Scaled& a, const Scaled& b) const;
    /// Absent when it is in the box, give or take rounding, and meets the conditions.
    std::optional<Barrier> barrier_at(const Scaled& u);
    bool contains(const Scaled& u) { return !barrier_at(u); }
    /// Where the curve leaves, between a point inside and one outside.
    std::pair<Scaled, Barrier> exit_between(Scaled inside, Scaled outside);
    /// Whether the equations are undefined just ahead.
    bool ends_at_domain(const CurvePoint& point);

    /// The curve at a regular root, heading for higher (+1) or lower (-1) values.
    std::optional<CurvePoint> start(Scaled u, int direction);
    /// The curve near `u`, in the direction that is nearer to `heading`.
    std::optional<CurvePoint> start(Scaled u, const Scaled& heading) {
        return correct(u, heading) ? describe(std::move(u), heading) : std::nullopt;
    }
    /// The point `length` further on. Absent when that is too far to be sure of staying on the branch.
    std::optional<CurvePoint> advance(const CurvePoint& from, double length, Stretch stretch = Stretch::new_);
    /// The first point beyond a kink that turns too far for `advance`.
    std::optional<CurvePoint> turn_corner(const CurvePoint& corner);
    /// Points of the other branch, `length` to each side of where it crosses the one that `near` is on.
    std::vector<CurvePoint> branch_off(const Scaled& crossing, const CurvePoint& near, double length);
    /// Where the curve between a and b, which does not turn back, has the scaled value `level`.
    Cut at_level(Scaled a, Scaled b, double level);
    /// Newton's method on Moore's (1980) extended system, which is regular at a simple branch point.
    std::optional<Crossing> find_crossing(const CurvePoint& near);

private:
    double scale(int coordinate, double x) const;
    double unscale(int coordinate, double u) const;
    void load(const Scaled& u);
    const Unknown& unknown(int coordinate) const { return problem_.system().unknowns[coordinate]; }
    template <class Visit>
    void for_each_slope(const Visit& visit) const;
    void evaluate(const Scaled& u);
    bool factor(const Scaled& normal);
    bool correct(Scaled& u, const Scaled& normal, double step_length = 1, double slowest_start = HUGE_VAL);
    std::optional<CurvePoint> describe(Scaled u, const Scaled& heading);
    std::vector<double> left_null_vector(const CurvePoint& near);
    std::vector<double> moore_residual(const std::vector<double>& state, const std::vector<double>& weights);

    Problem problem_;
    int size_;                     // The equations.
    std::vector<double> knees_;    // Where each scale turns from linear to logarithmic, or 0.
    std::vector<double> lengths_;  // Of the ranges, in their own scales.
    Linearization linearization_{problem_};
    Evaluator conditions_{problem_.conditions()};
    LinearSolver solver_{size_ + 1};
    Scaled along_level_;
    std::vector<double> x_;  // The point last loaded.
};

}  // namespace rootsweep
