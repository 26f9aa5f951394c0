#pragma once

#include "expr/graph.hpp"

// The derivative of an integral is the integral of the derivative only while no jump of the integrand moves.

namespace rootsweep {

/// The same value, with each integral in it split at those jumps that move with an unknown or a parameter, as
/// far as their places can be solved for. The pieces have smooth integrands and moving ends.
NodeId split_at_jumps(Graph& graph, NodeId node);

/// Whether an integral in `node` still has a jump that moves with the leaf.
bool has_moving_jump(const Graph& graph, NodeId node, NodeId leaf);

}  // namespace rootsweep
