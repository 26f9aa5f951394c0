#pragma once

#include "model/problem.hpp"
#include "study/point.hpp"

// In `param b = 2*a` and `var x in [0, a]`, a value and a range depend on a. The text is read again when a is
// set, but a study varies it within one problem. So there b is replaced by its formula, and the range becomes
// two conditions inside a box that holds it at every value.

namespace rootsweep {

/// The problem in which all that depends on these parameters follows them. Its ranges are still those of the
/// starting values: `widened_for` makes them hold the rest. Throws InputError for what cannot follow.
Problem with_dependents_following(const Problem& problem, std::span<const int> varied,
                                  bool keeps_to_box = true);

/// For a study that cannot follow them. Throws InputError if a value or a range depends on these parameters.
void refuse_dependents(const System& system, std::span<const int> varied, std::string_view study);

/// The ranges, made to hold those that follow the varied parameters, within these bounds. Throws InputError.
std::vector<Range> ranges_within(const Problem& problem, std::span<const int> varied,
                                 std::span<const Bounds> parameters);

/// The problem's guess at each set, one after another.
std::vector<double> guesses_at(const Problem& problem, const ParameterSets& sets);

}  // namespace rootsweep
