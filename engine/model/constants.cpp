#include "model/constants.hpp"

#include <algorithm>

#include "model/assumed_ranges.hpp"
#include "model/events.hpp"

namespace rootsweep {
namespace {

/// A text of nothing but constants needs something to solve for, so this many of them stay unknowns.
constexpr int most_kept = 8;
/// One that stays and follows parameters gets this much room, since a slider or a table may set them to
/// anything.
constexpr double room_to_follow = 1000;

/// Copies `node` with each unknown as `copies` has it. Those of all other nodes are remembered there too.
NodeId copy_of(NodeId node, Graph& graph, std::vector<NodeId>& copies) {
    if (node == no_node || !graph.depends_on_unknowns(node)) return node;
    for (std::vector<NodeId> pending{node}; !pending.empty();) {
        const NodeId id = pending.back();
        Node copy = graph[id];
        for (NodeId& argument : copy.args) {
            if (argument == no_node || !graph.depends_on_unknowns(argument)) continue;
            if (copies[argument] == no_node) pending.push_back(argument);
            argument = copies[argument];
        }
        if (pending.back() != id) continue;
        pending.pop_back();
        if (copies[id] == no_node) copies[id] = copy == graph[id] ? id : graph.add(copy);
    }
    return copies[node];
}

std::vector<double> starting_values(const System& system) {
    std::vector<double> values;
    for (const Parameter& parameter : system.parameters) values.push_back(parameter.value.value);
    return values;
}

double value_at(const System& system, const Constant& constant, std::span<const double> parameters) {
    const Tape tape = make_tape(system.graph, {&constant.value, 1});
    return Evaluator(tape)({}, parameters).front();
}

/// Which unknowns are solved for. `values` has the constants' values in place of their unknowns.
std::vector<bool> staying_unknowns(System& system, std::vector<NodeId>& values) {
    Graph& graph = system.graph;
    std::vector<bool> stays(system.unknowns.size(), true);
    std::vector<Equation> others = system.equations;
    for (const Constant& constant : system.constants) {
        stays[constant.unknown] = system.constants.size() == stays.size() && constant.unknown < most_kept;
        others[constant.equation].residual = no_node;
    }
    // An equation among constants alone needs its slopes, by which its rounding error is judged.
    for (const Equation& equation : others) {
        if (equation.residual == no_node || equation.rate_of ||
            graph.depends_on_unknowns(copy_of(equation.residual, graph, values)))
            continue;
        for (const NodeId id : graph.reachable({&equation.residual, 1})) {
            if (graph[id].op == Op::unknown) stays[graph[id].immediate] = true;
        }
    }
    for (std::size_t at = 1; at < stays.size(); ++at) {
        if (system.unknowns[at].part == Part::imaginary)
            stays[at] = stays[at - 1] = stays[at] || stays[at - 1];
    }
    return stays;
}

}  // namespace

const Constant* constant_of(const System& system, int unknown) {
    const auto found = std::ranges::find(system.constants, unknown, &Constant::unknown);
    return found == system.constants.end() ? nullptr : &*found;
}

std::vector<double> without_constants(const System& system, std::span<const double> points) {
    std::vector<double> solved;
    for (std::size_t at = 0; at < points.size(); ++at) {
        if (!constant_of(system, static_cast<int>(at % system.listed().size()))) solved.push_back(points[at]);
    }
    return solved;
}

void fold_constants(System& system, std::span<NodeId* const> others,
                    std::vector<std::vector<double>> extremes) {
    if (system.constants.empty()) return;
    Graph& graph = system.graph;
    std::vector<NodeId> copies(graph.size(), no_node);
    for (Constant& constant : system.constants)
        constant.value = copies[graph.unknown(constant.unknown)] = copy_of(constant.written, graph, copies);
    system.unfolded = std::make_shared<const System>(system);
    const std::vector<bool> stays = staying_unknowns(system, copies);

    extremes.push_back(starting_values(system));
    for (const Constant& constant : system.constants) {
        NodeId& residual = system.equations[constant.equation].residual = no_node;
        if (!stays[constant.unknown]) continue;
        residual = graph.apply(Op::subtract, graph.unknown(constant.unknown), constant.value);
        Unknown& unknown = system.unknowns[constant.unknown];
        unknown.range_is_assumed = !graph.is_constant(constant.value);
        for (const std::vector<double>& parameters : extremes)
            widen(unknown.range, value_at(system, constant, parameters),
                  unknown.range_is_assumed ? room_to_follow : 1);
    }
    std::erase_if(system.equations, [](const Equation& equation) { return equation.residual == no_node; });
    std::erase_if(system.constants, [&](const Constant& constant) { return stays[constant.unknown]; });
    std::ranges::sort(system.constants, {}, &Constant::unknown);

    const auto moved = [&](int position) {
        return static_cast<int>(std::count(stays.begin(), stays.begin() + position, true));
    };
    const auto compact = [&](auto& by_unknown) {
        for (int position = static_cast<int>(by_unknown.size()); position-- > 0;) {
            if (!stays[position]) by_unknown.erase(by_unknown.begin() + position);
        }
    };
    copies.assign(graph.size(), no_node);
    for (int position = 0; position < std::ssize(stays); ++position)
        copies[graph.unknown(position)] =
            stays[position] ? graph.unknown(moved(position)) : constant_of(system, position)->value;
    const auto fold = [&](NodeId& node) { node = copy_of(node, graph, copies); };
    compact(system.unknowns);
    compact(system.start);
    std::ranges::for_each(system.start, fold);
    for (NodeId* const node : event_nodes(system)) fold(*node);
    for (TimeEvent& event : system.events) {
        for (auto& [unknown, value] : event.assignments) unknown = moved(unknown);
    }
    compact(system.next);
    std::ranges::for_each(system.next, fold);
    for (NamedIteration& iteration : system.iterations) {
        compact(iteration.next);
        std::ranges::for_each(iteration.next, fold);
    }
    for (Equation& equation : system.equations) {
        fold(equation.residual);
        if (equation.rate_of) equation.rate_of = moved(*equation.rate_of);
    }
    std::ranges::for_each(system.conditions, fold);
    for (Shown& shown : system.shown) {
        fold(shown.real);
        fold(shown.imaginary);
    }
    for (NodeId* const node : others) fold(*node);
}

void vary_constant(System& system, std::string_view name) {
    for (Constant& constant : system.constants) {
        const Unknown& unknown = system.unknowns[constant.unknown];
        if (unknown.name != name || unknown.part != Part::whole || !constant.is_settable) continue;
        const Number start{value_at(system, constant, starting_values(system))};
        constant.written = system.graph.parameter(static_cast<int>(system.parameters.size()));
        constant.is_settable = false;
        system.parameters.push_back({unknown.name, start, std::nullopt, unknown.line});
    }
}

}  // namespace rootsweep
