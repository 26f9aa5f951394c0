#pragma once

#include "minima/minimum.hpp"
#include "model/problem.hpp"

// Maximum likelihood finds too little noise, by the root of dof/points. With that undone, a single fitted
// sigma gives the intervals of Student's t and of the F test, as least squares does.

namespace rootsweep {

/// Those that stand in a `sigma` and nowhere else.
std::vector<int> noise_unknowns(const System& system);

Reach reach_with_fitted_noise(double points, double dof);

/// For each unknown, from the sigmas that its variance rests on, by Welch and Satterthwaite's rule. Empty
/// unless the lines fit different sigmas. The minimum must have its covariance and its pooled reach.
std::vector<Reach> reaches_by_noise(const Problem& problem, const Minimum& minimum);

}  // namespace rootsweep
