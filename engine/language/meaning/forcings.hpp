#pragma once

// Measured forcings, such as u(t), in a fitted model. Each has two parameters, the level and the slope of the
// straight line that holds between two of its rows. These functions throw Fault.

#include "expr/term.hpp"
#include "language/meaning/columns.hpp"
#include "model/simulation.hpp"

namespace rootsweep::language {

using ForcingLines = std::vector<Declarer::ForcingLine>;

void refuse_forced_events(const ForcingLines& lines, const Graph& graph,
                          const std::vector<TimeEvent>& events);

/// Writes each forcing as its straight line in the `elapsed` time. The model's nodes are those of `graph`. On
/// the way to a steady state a forcing stands still, at the value that `steady_changes` gives its column if
/// any.
void put_in_forcings(const ForcingLines& lines, const Term& elapsed, Graph& graph, System& model,
                     std::vector<std::pair<NodeId, NodeId>>& steady_changes);

/// Finds each in the tables. `time` and `model_columns` are parameters.
std::vector<Forcing> placed_forcings(const ForcingLines& lines, const Columns& columns, std::ptrdiff_t tables,
                                     int time, const std::vector<int>& model_columns);

}  // namespace rootsweep::language
