#pragma once

#include "model/system.hpp"

// What the rest of the engine asks about a text's `when` lines. codegen/event_formulas.hpp makes them run.

namespace rootsweep {

/// Every condition and assigned value, for passes that rebuild a system's formulas.
std::vector<NodeId*> event_nodes(System& system);
std::vector<NodeId> event_values(const System& system);

/// The equalities that the condition joins with `and` and `or`, if their sides move with the flow. No step
/// lands on such an equality, so it counts as true where its sides cross.
std::vector<NodeId> crossings_of(const System& system, const TimeEvent& event);

/// Whether a formula uses the name of the `time` line.
bool uses_time(const System& system, std::span<const NodeId> formulas);

/// The first event that assigns to a member of the sum, or null.
const TimeEvent* event_that_changes(const System& system, const ConservedQuantity& quantity);

/// Writes the `time` in these formulas by a `clock` that shows 0 at the `start`.
void put_in_clock(Graph& graph, std::span<NodeId* const> formulas, NodeId time, NodeId clock, double start);

/// The values that these formulas compare the `time` with, as in `t > 12`.
std::vector<double> moments_in(const Graph& graph, std::span<const NodeId> formulas, const Node& time,
                               std::span<const double> parameters);

/// The latest moment that a condition compares the time with, as in `t > 12`, or else the start.
double last_event_time(const System& system, std::span<const double> parameters);

}  // namespace rootsweep
