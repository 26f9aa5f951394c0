#pragma once

#include <string>

#include "model/problem.hpp"

namespace rootsweep {

/// The kernel of a text that asks for minima. Its data are arguments, so one serves them all.
struct ObjectiveKernel {
    std::string text;  ///< For a GPU or the CPU.
    Tape uniforms;
};

/// Whether generated code for this objective compiles quickly enough. If not, the built-in kernel serves it.
bool suits_generated_code(const Problem& problem);
ObjectiveKernel objective_kernel(const Problem& problem, bool single_precision);

/// About how many arithmetic operations one step takes, with the problem's data.
double descent_cost(const Problem& problem);

}  // namespace rootsweep
