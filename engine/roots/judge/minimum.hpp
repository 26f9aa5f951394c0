#pragma once

#include <optional>
#include <span>

#include "model/problem.hpp"
#include "roots/root.hpp"

namespace rootsweep {

/// The strict local minimum of the sum of squares very near a point, if there is one and it is proved to be
/// no root.
std::optional<Minimum> polish_minimum(const Problem& problem, std::span<const double> point);

/// About the largest radius from `narrowest` to `widest`, against the scales, within which interval
/// arithmetic rules out a root; or 0.
double root_free_radius(const Problem& problem, std::span<const double> x, double widest, double narrowest);

}  // namespace rootsweep
