#pragma once

#include "minima/minimum.hpp"
#include "minima/waterfall.hpp"
#include "report/table.hpp"

// What shows how far a fit can be trusted: its intervals, its profiles and the waterfall of its starts.

namespace rootsweep {

/// Enough to tell apart the ends of an interval that reaches so far from `value`.
int digits_for(double value, double reach);
/// "open" for an infinite end, and nothing for one that is not known. `exact` is for programs.
std::string end_text(double end, bool exact, int digits);

/// Empty without profiles.
Box profile_intervals(const Minimum& minimum);
/// The unknowns whose profile has an open end.
std::vector<int> unbounded_in(const Minimum& minimum);
/// Absent if there are none.
Cell names_at(std::span<const std::string> names, std::span<const int> positions);

/// The table of the profiles' intervals, for the first unknowns that have `names`. Empty without profiles.
std::string profiles_text(std::span<const std::string> names, const Minimum& minimum);
/// For each of those that has a profile, its `name`, and its points as `x` and `rise`.
nlohmann::ordered_json profiles_json(std::span<const std::string> names, const Minimum& minimum);

/// A row for each step.
void write_waterfall_csv(const std::string& path, const std::vector<WaterfallStep>& steps);

}  // namespace rootsweep
