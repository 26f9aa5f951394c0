#include "expr/jumps.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "expr/term.hpp"

namespace rootsweep {
namespace {

/// Each adds a piece, and putting them in order takes the square of their number.
constexpr std::size_t most_places = 16;

/// The operations of a loop that jump, but for the conditions of selects whose branches join.
std::set<NodeId> jumps_in(const Graph& graph, const std::vector<NodeId>& loop) {
    std::set<NodeId> jumps;
    const auto add = [&](NodeId id) {
        if (id == no_node || !graph.is_in_loop(id)) return;
        const Op op = graph[id].op;
        if (op == Op::sign || op == Op::floor || op == Op::less || op == Op::less_equal) jumps.insert(id);
    };
    for (const NodeId id : loop) {
        const Node& node = graph[id];
        const bool is_seamless = node.op == Op::select && node.immediate == seamless_select;
        std::for_each(node.args.begin() + (is_seamless ? 1 : 0), node.args.end(), add);
    }
    add(loop.back());
    return jumps;
}

/// Rebuilds nodes in ascending order, and gives the last. `replace(id, node)` sees a node with its arguments
/// rebuilt, and returns what stands for it, or `no_node` to keep it.
template <class Replace>
NodeId rebuilt(Graph& graph, const std::vector<NodeId>& nodes, const Replace& replace) {
    std::map<NodeId, NodeId> images;
    for (const NodeId id : nodes) {
        Node node = graph[id];
        for (NodeId& argument : node.args) argument = images.contains(argument) ? images[argument] : argument;
        const NodeId image = replace(id, node);
        images[id] = image != no_node ? image : node.args[0] == no_node ? id : graph.add(node);
    }
    return images[nodes.back()];
}

struct Line {
    Term offset;
    Term slope;
};

/// The node as a linear function of `variable`, if it is one.
std::optional<Line> line_in(Graph& graph, NodeId node, NodeId variable) {
    std::map<NodeId, Line> lines;
    const Term zero(graph, graph.number(0));
    const auto line_of = [&](NodeId id) -> std::optional<Line> {
        if (id == no_node || !graph.is_in_loop(id)) return Line{id == no_node ? zero : Term(graph, id), zero};
        return lines.contains(id) ? std::optional(lines.at(id)) : std::nullopt;
    };
    for (const NodeId id : graph.loop_of(node)) {
        const Op op = graph[id].op;
        const std::optional<Line> a = line_of(graph[id].args[0]);
        const std::optional<Line> b = line_of(graph[id].args[1]);
        if (id == variable) {
            lines.insert({id, {zero, zero.number(1)}});
        } else if (!a || !b) {
            continue;
        } else if (op == Op::add) {
            lines.insert({id, {a->offset + b->offset, a->slope + b->slope}});
        } else if (op == Op::subtract) {
            lines.insert({id, {a->offset - b->offset, a->slope - b->slope}});
        } else if (op == Op::negate) {
            lines.insert({id, {-a->offset, -a->slope}});
        } else if (op == Op::multiply && (a->slope.is_zero() || b->slope.is_zero())) {
            lines.insert({id, {a->offset * b->offset, a->slope * b->offset + a->offset * b->slope}});
        } else if (op == Op::divide && b->slope.is_zero()) {
            lines.insert({id, {a->offset / b->offset, a->slope / b->offset}});
        }
    }
    return line_of(node);
}

/// The abscissa within [0, 1] at which a sign or a comparison jumps. An infinite range is linear in 1/s.
std::optional<Term> place_of(Graph& graph, Node jump) {
    if (jump.op == Op::floor) return std::nullopt;
    const auto [a, b, c] = jump.args;
    const NodeId gap = b == no_node ? a : graph.apply(Op::subtract, std::max(a, b), std::min(a, b));
    const Term s(graph, graph.abscissa(0));
    const Term one = s.number(1);
    const auto root_of = [&](const Line& line) { return select(line.slope, -line.offset / line.slope, one); };
    if (const auto line = line_in(graph, gap, s.id()))
        return apply(Op::max, s.number(0), apply(Op::min, root_of(*line), one));
    if (const auto line = line_in(graph, gap, (1 / s).id())) return 1 / apply(Op::max, root_of(*line), one);
    return std::nullopt;
}

NodeId split(Graph& graph, NodeId body) {
    if (!graph.is_in_loop(body)) return no_node;
    const std::vector<NodeId> loop = graph.loop_of(body);
    std::set<NodeId> located;
    std::vector<Term> places;
    for (const NodeId jump : jumps_in(graph, loop)) {
        const std::optional<Term> place = place_of(graph, graph[jump]);
        if (!place || graph.is_constant(place->id())) continue;
        located.insert(jump);
        if (std::ranges::count(places, place->id(), &Term::id) == 0) places.push_back(*place);
    }
    if (places.empty() || places.size() > most_places) return no_node;
    for (std::size_t next = 1; next < places.size(); ++next) {
        for (std::size_t k = next; k > 0; --k) {
            const Term later = apply(Op::max, places[k - 1], places[k]);
            places[k - 1] = apply(Op::min, places[k - 1], std::exchange(places[k], later));
        }
    }
    const Term s(graph, graph.abscissa(0));
    const auto at = [&](NodeId last, Term abscissa, const auto& replace) {
        return rebuilt(graph, graph.loop_of(last),
                       [&](NodeId id, const Node&) { return id == s.id() ? abscissa.id() : replace(id); });
    };
    places.push_back(s.number(1));
    Term total = s.number(0);
    Term from = total;
    for (const Term to : places) {
        // Between two places, each jump has the value that it has in the middle.
        const Term length = to - from;
        const NodeId piece = at(body, from + length * s, [&](NodeId id) {
            return located.contains(id) ? at(id, from + 0.5 * length, [](NodeId) { return no_node; })
                                        : no_node;
        });
        total = total + select(length, length * apply(Op::integral, Term(graph, piece)), s.number(0));
        from = to;
    }
    return total.id();
}

}  // namespace

NodeId split_at_jumps(Graph& graph, NodeId node) {
    if (node == no_node || !graph.holds(Op::integral)) return node;
    return rebuilt(graph, graph.reachable({&node, 1}), [&](NodeId, const Node& copy) {
        return copy.op == Op::integral ? split(graph, copy.args[0]) : no_node;
    });
}

bool has_moving_jump(const Graph& graph, NodeId node, NodeId leaf) {
    if (!graph.holds(Op::integral)) return false;
    for (const NodeId id : graph.reachable({&node, 1})) {
        if (graph[id].op != Op::integral) continue;
        for (const NodeId jump : jumps_in(graph, graph.loop_of(graph[id].args[0]))) {
            if (std::ranges::binary_search(graph.reachable({&jump, 1}), leaf)) return true;
        }
    }
    return false;
}

}  // namespace rootsweep
