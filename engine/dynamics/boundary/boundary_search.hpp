#pragma once

#include "dynamics/boundary/boundary_equations.hpp"
#include "roots/solve.hpp"

namespace rootsweep {

/// How far a search of a boundary-value problem goes.
struct BoundaryEffort {
    double share = 1;  ///< Of the usual starts. A study takes fewer at each of its values.
    bool from_guess =
        false;  ///< Only until one solution is found, from the guess or from what follows from it.
    /// If not empty, a guess for the unknowns at the left end, in place of the text's.
    std::vector<double> guess;
};

struct BoundaryFindings {
    Summary summary;
    std::vector<Piecewise> profiles;  ///< By the roots' ids.
};

/// The solutions whose left ends lie in the box. It shoots from all over the box, and starts collocation from
/// simple profiles, in rounds for as long as solutions turn up. The equations have no level.
BoundaryFindings solve_boundary(Engine& engine, const BoundaryEquations& equations, const Options& options,
                                const BoundaryEffort& effort, const SolveProgress& progress,
                                const Stop& stop);

}  // namespace rootsweep
