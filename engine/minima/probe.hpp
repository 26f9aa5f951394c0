#pragma once

#include "minima/stationary.hpp"

namespace rootsweep {

struct Probe {
    std::vector<double> x;
    double value = 0;
    bool has_shrunk = false;  ///< It closed in on `x`, and did not merely run out of evaluations.
};

/// The point moved onto the conditions, with its value. That is infinite where this fails.
Probe feasible_near(const Summation& sums, std::vector<double> x);

/// Looks for lower values with Nelder and Mead's simplex (1965), which needs no derivative. It tells a
/// minimum from a ledge, a saddle or the top of a jump, where Newton's method cannot. The first
/// simplex has `share` of the unknowns' scales.
Probe probe(const Summation& sums, std::vector<double> x, double share, int evaluations);

/// How far two values near this point may differ, and still be one depth.
double depth_margin(const Summation& sums, std::vector<double> x, double value);

struct Flatness {
    bool is_valley = false;      ///< There are other minima of this depth close by.
    std::optional<Probe> lower;  ///< It is a ledge, as of x^3.
};

/// Steps a little way along the unknowns in which a settled point is flat, and settles again.
Flatness step_aside(const Summation& sums, const Stationary& point, double margin);

}  // namespace rootsweep
