#include "language/meaning/exponential_scales.hpp"

#include <algorithm>
#include <map>

#include "expr/special/special.hpp"

namespace rootsweep::language {
namespace {

/// A sum of whole multiples of nodes.
using Exponent = std::map<NodeId, double>;

/// Beyond this, carrying an exponent along costs more than it can save.
constexpr std::size_t most_terms = 16;

/// `plain` equals `mantissa` times e to the `exponent`.
struct Scaled {
    NodeId plain = no_node;
    NodeId mantissa = plain;
    Exponent exponent;
};

Exponent combined(Exponent a, const Exponent& b, double factor) {
    for (const auto& [node, multiple] : b) {
        if ((a[node] += factor * multiple) == 0) a.erase(node);
    }
    return a;
}

NodeId sum_of(Graph& graph, const Exponent& exponent) {
    Term sum(graph, graph.number(0));
    for (const auto& [node, multiple] : exponent) sum = sum + multiple * Term(graph, node);
    return sum.id();
}

bool calls(const Node& node, std::string_view name) {
    const special::Call call = special::Call::of(node.immediate);
    return node.op == Op::special && !call.is_complex && special::functions()[call.function].name == name;
}

/// `node` has the plain forms of its arguments, which are `a` and `b`.
Scaled scaled(Graph& graph, const Node& node, const Scaled& a, const Scaled& b) {
    const NodeId plain = graph.add(node);
    if (calls(node, "besseli") || calls(node, "besselk")) {
        const bool grows = calls(node, "besseli");
        special::Call call = special::Call::of(node.immediate);
        call.function = special::position_of(grows ? "besseli_scaled" : "besselk_scaled");
        const NodeId rate = grows ? graph.apply(Op::hypot, graph.number(1), b.plain) : b.plain;
        return {plain, special::add_call(graph, call, a.plain, b.plain), {{rate, grows ? 1 : -1}}};
    }
    if (node.op == Op::exp) {
        const Node argument = graph[a.plain];
        const bool is_negated = argument.op == Op::negate;
        return {plain,
                graph.apply(Op::where_defined, graph.number(1), a.plain),
                {{is_negated ? argument.args[0] : a.plain, is_negated ? -1 : 1}}};
    }
    if (a.exponent.empty() && b.exponent.empty()) return {plain};
    if (node.op == Op::log)
        return {graph.apply(Op::add, graph.apply(Op::log, a.mantissa), sum_of(graph, a.exponent))};

    Exponent exponent;
    if (node.op == Op::multiply || node.op == Op::divide) {
        exponent = combined(a.exponent, b.exponent, node.op == Op::multiply ? 1 : -1);
    } else if (node.op == Op::integer_power) {
        exponent = combined({}, a.exponent, node.immediate);
    } else if (node.op == Op::negate ||
               ((node.op == Op::add || node.op == Op::subtract) && a.exponent == b.exponent)) {
        exponent = a.exponent;
    } else {
        return {plain};
    }
    const NodeId mantissa = graph.add({node.op, node.immediate, {a.mantissa, b.mantissa, no_node}});
    if (exponent.empty()) return {mantissa};
    if (exponent.size() == 1) return {plain, mantissa, exponent};
    const NodeId joined = graph.apply(Op::multiply, mantissa, graph.apply(Op::exp, sum_of(graph, exponent)));
    return exponent.size() > most_terms ? Scaled{joined} : Scaled{joined, mantissa, exponent};
}

}  // namespace

NodeId with_scales_cancelled(Graph& graph, NodeId expression, bool only_zeros_matter) {
    if (!graph.holds(Op::special)) return expression;
    const std::vector<NodeId> ids = graph.reachable({&expression, 1});
    if (std::ranges::none_of(
            ids, [&](NodeId id) { return calls(graph[id], "besseli") || calls(graph[id], "besselk"); }))
        return expression;
    std::map<NodeId, Scaled> forms{{no_node, {}}};
    for (const NodeId id : ids) {
        const Node original = graph[id];
        Node node = original;
        for (NodeId& argument : node.args) argument = forms[argument].plain;
        forms[id] = node.args[0] == no_node
                        ? Scaled{id}
                        : scaled(graph, node, forms[original.args[0]], forms[original.args[1]]);
    }
    return only_zeros_matter ? forms[expression].mantissa : forms[expression].plain;
}

}  // namespace rootsweep::language
