#pragma once

#include <span>
#include <vector>

#include "arithmetic/box_evaluator.hpp"
#include "model/problem.hpp"

namespace rootsweep {

/// Shows in intervals of doubles that the part of the search box near a point holds no root. That spares a
/// point the high precision which, with special functions, takes seconds for a multiple root outside the box.
/// The problem must outlive it.
class ExclusionTest {
public:
    explicit ExclusionTest(const Problem& problem);

    /// Whether no root of the box is within `reach` of x, against its scales. False if a few boxes do not
    /// tell.
    bool clears(std::span<const double> x, double reach);

private:
    bool is_root_free(const Box& whole);

    const Problem& problem_;
    BoxEvaluator residuals_;
    std::vector<Bounds> parameters_;
    std::vector<Box> cleared_;
    int boxes_left_;
};

/// About the largest radius from `narrowest` to `widest`, against the scales, within which interval
/// arithmetic rules out a root; or 0.
double root_free_radius(const Problem& problem, std::span<const double> x, double widest, double narrowest);

/// Far down a tail such as that of exp(-1/x^2) the residual is tiny and Newton's steps are short, as they are
/// near a root of high multiplicity m, where each is 1/m of the way that is left. But three quarters of that
/// way on, the step is a quarter as long only if there is a root. Three evaluations tell what the full judge
/// finds out in hundreds.
bool is_on_tail(const Problem& problem, std::span<const double> x);

}  // namespace rootsweep
