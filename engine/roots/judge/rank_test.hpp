#pragma once

#include <span>
#include <vector>

#include "numeric/linear_model.hpp"
#include "roots/judge/placement.hpp"

namespace rootsweep {

/// What doubles can say of a point in microseconds. It is never enough to list a root.
struct RoughVerdict {
    bool settles = false;   ///< A few steps away, each residual is within its rounding error.
    bool on_curve = false;  ///< And it stays so along a direction in which the Jacobian is singular.
    bool inside = false;    ///< The point lies in the box and meets the conditions.
    int rank = 0;
};

/// Sorts endpoints where each differs from the last, as on a curve of solutions. Use one for each thread.
class RankTest {
public:
    explicit RankTest(const Problem& problem);

    RoughVerdict assess(std::span<const double> point);

private:
    bool settle(std::vector<double>& x);
    bool may_be_root(const std::vector<double>& x);

    const Problem& problem_;
    LinearModel model_;
    BoxEvaluator residuals_;
    Placer placer_;
    Box parameters_;
    std::vector<double> direction_;
    std::vector<double> scales_;
};

}  // namespace rootsweep
