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

}  // namespace rootsweep
