#include "model/simulation.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "base/errors.hpp"
#include "expr/rebuild.hpp"
#include "expr/term.hpp"
#include "model/events.hpp"
#include "model/limits.hpp"

namespace rootsweep {
namespace {

std::vector<NodeId*> formulas_of(FitLine& line) {
    return {&line.left, &line.right, &line.sigma, &line.threshold, &line.weight};
}

int cells_of(const Objective& objective, int table) {
    return table == no_table ? 0 : static_cast<int>(objective.sources[table].names.size());
}

/// Replaces the cells and the states in all lines and filters. `image(table, position)` counts from the first
/// cell.
template <class Image>
void replace_row_inputs(Objective& objective, int unknowns, Graph& graph, const Image& image) {
    const auto replace = [&](int table, const std::vector<NodeId*>& formulas) {
        rebuild(graph, formulas, [&](NodeId /*id*/, const Node& node) {
            return node.op == Op::unknown && node.immediate >= unknowns
                       ? image(table, node.immediate - unknowns)
                       : no_node;
        });
    };
    for (FitLine& line : objective.lines) replace(line.table, formulas_of(line));
    for (int table = 0; table < std::ssize(objective.sources); ++table)
        replace(table, {&objective.sources[table].filter});
}

std::vector<int> observed_states(Objective objective, int states, Graph& graph) {
    std::vector<int> observed;
    replace_row_inputs(objective, objective.unknowns, graph, [&](int table, int position) {
        if (position >= cells_of(objective, table)) observed.push_back(position - cells_of(objective, table));
        return no_node;
    });
    std::vector<int> ascending;
    for (int state = 0; state < states; ++state) {
        if (std::ranges::count(observed, state) > 0) ascending.push_back(state);
    }
    return ascending;
}

std::vector<int> inner_unknowns(const Simulation& simulation, const Formulation& formulation, int unknowns,
                                const Graph& graph) {
    std::vector<NodeId> conditions = formulation.inequalities;
    conditions.insert(conditions.end(), formulation.equations.begin(), formulation.equations.end());
    conditions.push_back(formulation.allowed);
    std::vector<char> is_outer = leaves_used(graph, conditions, Op::unknown, unknowns);
    for (const int unknown : simulation.dynamic) is_outer[unknown] = 1;
    std::vector<int> inner;
    for (int i = 0; i < unknowns; ++i) {
        if (is_outer[i] == 0) inner.push_back(i);
    }
    return inner;
}

}  // namespace

void differentiate_simulated(Objective& objective, std::shared_ptr<Simulation> simulation,
                             const Formulation& formulation, Graph& graph) {
    const int n = objective.unknowns;
    const std::vector<int>& observed = simulation->observed =
        observed_states(objective, simulation->states(), graph);
    if (std::ssize(observed) > limits::unknowns)
        throw InputError(fmt::format("the 'fit' lines use {} states, and the limit is {}", observed.size(),
                                     limits::unknowns));
    simulation->inner = inner_unknowns(*simulation, formulation, n, graph);
    const int count = static_cast<int>(observed.size());
    const int dynamic = static_cast<int>(simulation->dynamic.size());
    const auto place_of = [&](int table, int position) {
        return static_cast<int>(std::ranges::find(observed, position - cells_of(objective, table)) -
                                observed.begin());
    };

    Objective& by_states = simulation->by_states = objective;
    by_states.unknowns += count;
    replace_row_inputs(by_states, n, graph, [&](int table, int position) {
        return graph.unknown(position < cells_of(objective, table) ? n + count + position
                                                                   : n + place_of(table, position));
    });
    differentiate(by_states, {.allowed = formulation.allowed}, graph);

    replace_row_inputs(objective, n, graph, [&](int table, int position) {
        if (position < cells_of(objective, table)) return no_node;
        const auto added = [&](int cell) {
            return Term(graph, graph.unknown(n + cells_of(objective, table) + cell));
        };
        const int first = place_of(table, position) * (1 + dynamic);
        Term tangent = added(first);
        for (int k = 0; k < dynamic; ++k) {
            const Term unknown(graph, graph.unknown(simulation->dynamic[k]));
            tangent = tangent + added(first + 1 + k) * (unknown - added(count * (1 + dynamic) + k));
        }
        return tangent.id();
    });
    differentiate(objective, formulation, graph);
    std::ranges::fill(objective.is_linear, 0);
    objective.simulation = std::move(simulation);
}

std::vector<NodeId*> model_formulas(System& model) {
    std::vector<NodeId*> formulas = event_nodes(model);
    for (Equation& equation : model.equations) formulas.push_back(&equation.residual);
    for (NodeId& start : model.start) formulas.push_back(&start);
    return formulas;
}

bool same_model(const Simulation& one, const Simulation& other) {
    const auto tape_of = [](System model) {
        std::vector<NodeId> formulas;
        for (const NodeId* formula : model_formulas(model)) formulas.push_back(*formula);
        return make_tape(model.graph, formulas);
    };
    const auto is_same = [](const TimeEvent& a, const TimeEvent& b) {
        const auto target = &std::pair<int, NodeId>::first;
        return std::tie(a.initially, a.jointly, a.revocable) ==
                   std::tie(b.initially, b.jointly, b.revocable) &&
               std::ranges::equal(a.assignments, b.assignments, {}, target, target);
    };
    return std::tie(one.dynamic, one.columns, one.observed, one.starts_steady) ==
               std::tie(other.dynamic, other.columns, other.observed, other.starts_steady) &&
           one.model.start_time == other.model.start_time &&
           std::ranges::equal(one.forcings, other.forcings, {}, &Forcing::name, &Forcing::name) &&
           std::ranges::equal(one.model.events, other.model.events, is_same) &&
           tape_of(one.model) == tape_of(other.model);
}

void gather_constant_factors(System& model) {
    Graph& graph = model.graph;
    const NodeId one = graph.number(1);
    const auto split = [&](NodeId id) -> std::pair<NodeId, NodeId> {
        const Node node = graph[id];
        if (!graph.depends_on_unknowns(id) && !graph.is_in_loop(id)) return {id, one};
        for (const int side : {0, 1}) {
            if (node.op == Op::multiply && !graph.depends_on_unknowns(node.args[side]) &&
                !graph.is_in_loop(node.args[side]))
                return {node.args[side], node.args[1 - side]};
        }
        return {one, id};
    };
    std::vector<NodeId*> rates;
    for (Equation& equation : model.equations) rates.push_back(&equation.residual);
    rebuild(graph, rates, [&](NodeId id, const Node& node) {
        if ((node.op != Op::multiply && node.op != Op::divide) || !graph.depends_on_unknowns(id))
            return no_node;
        const auto [first_factor, first] = split(node.args[0]);
        const auto [second_factor, second] = split(node.args[1]);
        const NodeId factor = graph.apply(node.op, first_factor, second_factor);
        return graph.apply(Op::multiply, factor, graph.apply(node.op, first, second));
    });
}

}  // namespace rootsweep
