#pragma once

#include <optional>
#include "model/problem.hpp"
#include "numeric/eigenvalues.hpp"
#include "numeric/piecewise.hpp"

namespace rootsweep {

/// The multipliers of a cycle by falling modulus, without the 1 of a shift along it. `rates` is as for
/// Collocation, and `units` has a length for each state. With more `parts` to each step they are more
/// accurate. Absent if they cannot be found.
///
/// Each interval gives a matrix that carries small changes across it, with the direction of the flow divided
/// out. The multipliers are the eigenvalues of their product.
std::optional<Eigenvalues> floquet_multipliers(const Problem& rates, const Piecewise& cycle,
                                               std::span<const double> units, int parts);

}  // namespace rootsweep
