#pragma once

#include "roots/solve.hpp"

namespace rootsweep {

/// `solve` for a large system: from the guess, from smooth and random starts, by deflation and along curves,
/// in rounds for as long as roots turn up. `effort` scales the work of a round, which is otherwise some two
/// seconds of one core. The conclusion says what was tried.
Summary solve_sparse(Engine& engine, const Problem& problem, const Options& options,
                     const SolveProgress& progress, const Stop& stop, double effort = 1);

}  // namespace rootsweep
