#pragma once

#include "model/problem.hpp"
#include "sweep/options.hpp"

namespace rootsweep {

/// The kind of answer that is sought. Only this layer and those above it choose by it: below, each kind has
/// its own table and its own search behind one sweep.
enum class Goal { roots, minima, attractors };

/// The text says whether it is minima. For equations, the method `flow` means attractors.
Goal goal_of(const System& system, const Iteration& iteration);

/// The text that a GPU compiles for this problem and iteration.
std::string kernel_source(const Problem& problem, const Iteration& iteration);

}  // namespace rootsweep
