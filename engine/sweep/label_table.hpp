#pragma once

#include "kernel/arguments.hpp"
#include "sweep/job.hpp"
#include "sweep/tables.hpp"

namespace rootsweep {

/// Describes the box and the job's regions to a kernel, with the hash that finds them.
template <class Scalar>
void describe_labels(kernel::LabelTable<Scalar>& table, Tables& tables, const Problem& problem,
                     const Job& job);

}  // namespace rootsweep
