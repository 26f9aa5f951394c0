#pragma once

#include <vector>

#include "codegen/lowering.hpp"

namespace rootsweep {

/// A number times a node.
struct WeightedTerm {
    double weight = 1;
    NodeId source = no_node;
};

/// Takes the numeric factors and the signs off a node of a lowered graph.
WeightedTerm as_weighted_term(const Graph& graph, NodeId id);

/// For each entry of the Jacobian, whether it is a number or one of several multiples of one value.
std::vector<bool> find_multiples(const Lowered& lowered);
/// Whether those take up most of a matrix of so many places.
bool is_mostly_multiples(const Lowered& lowered, int places);

/// `rest`, which may be absent, plus the terms in their order.
struct WeightedSum {
    NodeId rest = no_node;
    std::vector<WeightedTerm> terms;
};

/// Counts the users of the nodes that some outputs need, and finds the rows of matrix-vector products among
/// them. Ask about users before their arguments.
class SumFinder {
public:
    /// The nodes that are `is_kept` have been worked out before, and need nothing.
    SumFinder(const Graph& graph, const std::vector<NodeId>& outputs, const std::vector<bool>& is_kept);

    int uses(NodeId id) const { return uses_[id]; }
    bool is_leaf(NodeId id) const { return graph_[id].args[0] == no_node || is_kept_[id]; }
    /// Its one user takes over its arguments.
    void absorb(NodeId id) { uses_[id] = 0; }

    /// If the node ends a long chain of additions of shared values, their sum; otherwise no terms. What only
    /// the chain needed is left with no use.
    WeightedSum take_sum(NodeId id);

private:
    bool is_link(NodeId id) const;
    bool is_shared_term(NodeId id) const;
    void release_arguments(NodeId id);

    const Graph& graph_;
    const std::vector<bool>& is_kept_;
    std::vector<int> uses_;
};

}  // namespace rootsweep
