#pragma once

#include <vector>

#include "codegen/kernel_text.hpp"
#include "kernel/settings.hpp"
#include "model/problem.hpp"
#include "sweep/job.hpp"

namespace rootsweep {

/// The iteration's tolerance, or else the square root of the rounding error, roughly: after a Newton step
/// that small, the error is at rounding level.
double tolerance_of(const Iteration& iteration, bool single_precision);

/// Each unknown's bounds, and the step below which it has converged even to zero.
std::vector<kernel::Scale<double>> scales_of(const Problem& problem, const Iteration& iteration,
                                             bool single_precision);

/// `iteration` with `Method::automatic` replaced by `square_method`, or by lm where the system is not square.
Iteration with_method_chosen(Iteration iteration, const Problem& problem, Method square_method);

/// `iteration` with its name matched to one of the text's iterations, which hide built-in methods of the same
/// name. Throws InputError, listing the methods that there are.
Iteration with_name_resolved(Iteration iteration, const System& system);

/// All that selects the kernel of a job with nothing left automatic.
KernelChoice kernel_choice(const Job& job);

}  // namespace rootsweep
