#pragma once

#include "model/system.hpp"

namespace rootsweep {

/// How long a step of the flow may be before it reaches a switching surface, where a rate has a jump, a kink
/// or a peak in time. `no_node` if there is none. `graph` begins with the system's, whose time is an unknown.
NodeId time_to_switch(const System& system, Graph& graph);

/// Whether an equation has an operation that jumps as the unknowns change.
bool has_jumps(const System& system);

}  // namespace rootsweep
