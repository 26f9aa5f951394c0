#pragma once

#include "model/system.hpp"

namespace rootsweep {

/// All of a flow's events as formulas of two states. With n unknowns, the graph's unknowns from 0 are the
/// present state, those from n the one before, and number 2n is the `kernel::Occasion`.
struct EventFormulas {
    NodeId fires = no_node;     ///< 1 if any condition has become true.
    std::vector<NodeId> after;  ///< The state after the events whose conditions have.
};

/// `graph` begins with the system's, whose time is an unknown, and whose equation i belongs to unknown i.
EventFormulas event_formulas(const System& system, Graph& graph);

}  // namespace rootsweep
