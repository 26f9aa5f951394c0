#pragma once

#include <span>
#include <vector>

#include "model/problem.hpp"

namespace rootsweep {

/// A surface on which one operation has a kink, a jump or the edge of its domain. Newton's method cannot be
/// relied on to converge to a root there.
struct SwitchingSurface {
    NodeId node = no_node;
    double edge = 0;  ///< The operation's first argument equals this; or its second, if it compares the two.
};

std::vector<SwitchingSurface> switching_surfaces_of(const Problem& problem);

/// Those that pass within a scaled distance of `x`, nearest first.
std::vector<SwitchingSurface> switching_surfaces_near(const Problem& problem, std::span<const double> x,
                                                      std::span<const double> scales, double distance);

/// The problem on the given surfaces, where it is smooth: each operation is replaced by its value there, and
/// each surface adds an equation.
Problem along(const Problem& problem, std::span<const SwitchingSurface> surfaces);

/// Where a divisor or the argument of a logarithm vanishes.
std::vector<SwitchingSurface> poles_of(const Problem& problem);

/// The problem whose one equation is the surface's or the pole's.
Problem surface_of(const Problem& problem, const SwitchingSurface& surface);

}  // namespace rootsweep
