#pragma once

#include "model/system.hpp"

namespace rootsweep {

/// Rebuilds the equations and conditions from the leaves up. `replace(id, node)` sees each node with its
/// arguments already rebuilt, and returns what stands for it, or `no_node` to keep it.
template <class Replace>
void rewrite(System& system, const Replace& replace) {
    std::vector<NodeId> outputs = system.conditions;
    for (const Equation& equation : system.equations) outputs.push_back(equation.residual);
    std::vector<NodeId> image(system.graph.size());
    for (const NodeId id : system.graph.reachable(outputs)) {
        Node node = system.graph[id];
        for (NodeId& argument : node.args) argument = argument == no_node ? no_node : image[argument];
        image[id] = replace(id, node);
        if (image[id] == no_node) image[id] = node.args[0] == no_node ? id : system.graph.add(node);
    }
    for (NodeId& condition : system.conditions) condition = image[condition];
    for (Equation& equation : system.equations) equation.residual = image[equation.residual];
}

}  // namespace rootsweep
