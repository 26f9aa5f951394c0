#pragma once

#include "numeric/curve.hpp"
#include "numeric/newton.hpp"

namespace rootsweep {

/// The curve of a problem with one unknown more than it has equations, within its box and its conditions. The
/// coordinates are the unknowns, scaled so that each range has length 1. In a large system all but the last
/// are shorter, so that moving every unknown across its range is one such length.
class ProblemCurve : private ProblemMap, public Curve {
public:
    /// A point where two branches cross, or nearly.
    struct Crossing {
        Scaled u;
        bool is_exact = false;  ///< Otherwise the branches pass each other with a gap.
        bool is_simple = true;  ///< Otherwise they touch, and are told apart only some way off.
    };

    /// `sizes` are typical magnitudes of the unknowns, if known. One that is far below its range's width gets
    /// a scale that is linear up to that size and logarithmic beyond, lest its folds be too sharp to follow.
    explicit ProblemCurve(const Problem& problem, std::span<const double> sizes = {});

    Scaled scaled(std::span<const double> x, double value) const;
    double scaled_value(double value) const { return scale(size_, value); }
    /// All but the last. Periodic ones are wrapped.
    std::vector<double> unknowns(const Scaled& u) const;
    double value(const Scaled& u) const { return unscale(size_, u.back()); }

    std::optional<Barrier> barrier_at(const Scaled& u) override;
    Scaled nearest_copy(Scaled u, const Scaled& target) const override;
    /// Newton's method on Moore's (1980) extended system, which is regular at a simple branch point.
    /// Absent for a large system, since that one is dense.
    std::optional<Crossing> find_crossing(const CurvePoint& near);
    /// Its steps are costly, so they are long, and events are located by secants.
    bool is_large() const { return sparse_ != nullptr; }

private:
    std::span<const double> linearize(std::span<const double> u) override;
    double scale(int coordinate, double x) const;
    double unscale(int coordinate, double u) const;
    const Unknown& unknown(int coordinate) const { return problem_.system().unknowns[coordinate]; }
    std::vector<double> moore_residual(const std::vector<double>& state, const std::vector<double>& weights);

    int size_ = n_ - 1;                                    // The equations.
    double unit_ = is_large() ? 1 / std::sqrt(size_) : 1;  // The length of a range, but for the last.
    std::vector<double> knees_;    // Where each scale turns from linear to logarithmic, or 0.
    std::vector<double> lengths_;  // Of the ranges, in their own scales.
    Evaluator conditions_{problem_.conditions()};
    std::vector<double> x_;
};

}  // namespace rootsweep
