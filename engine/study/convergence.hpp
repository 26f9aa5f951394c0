#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sweep/engine.hpp"

namespace rootsweep {

/// What the paths of a method show. A figure is absent where no path does.
struct PathFigures {
    /// A Jacobian counts as one, as does each derivative in Halley's method. For the text's own iteration
    /// it is `System::calls_per_step`, or 1.
    std::optional<double> evaluations_per_step;
    std::optional<double> order;  ///< The median over the paths.
};

/// Follows the method from starts that are known to reach a root.
PathFigures measure_paths(const Problem& problem, const Iteration& iteration,
                          std::span<const std::vector<double>> starts, const Stop& stop);

}  // namespace rootsweep
