#pragma once

#include "study/parameter_axis.hpp"
#include "study/point.hpp"

namespace rootsweep {

/// The problem with its assumed ranges widened to hold the roots at all these sets. Where roots go on for
/// ever, they hold those near zero. A range that follows a parameter holds all that it becomes.
Problem widened_for(const Problem& given, const ParameterSets& sets, const Stop& stop);

/// The same for a grid of so many steps along each axis.
Problem widened_along(const Problem& problem, std::span<const ParameterAxis> axes, int steps,
                      const Stop& stop);

}  // namespace rootsweep
