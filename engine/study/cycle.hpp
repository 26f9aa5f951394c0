#pragma once

#include "arithmetic/bounds.hpp"
#include "roots/stability.hpp"

namespace rootsweep {

/// A periodic orbit of a flow, at one value of a parameter. It is numerical, not proved.
struct Cycle {
    double value = 0;
    double period = 0;
    Stability stability =
        Stability::marginal;  ///< Never `saddle`: one multiplier beyond 1 makes it `unstable`.
    /// The 1 of a shift along it, and then the others by falling modulus.
    std::vector<std::complex<double>> multipliers;
    Box range;
    std::vector<double> means;  ///< Of each unknown, over the time.
    /// For drawing, point after point: the time, and then the unknowns. The last closes it.
    std::vector<double> orbit;
    int branch = -1;

    std::span<const double> x() const { return std::span(orbit).subspan(1, range.size()); }
};

/// A connected curve of cycles, through its folds. Where it begins or ends at a Hopf point, that is a vertex
/// too.
struct CycleBranch {
    std::vector<Cycle> vertices;
};

}  // namespace rootsweep
