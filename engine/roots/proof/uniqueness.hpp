#pragma once

#include "arithmetic/bounds.hpp"
#include "model/problem.hpp"

namespace rootsweep {

/// True if the equations are continuous over the box and every matrix in their Jacobian's enclosure has full
/// column rank. Then they take no value twice there.
bool holds_one_root_at_most(const Problem& problem, const Box& box);

}  // namespace rootsweep
