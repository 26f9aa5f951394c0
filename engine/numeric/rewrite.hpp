#pragma once

#include "model/system.hpp"

namespace rootsweep {

/// The equations alone, from which to make another problem.
inline System bare_copy(const System& system) {
    return {.graph = system.graph,
            .unknowns = system.unknowns,
            .parameters = system.parameters,
            .equations = system.equations,
            .is_large = system.is_large};
}

/// The nodes of the equations, after any `others`.
inline std::vector<NodeId> residuals_of(const System& system, std::vector<NodeId> others = {}) {
    for (const Equation& equation : system.equations) others.push_back(equation.residual);
    return others;
}

/// Rebuilds the equations and conditions from the leaves up. `replace(id, node)` sees each node with its
/// arguments already rebuilt, and returns what stands for it, or `no_node` to keep it. The `others` are
/// rebuilt too.
template <class Replace>
void rewrite(System& system, const Replace& replace, std::span<NodeId* const> others = {}) {
    std::vector<NodeId> roots = residuals_of(system, system.conditions);
    for (const NodeId* const other : others) roots.push_back(*other);
    std::vector<NodeId> image(system.graph.size());
    for (const NodeId id : system.graph.reachable(roots)) {
        Node node = system.graph[id];
        for (NodeId& argument : node.args) argument = argument == no_node ? no_node : image[argument];
        image[id] = replace(id, node);
        if (image[id] == no_node) image[id] = node.args[0] == no_node ? id : system.graph.add(node);
    }
    for (NodeId& condition : system.conditions) condition = image[condition];
    for (Equation& equation : system.equations) equation.residual = image[equation.residual];
    for (NodeId* const other : others) *other = image[*other];
}

}  // namespace rootsweep
