#pragma once

#include <vector>

#include "model/problem.hpp"
#include "roots/root.hpp"

namespace rootsweep::gui {

/// The curves through the samples of the sets of dimension 1, each as points that are close enough to be
/// joined by lines. They are for drawing, and prove nothing. A sample that cannot be followed gives none.
std::vector<std::vector<std::vector<double>>> solutionCurves(const Problem& problem,
                                                             const std::vector<SolutionSet>& sets);

}  // namespace rootsweep::gui
