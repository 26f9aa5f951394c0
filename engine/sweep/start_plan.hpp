#pragma once

#include "kernel/arguments.hpp"
#include "sweep/job.hpp"
#include "sweep/tables.hpp"

namespace rootsweep {

/// Describes the starts of `range` to a kernel, with the uniforms of each parameter point.
template <class Scalar>
void describe_starts(kernel::StartPlan<Scalar>& plan, Tables& tables, const Problem& problem,
                     const Tape& uniforms, const Job& job, IndexRange range);

}  // namespace rootsweep
