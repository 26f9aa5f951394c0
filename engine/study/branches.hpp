#pragma once

#include <functional>

#include "study/diagram.hpp"

namespace rootsweep {

/// Joins the roots of `diagram.points` into branches and finds the events. Roots that a branch passes through
/// and the points lack are judged and appended. `sets` are the diagram's values. `progress` is called after
/// each branch.
void join_branches(const Problem& problem, const ParameterSets& sets, Diagram& diagram,
                   const std::function<void()>& progress, const Stop& stop);

}  // namespace rootsweep
