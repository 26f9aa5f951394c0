#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/problem.hpp"
#include "verdict/real.hpp"

namespace rootsweep {

/// The length that counts as large for each unknown near `x`. It sizes steps and regions, and decides no
/// verdict.
std::vector<double> scales_at(const Problem& problem, std::span<const double> x);

/// The largest difference of a coordinate, over its scale.
double scaled_distance(std::span<const double> a, std::span<const double> b, std::span<const double> scales);

/// Fixed numbers of size 0.25 to 1 and either sign, in no simple relation: a direction in general position.
std::vector<double> generic_direction(std::size_t size, int which);

/// Where a root lies with respect to the box and the conditions.
enum class Placement { inside, on_boundary, outside };

/// For a root known to high precision: what cannot be told from an edge is on it.
Placement place(const Problem& problem, const IntervalVector& root, bool ignore_box);

/// For a root enclosed in doubles. Nothing, when it takes more precision to tell.
std::optional<Placement> place(const Problem& problem, const Box& root, bool ignore_box);

}  // namespace rootsweep
