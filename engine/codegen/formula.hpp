#pragma once

#include <string_view>
#include <vector>

#include "codegen/method.hpp"
#include "model/problem.hpp"

namespace rootsweep {

/// The next point of Halley's method or of the user's iteration of this name, added to `graph`, a copy of the
/// problem's. Throws InputError when the problem does not suit the method.
std::vector<NodeId> next_point_formula(const Problem& problem, Method method, std::string_view name,
                                       Graph& graph);

}  // namespace rootsweep
