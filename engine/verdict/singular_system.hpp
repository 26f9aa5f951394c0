#pragma once

#include <optional>

#include "verdict/refine.hpp"

namespace rootsweep {

/// Refines a start together with a null vector v, on the equations f = 0, J v = 0 and one that fixes the
/// length of v (Leykin, Verschelde and Zhao, 2006). That lowers a root's multiplicity, and so reaches
/// multiple roots that repel Newton's method on f alone. The limit is of the problem's own unknowns, and is
/// tested on its equations.
std::optional<Limit> refine_as_singular(const Problem& problem, RealVector start, RefineOptions options);

}  // namespace rootsweep
