#pragma once

#include "verdict/minima/sums.hpp"

namespace rootsweep {

struct Probe {
    std::vector<double> x;
    double value = 0;
    bool has_shrunk = false;  ///< It closed in on `x`, and did not merely run out of evaluations.
};

/// Looks for lower values with Nelder and Mead's simplex (1965), which needs no derivative. It tells a
/// minimum from a ledge, a saddle or a point on a sloping crease, where Newton's method cannot. The first
/// simplex has `share` of the unknowns' scales.
Probe probe(const Summation& sums, std::vector<double> x, double share, int evaluations);

}  // namespace rootsweep
