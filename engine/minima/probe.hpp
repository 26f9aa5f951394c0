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

/// Whether the value falls just beside the point, as one unknown moves. A simplex misses that where another
/// unknown can hardly move at all, as between poles that are dense.
bool falls_along_an_axis(const Summation& sums, const Probe& point);

/// How far two values near this point may differ, and still be one depth.
double depth_margin(const Summation& sums, std::vector<double> x, double value);

/// Whether doubles give a loss over data at this point that is far from the true one. (1 + k*y)^(1/k) is 1 to
/// them for a tiny k, whatever y is, and a descent may find that a very good fit.
bool is_made_by_rounding(const Summation& sums, const std::vector<double>& x);

struct Flatness {
    bool is_valley = false;      ///< There are other minima of this depth close by.
    std::optional<Probe> lower;  ///< It is a ledge, as of x^3.
};

/// Steps a little way along the unknowns in which a settled point is flat, and settles again.
Flatness step_aside(const Summation& sums, const Stationary& point, double margin);

}  // namespace rootsweep
