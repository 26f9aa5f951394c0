#pragma once

#include "kernel/minima/layout.hpp"
#include "sweep/launcher.hpp"

namespace rootsweep {

/// Copies the data that the starts of `range` need to the device, unless `staged` holds them already.
template <class Scalar>
kernel::DataPlan<Scalar> stage_data(Device& device, Queue& queue, StagedData& staged, const Problem& problem,
                                    const Job& job, IndexRange range, int threads);

/// The doubles that a start's endpoint takes. Of many fits it is followed by errors and figures.
std::size_t endpoint_size(const Problem& problem);

/// The most starts whose data and endpoints one launch should move.
std::uint64_t most_starts_by_data(const Problem& problem, const Job& job);

/// Whether a GPU's whole warp should work on each start.
bool shares_rows(const Problem& problem);

/// How many of a GPU's threads share a start of a fit with a simulation. 0 for any other objective.
int team_size(const Problem& problem);
/// How many numbers such a start keeps for each stop.
std::size_t states_a_stop(const Problem& problem);

}  // namespace rootsweep
