#pragma once

#include "model/system.hpp"
#include "numeric/collocation.hpp"
#include "numeric/walker.hpp"

namespace rootsweep {

/// A curve of solutions of a collocation, whose last constant is the level. Its coordinates are the nodes'
/// values, weighted so that a length is a root mean square over the interval, and then the constants. The
/// walker needs them to stay what they are, so it goes in *legs*, and between those the mesh adapts.
class MeshCurve : private ResidualMap, public Curve {
public:
    /// A solution and a direction, on any mesh.
    struct Seed {
        Piecewise at;
        Piecewise heading;
    };
    /// Returns false to refuse the step. Both points are on the present mesh.
    using Visit = std::function<bool(const CurvePoint& from, const CurvePoint& to)>;

    /// Towards higher (+1) or lower (-1) levels.
    static Seed along_level(const Piecewise& solution, int direction);

    /// Follows the curve until the visit calls `finish`, which gives `finished`, or it is lost. `on_leg`
    /// hears of the first point on each mesh.
    Walker::End follow(Seed seed, const Pace& pace, const std::function<void(const CurvePoint&)>& on_leg,
                       const Visit& visit, const Stop& stop);
    void finish() { is_finished_ = true; }

    /// Makes the seed's mesh the present one, and gives its coordinates.
    CurvePoint adopt(const Seed& seed);
    Piecewise solution(const Scaled& u) const;
    Seed seed_at(const CurvePoint& point) const;
    /// The parameter's value, and its level.
    double value(const Scaled& u) const { return unscaled(u.size() - 1, u.back()); }
    double level_of(double value) const { return (levels_.log ? std::log(value) : value) / level_length(); }
    /// The point of a step, which does not turn back, that has this level.
    std::optional<Scaled> cut(const CurvePoint& from, const CurvePoint& to, double level);
    /// As `branch_off`, and if it can be, so near that none of the levels lies between.
    std::vector<Seed> other_branch(const Scaled& crossing, const CurvePoint& near, double length,
                                   std::span<const double> levels);

protected:
    /// The first `logarithmic` constants are positive, and count by their ratios.
    MeshCurve(const Problem& rates, int states, Collocation::Conditions conditions, Range levels,
              MeshRule rule, int logarithmic = 0);

    /// The length that counts as large for each unknown, for its errors.
    virtual Piecewise scales_for(const Piecewise& solution) = 0;
    /// The same for steps along the curve: for each state, and each constant but the level. It is called as a
    /// leg begins.
    virtual std::vector<double> begin_leg(const Seed& seed) = 0;

    Collocation collocation_;

private:
    std::span<const double> linearize(std::span<const double> u) override;
    bool factor(std::span<const double> border) override;
    bool solve(std::span<double> vector, bool is_transposed) override;
    Determinant determinant() const override { return collocation_.determinant(); }

    double level_length() const {
        return levels_.log ? std::log(levels_.high.value / levels_.low.value) : levels_.width();
    }
    bool is_logarithmic(std::size_t k) const;
    double unscaled(std::size_t k, double u) const;
    double stretch(std::size_t k, double x) const {
        return is_logarithmic(k) ? x * lengths_[k] : lengths_[k];
    }
    std::optional<Scaled> cut_by_steps(const CurvePoint& from, const CurvePoint& to, double level);
    std::optional<CurvePoint> start_leg(Seed seed);
    bool has_outgrown_mesh(const Piecewise& solution);
    std::vector<double> errors_of(const Piecewise& solution) {
        return collocation_.interval_errors(solution, scales_for(solution));
    }

    Range levels_;
    MeshRule rule_;
    int logarithmic_;
    std::size_t first_constant_ = 0;
    std::vector<double> lengths_;  // Of a unit of each coordinate.
    std::vector<double> origins_;  // Where each is zero, so that an offset costs the steps no digits.
    std::vector<double> x_;
    bool is_finished_ = false;
};

/// The positions of the ascending levels that lie beyond `from` and up to `to`, in that order.
std::vector<std::size_t> levels_between(std::span<const double> levels, double from, double to);

/// The determinant over that of `beside`, which makes it a smooth gauge for a branch point.
inline double relative_determinant(const CurvePoint& point, const CurvePoint& beside) {
    return point.determinant.sign * std::exp2(point.determinant.log2_size - beside.determinant.log2_size);
}

/// Where a line through the gauge's values at the bracket's ends has its zero.
template <class Point, class Gauge>
Scaled secant_point(const Bracket<Point>& bracket, const Gauge& gauge) {
    const double share = gauge(bracket.before) / (gauge(bracket.before) - gauge(bracket.after));
    return between(bracket.before.u, bracket.after.u, share >= 0 && share <= 1 ? share : 0.5);
}

}  // namespace rootsweep
