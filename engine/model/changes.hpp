#pragma once

#include <span>

#include "model/problem.hpp"

// Whether an edit of the text changed what it means. Comments, spacing and line numbers do not count.

namespace rootsweep {

/// They differ at most by ranges, guesses, names, `show` lines and parameter values, so they share kernels.
bool same_shape(const Problem& one, const Problem& other);

/// They give the same results, in a study that sets the `varied` parameters itself.
bool same_meaning(const Problem& one, const Problem& other, std::span<const int> varied = {});

}  // namespace rootsweep
