#include "model/events.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "expr/rebuild.hpp"
#include "expr/tape.hpp"

namespace rootsweep {
namespace {

bool is_the_time(const System& system, NodeId id) {
    const Node& node = system.graph[id];
    return system.time && node.op == Op::parameter && node.immediate == system.time->parameter;
}

/// Unlike a switch that only events set.
bool moves_with_flow(const System& system, NodeId formula) {
    const Graph& graph = system.graph;
    return std::ranges::any_of(graph.reachable({&formula, 1}), [&](NodeId id) {
        const auto holds_it_still = [&](const Equation& equation) {
            return equation.rate_of == graph[id].immediate && graph.exact_value(equation.residual) == 0.0;
        };
        return is_the_time(system, id) ||
               (graph[id].op == Op::unknown &&
                std::ranges::none_of(system.equations_as_written(), holds_it_still));
    });
}

}  // namespace

std::vector<NodeId*> event_nodes(System& system) {
    std::vector<NodeId*> nodes;
    for (TimeEvent& event : system.events) {
        nodes.push_back(&event.condition);
        for (auto& [unknown, value] : event.assignments) nodes.push_back(&value);
    }
    return nodes;
}

std::vector<NodeId> event_values(const System& system) {
    std::vector<NodeId> nodes;
    for (const TimeEvent& event : system.events) {
        nodes.push_back(event.condition);
        for (const auto& [unknown, value] : event.assignments) nodes.push_back(value);
    }
    return nodes;
}

std::vector<NodeId> crossings_of(const System& system, const TimeEvent& event) {
    std::vector<NodeId> crossings;
    // The largest first, so that a node that is shared is visited once.
    for (std::set<NodeId> pending{event.condition}; !pending.empty();) {
        const NodeId id = pending.extract(std::prev(pending.end())).value();
        const Node& node = system.graph[id];
        if (node.op == Op::min || node.op == Op::max) pending.insert({node.args[0], node.args[1]});
        if (node.op == Op::equal && moves_with_flow(system, id)) crossings.push_back(id);
    }
    return crossings;
}

bool uses_time(const System& system, std::span<const NodeId> formulas) {
    return system.time && std::ranges::any_of(system.graph.reachable(formulas),
                                              [&](NodeId id) { return is_the_time(system, id); });
}

const TimeEvent* event_that_changes(const System& system, const ConservedQuantity& quantity) {
    using Entry = std::pair<int, NodeId>;
    for (const TimeEvent& event : system.events) {
        for (const Entry& assignment : event.assignments) {
            if (std::ranges::count(quantity.weights, assignment.first, &Entry::first) > 0) return &event;
        }
    }
    return nullptr;
}

void put_in_clock(Graph& graph, std::span<NodeId* const> formulas, NodeId time, NodeId clock, double start) {
    const NodeId origin = graph.number(start);
    const NodeId now = start == 0 ? clock : graph.apply(Op::add, origin, clock);
    rebuild(graph, formulas, [&](NodeId id, Node node) {
        if (id == time) return now;
        // The clock is compared with a moment less the start, which rounds as the time of a row does.
        const bool compares = node.op == Op::less || node.op == Op::less_equal || node.op == Op::equal ||
                              node.op == Op::subtract;
        if (now == clock || !compares || (node.args[0] != now && node.args[1] != now)) return no_node;
        for (NodeId& side : std::span(node.args).first(2))
            side = side == now ? clock : graph.apply(Op::subtract, side, origin);
        return graph.add(node);
    });
}

std::vector<double> moments_in(const Graph& graph, std::span<const NodeId> formulas, const Node& time,
                               std::span<const double> parameters) {
    std::vector<NodeId> moments;
    for (const NodeId id : graph.reachable(formulas)) {
        const Node& node = graph[id];
        if (node.op != Op::less && node.op != Op::less_equal && node.op != Op::equal) continue;
        for (const int side : {0, 1}) {
            if (graph[node.args[side]] == time && !graph.depends_on_unknowns(node.args[1 - side]))
                moments.push_back(node.args[1 - side]);
        }
    }
    const Tape tape = make_tape(graph, moments);
    Evaluator evaluate(tape);
    const std::span<const double> values = evaluate({}, parameters);
    return {values.begin(), values.end()};
}

double last_event_time(const System& system, std::span<const double> parameters) {
    const Node time{Op::parameter, system.time->parameter};
    double last = system.start_time;
    for (const double moment : moments_in(system.graph, event_values(system), time, parameters))
        last = std::fmax(last, moment);
    return last;
}

}  // namespace rootsweep
