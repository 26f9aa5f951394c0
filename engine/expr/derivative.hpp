#pragma once

#include <span>
#include <vector>

#include "expr/graph.hpp"

namespace rootsweep {

/// A derivative that is not identically zero.
struct JacobianEntry {
    int row = 0;
    int column = 0;
    NodeId node = no_node;
};

/// The exact derivatives of `outputs` by the leaves `inputs` (unknowns or parameters), column by column.
/// They hold where the outputs are defined, and at a kink they are one of the generalised derivatives.
/// Throws InputError when they would outgrow memory.
std::vector<JacobianEntry> jacobian(Graph& graph, std::span<const NodeId> outputs,
                                    std::span<const NodeId> inputs);

/// One derivative; the literal zero when `output` does not depend on `input`.
NodeId derivative(Graph& graph, NodeId output, NodeId input);

}  // namespace rootsweep
