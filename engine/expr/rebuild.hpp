#pragma once

#include <span>
#include <vector>

#include "expr/graph.hpp"

namespace rootsweep {

/// Rebuilds formulas from the leaves up. `replace(id, node)` sees each node with its arguments already
/// rebuilt, and returns what stands for it, or `no_node` to keep it. An absent formula stays absent.
template <class Replace>
void rebuild(Graph& graph, std::span<NodeId* const> formulas, const Replace& replace) {
    std::vector<NodeId> roots;
    for (const NodeId* const formula : formulas) {
        if (*formula != no_node) roots.push_back(*formula);
    }
    std::vector<NodeId> image(graph.size());
    for (const NodeId id : graph.reachable(roots)) {
        Node node = graph[id];
        for (NodeId& argument : node.args) argument = argument == no_node ? no_node : image[argument];
        image[id] = replace(id, node);
        if (image[id] == no_node) image[id] = node.args[0] == no_node ? id : graph.add(node);
    }
    for (NodeId* const formula : formulas) {
        if (*formula != no_node) *formula = image[*formula];
    }
}

/// Which of the first `count` unknowns or parameters the formulas use.
inline std::vector<char> leaves_used(const Graph& graph, std::vector<NodeId> formulas, Op leaf,
                                     std::size_t count) {
    std::erase(formulas, no_node);
    std::vector<char> is_used(count);
    for (const NodeId id : graph.reachable(formulas)) {
        if (graph[id].op == leaf && graph[id].immediate < std::ssize(is_used))
            is_used[graph[id].immediate] = 1;
    }
    return is_used;
}

}  // namespace rootsweep
