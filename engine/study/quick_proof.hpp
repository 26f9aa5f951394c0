#pragma once

#include <span>
#include <vector>

#include "numeric/box_evaluator.hpp"
#include "study/linear_solver.hpp"
#include "study/point.hpp"

namespace rootsweep {

/// Krawczyk's test in intervals of doubles: it proves a regular root in about a microsecond, and leaves all
/// else undecided. The problem must outlive it. Use one for each thread.
class QuickProof {
public:
    enum class Reach {
        near,  ///< The point is meant to be a root already.
        far,   ///< It is a guess.
    };
    enum class Result { root, outside, undecided };

    QuickProof(const Problem& problem, bool ignore_box);

    void set_parameter(int position, double value, bool as_decimal);
    std::span<const double> parameters() const { return parameters_; }

    /// Newton's method. False when it does not converge, or the system is not square.
    bool polish(std::vector<double>& x, Reach reach);
    /// Whether Newton's step is short. It proves nothing.
    bool seems_near_root(std::span<const double> x);

    /// Call it straight after `polish`, whose factors it uses. For `Result::root` it fills in `root`, and no
    /// other root is within `unique_radii()` of `x`.
    Result certify(std::span<const double> x, PointRoot& root);
    std::span<const double> unique_radii() const { return unique_radii_; }

private:
    double newton_step(std::span<const double> x);
    bool invert();
    bool find_offsets(std::span<const double> x);
    bool contracts(std::span<const double> x);
    bool contracts_tightly(std::span<const double> x);
    bool is_sharp(std::span<const double> x) const;
    Result place(PointRoot& root);

    const Problem* problem_;
    bool ignore_box_;
    int size_;
    std::vector<double> parameters_;
    std::vector<Bounds> parameter_bounds_;
    std::vector<Bounds> lows_;  // The ends of the ranges.
    std::vector<Bounds> highs_;
    std::vector<double> floors_;  // A step is measured against the coordinate plus this.

    Evaluator linearization_;
    Evaluator residuals_;
    BoxEvaluator interval_linearization_;
    BoxEvaluator interval_residuals_;
    BoxEvaluator interval_conditions_;
    LinearSolver solver_;

    std::vector<double> step_;
    std::vector<double> inverse_;  // Column by column.
    std::vector<interval::Interval> offsets_;
    std::vector<interval::Interval> row_;
    std::vector<double> radii_;
    std::vector<double> unique_radii_;
    Box box_;
    Box image_;
};

}  // namespace rootsweep
