#pragma once

#include "expr/rebuild.hpp"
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
    std::vector<NodeId*> formulas(others.begin(), others.end());
    for (NodeId& condition : system.conditions) formulas.push_back(&condition);
    for (Equation& equation : system.equations) formulas.push_back(&equation.residual);
    rebuild(system.graph, formulas, replace);
}

}  // namespace rootsweep
