#pragma once

#include <span>
#include <vector>

#include "model/problem.hpp"

namespace rootsweep {

/// A surface on which one operation has a kink, a jump or the edge of its domain. Newton's method cannot be
/// relied on to converge to a root there.
struct Seam {
    NodeId node = no_node;
    double edge = 0;  ///< The operation's first argument equals this; or its second, if it compares the two.
};

std::vector<Seam> seams_of(const Problem& problem);

/// Those that pass within a scaled distance of `x`, nearest first.
std::vector<Seam> seams_near(const Problem& problem, std::span<const double> x,
                             std::span<const double> scales, double distance);

/// The problem on the given seams, where it is smooth: each operation is replaced by its value there, and
/// each seam adds an equation.
Problem along(const Problem& problem, std::span<const Seam> seams);

/// Where a divisor or the argument of a logarithm vanishes.
std::vector<Seam> poles_of(const Problem& problem);

/// The problem whose one equation is the seam's or the pole's.
Problem surface_of(const Problem& problem, const Seam& seam);

}  // namespace rootsweep
