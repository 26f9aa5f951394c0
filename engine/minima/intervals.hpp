#pragma once

#include "minima/minimum.hpp"
#include "minima/sums.hpp"

// Which 95% intervals a fit reports. The symmetric one, the estimate plus or minus some standard errors,
// takes the loss for a parabola. Where that is far from true it can hold values that are impossible, and miss
// most of those that are likely. The profile's interval then takes its place, or else none is given.

namespace rootsweep {

/// Sets the intervals of the unknowns, from the minimum's errors and any profiles.
void choose_intervals(const System& system, Minimum& minimum);

/// Whether the symmetric interval of an unknown leaves its range.
bool leaves_range(const System& system, const Minimum& minimum, std::size_t unknown);

/// Whether F at the ends of the symmetric intervals is far from what they take it to be. `depth` is F at the
/// minimum.
bool is_far_from_quadratic(const Summation& sums, const Minimum& minimum, double depth);

/// Of a `show` value by one unknown.
struct Slope {
    int unknown = 0;
    double value = 0;
};

/// The interval of a `show` value that has an error.
Bounds shown_interval(const Problem& problem, const Minimum& minimum, std::size_t row,
                      std::span<const Slope> slopes);

/// "a, b and c", or "a, b, c, d, e and 7 more".
std::string listed_briefly(const std::vector<std::string>& names);

/// What a reader must know of the minimum's intervals, in sentences that each begin with a space. `names` are
/// those of its coordinates. With `has_all_profiles`, the profiles' own intervals are shown too.
std::string about_intervals(const Minimum& minimum, std::span<const std::string> names,
                            bool has_all_profiles);

}  // namespace rootsweep
