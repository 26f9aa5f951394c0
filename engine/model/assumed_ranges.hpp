#pragma once

#include <span>

#include "model/problem.hpp"

// An unknown that the text gives no range may take any value. Searches need a box, so it gets an assumed
// range, which must never decide an answer. That begins as [-10, 10]. roots/beyond.hpp widens it to hold the
// roots, and for minima it only says where descents start.

namespace rootsweep {

/// Unless the range holds `value` well inside, moves its end to a round number beyond `room` times that.
void widen(Range& range, double value, double room = 1);

/// Whether a search could miss a root because of a range that the text does not give.
bool rests_on_assumed_range(const Problem& problem, int unknown);

/// "x, y in [-10, 10]", for all such ranges. Empty when there are none.
std::string assumed_ranges(const Problem& problem);

bool has_assumed_range(const System& system);

/// The problem with the ranges that were assumed at first, before any was widened.
Problem near_zero(const Problem& problem);

/// Whether the point meets the conditions, and lies in all the ranges that the text gives.
bool is_allowed(const Problem& problem, std::span<const double> x);
/// Whether nothing but an assumed range keeps the point out.
bool is_wanted_beyond(const Problem& problem, std::span<const double> x);

/// Whether a tape has a function of the unknowns that can repeat, so that its zeros may go on for ever.
bool may_repeat(const Tape& tape);

}  // namespace rootsweep
