#pragma once

#include <span>
#include <vector>

#include "model/problem.hpp"
#include "verdict/linear_model.hpp"

namespace rootsweep {

/// What doubles can say of a point in microseconds. It is never enough to list a root.
struct RoughVerdict {
    bool settles = false;   ///< A few steps away, each residual is within its rounding error.
    bool on_curve = false;  ///< And it stays so along a direction in which the Jacobian is singular.
    bool inside = false;    ///< The point lies in the box and meets the conditions.
    int rank = 0;
};

/// Sorts endpoints where each differs from the last, as on a curve of solutions. Use one for each thread.
class Triage {
public:
    explicit Triage(const Problem& problem);

    RoughVerdict assess(std::span<const double> point);

private:
    bool settle(std::vector<double>& x);
    bool is_inside(const std::vector<double>& x);

    const Problem& problem_;
    LinearModel model_;
    Evaluator conditions_;
    std::vector<double> direction_;
    std::vector<double> scales_;
    std::vector<double> values_;  // Of each step of the residuals' tape.
    std::vector<double> errors_;
};

}  // namespace rootsweep
