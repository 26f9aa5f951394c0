#pragma once

#include <span>

#include "model/problem.hpp"

// The ranges that a text does not give.

namespace rootsweep {

/// The value of a node that holds no unknown, with the parameters as the text gives them.
double starting_value(const System& system, NodeId node);

struct ParameterSpan {
    int parameter = 0;
    Range range;
};

/// Widens the range of each unknown that is set to a constant until it holds the value, also while the
/// parameters run through `spans`. A range that holds it already stays.
void fit_ranges_of_constants(System& system, std::span<const ParameterSpan> spans);

/// Whether a search could miss a root because of a range that the text does not give.
bool rests_on_assumed_range(const Problem& problem, int unknown);

/// "x, y in [-10, 10]", for all such ranges. Empty when there are none.
std::string assumed_ranges(const Problem& problem);

/// The declarations, such as "var x in [-10, 30]", that would widen the assumed ranges to hold these points.
std::string declarations_to_include(const System& system, std::span<const std::vector<double>> points);

}  // namespace rootsweep
