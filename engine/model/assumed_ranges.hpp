#pragma once

#include <span>

#include "model/problem.hpp"

// The ranges that a text does not give.

namespace rootsweep {

/// Unless the range holds `value` well inside, moves its end to a round number beyond `room` times that.
void widen(Range& range, double value, double room = 1);

/// "x, y in [-10, 10]", for all such ranges. Empty when there are none.
std::string assumed_ranges(const Problem& problem);

/// The declarations, such as "var x in [-10, 30]", that would widen the assumed ranges to hold these points.
std::string declarations_to_include(const System& system, std::span<const std::vector<double>> points);

}  // namespace rootsweep
