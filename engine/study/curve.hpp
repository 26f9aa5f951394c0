#pragma once

#include <optional>
#include <span>
#include <vector>

#include "study/linear_solver.hpp"
#include "study/parameter_axis.hpp"
#include "study/stability.hpp"

namespace rootsweep {

/// The unknowns and then the parameter, scaled so that each range has length 1.
using Scaled = std::vector<double>;

struct CurvePoint {
    Scaled u;
    Scaled tangent;  ///< Of length 1, in the direction of travel.
    /// The sign and size of the determinant of the Jacobian over the tangent. It is zero at branch points.
    int orientation = 1;
    double log2_determinant = 0;
    std::optional<Spectrum> spectrum;

    bool rising() const { return tangent.back() > 0; }
    int unstable_count() const { return spectrum ? spectrum->unstable_count() : 0; }
};

double dot(std::span<const double> a, std::span<const double> b);
double distance(std::span<const double> a, std::span<const double> b);
/// The point `share` of the way from a to b.
Scaled between(const Scaled& a, const Scaled& b, double share);

/// The solutions of a square system as one parameter varies, followed by pseudo-arclength continuation
/// (Keller 1977). The problem must outlive it.
class Curve {
public:
    /// How far a step may turn and stray from its prediction.
    enum class Bend { smooth, corner };

    /// A point where two branches cross, or nearly.
    struct Crossing {
        Scaled u;
        bool is_exact = false;  ///< Otherwise the branches pass each other with a gap.
    };

    Curve(const Problem& problem, const ParameterAxis& axis);
    Curve(const Curve&) = delete;
    Curve& operator=(const Curve&) = delete;

    Scaled scaled(std::span<const double> x, double value) const;
    double scaled_value(double value) const { return scale(size_, value); }
    /// Periodic unknowns are wrapped.
    std::vector<double> unknowns(const Scaled& u) const;
    double value(const Scaled& u) const { return unscale(size_, u.back()); }
    /// As `distance`, but the short way round for periodic unknowns.
    double separation(const Scaled& a, const Scaled& b) const;
    /// Whether it is in the box and the parameter's range, give or take rounding, and meets the conditions.
    bool contains(const Scaled& u);

    /// The curve at a regular root, heading for higher (+1) or lower (-1) values.
    std::optional<CurvePoint> start(Scaled u, int direction);
    /// The point `length` further on. Absent when that is too far to be sure of staying on the branch.
    std::optional<CurvePoint> advance(const CurvePoint& from, double length, Bend bend = Bend::smooth);
    /// Where the curve between a and b, which does not turn back, has the scaled value `level`.
    std::optional<Scaled> at_level(Scaled a, Scaled b, double level);
    /// Newton's method on Moore's (1980) extended system, which is regular at a simple branch point.
    std::optional<Crossing> find_crossing(const CurvePoint& near);

private:
    double scale(int coordinate, double x) const;
    double unscale(int coordinate, double u) const;
    void load(const Scaled& u);
    void evaluate(const Scaled& u);
    bool factor(const Scaled& normal);
    bool correct(Scaled& u, const Scaled& normal);
    std::optional<CurvePoint> describe(Scaled u, const Scaled& heading);
    std::vector<double> left_null_vector(const CurvePoint& near);
    std::vector<double> moore_residual(const std::vector<double>& state, const std::vector<double>& weights);

    const Problem* problem_;
    int size_;
    int parameter_;
    std::vector<Axis> ranges_;
    std::vector<double> lengths_;         // Of the ranges, or of their logarithms.
    std::vector<JacobianEntry> entries_;  // The parameter's column is the last.
    Tape tape_;
    Evaluator evaluate_;
    Evaluator conditions_;
    StabilityAnalyser stability_;
    LinearSolver solver_;
    Scaled along_parameter_;

    // At the point last evaluated.
    std::vector<double> x_;
    std::vector<double> parameters_;
    std::vector<double> residuals_;
    std::vector<double> slopes_;  // One for each of `entries_`, by scaled coordinates.
};

}  // namespace rootsweep
