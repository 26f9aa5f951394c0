#include "codegen/weighted_sums.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace rootsweep {
namespace {

constexpr std::size_t fewest_terms = 4;

}  // namespace

WeightedTerm as_weighted_term(const Graph& graph, NodeId id) {
    WeightedTerm term{1, id};
    while (true) {
        const Node& node = graph[term.source];
        WeightedTerm inner{-1, node.args[0]};
        if (node.op == Op::multiply) {
            const int side = graph.exact_value(node.args[0]) ? 0 : 1;
            inner = {graph.exact_value(node.args[side]).value_or(0), node.args[1 - side]};
        } else if (node.op != Op::negate) {
            return term;
        }
        if (!std::isnormal(static_cast<float>(term.weight * inner.weight))) return term;
        term = {term.weight * inner.weight, inner.source};
    }
}

std::vector<bool> find_multiples(const Lowered& lowered) {
    constexpr int fewest_multiples = 3;
    const Graph& graph = lowered.graph;
    std::vector<int> multiples(graph.size());
    for (const JacobianEntry& entry : lowered.jacobian)
        ++multiples[as_weighted_term(graph, entry.node).source];
    std::vector<bool> found;
    for (const JacobianEntry& entry : lowered.jacobian) {
        found.push_back(graph[entry.node].op == Op::literal ||
                        multiples[as_weighted_term(graph, entry.node).source] >= fewest_multiples);
    }
    return found;
}

bool is_mostly_multiples(const Lowered& lowered, int places) {
    const std::vector<bool> multiples = find_multiples(lowered);
    return 2 * std::count(multiples.begin(), multiples.end(), true) > places;
}

SumFinder::SumFinder(const Graph& graph, const std::vector<NodeId>& outputs, const std::vector<bool>& is_kept)
    : graph_(graph), is_kept_(is_kept), uses_(graph.size()) {
    for (const NodeId output : outputs) ++uses_[output];
    const std::vector<NodeId> nodes = graph.reachable(outputs);
    for (auto id = nodes.rbegin(); id != nodes.rend(); ++id) {
        if (is_leaf(*id) || uses_[*id] == 0) continue;
        for (const NodeId arg : graph[*id].args) {
            if (arg != no_node) ++uses_[arg];
        }
    }
}

bool SumFinder::is_link(NodeId id) const {
    return !is_leaf(id) && (graph_[id].op == Op::add || graph_[id].op == Op::subtract);
}

/// Values that only one sum needs are better added as they come, so that few are held at once.
bool SumFinder::is_shared_term(NodeId id) const {
    constexpr int fewest_users = 3;
    const NodeId source = as_weighted_term(graph_, id).source;
    return graph_[source].op != Op::literal && (is_leaf(source) || uses_[source] >= fewest_users);
}

void SumFinder::release_arguments(NodeId id) {
    for (std::vector<NodeId> unused{id}; !unused.empty();) {
        const Node& node = graph_[unused.back()];
        unused.pop_back();
        for (const NodeId arg : node.args) {
            if (arg != no_node && --uses_[arg] == 0 && !is_leaf(arg)) unused.push_back(arg);
        }
    }
}

WeightedSum SumFinder::take_sum(NodeId id) {
    WeightedSum sum{id};
    while (is_link(sum.rest) && (sum.rest == id || uses_[sum.rest] == 1)) {
        const bool adds = graph_[sum.rest].op == Op::add;
        NodeId rest = graph_[sum.rest].args[0];
        NodeId last = graph_[sum.rest].args[1];
        if (adds && !is_shared_term(last)) std::swap(rest, last);
        if (!is_shared_term(last)) break;
        const WeightedTerm term = as_weighted_term(graph_, last);
        sum.terms.push_back({adds ? term.weight : -term.weight, term.source});
        sum.rest = rest;
    }
    if (is_shared_term(sum.rest))
        sum.terms.push_back(as_weighted_term(graph_, std::exchange(sum.rest, no_node)));
    if (sum.terms.size() < fewest_terms) return {};
    std::ranges::reverse(sum.terms);
    for (const WeightedTerm& term : sum.terms) ++uses_[term.source];
    if (sum.rest != no_node) ++uses_[sum.rest];
    release_arguments(id);
    return sum;
}

}  // namespace rootsweep
