#include "model/periods.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "base/interruption.hpp"
#include "expr/algebra.hpp"

namespace rootsweep {
namespace {

/// Compares nodes with themselves one period further on.
class Shift {
public:
    Shift(const System& system, int unknown)
        : graph_(system.graph),
          unknown_(unknown),
          period_(plus(algebra_.form_of(system.unknowns[unknown].range.high), -1,
                       algebra_.form_of(system.unknowns[unknown].range.low))) {}

    /// 1 if the node is shown to repeat, -1 if to change its sign, and otherwise 0.
    int factor(NodeId id) {
        checkpoint();
        const Tape tape = make_tape(graph_, {&id, 1});
        const Form here = algebra_.forms_of(tape).front();
        const Form there =
            algebra_
                .forms_of(tape,
                          [&](const Node& input) {
                              return plus(algebra_.atom(input),
                                          input.op == Op::unknown && input.immediate == unknown_ ? 1 : 0,
                                          period_);
                          })
                .front();
        return here == there ? 1 : plus(here, 1, there).empty() ? -1 : 0;
    }

private:
    const Graph& graph_;
    int unknown_;
    Algebra algebra_;
    Form period_;
};

enum class State { repeats, differs, domain_differs };

/// The equations, and the conditions, in which a periodic unknown stands.
struct Uses {
    std::vector<const Equation*> equations;
    std::vector<NodeId> conditions;
};

std::vector<Uses> uses_of_periodic(const System& system) {
    std::vector<Uses> uses(system.unknowns.size());
    const auto for_each_in = [&](NodeId formula, const auto& note) {
        for (const NodeId id : system.graph.reachable({&formula, 1})) {
            const Node& node = system.graph[id];
            if (node.op == Op::unknown && system.unknowns[node.immediate].periodic)
                note(uses[node.immediate]);
        }
    };
    for (const Equation& equation : system.equations)
        for_each_in(equation.residual, [&](Uses& own) { own.equations.push_back(&equation); });
    for (const NodeId condition : system.conditions)
        for_each_in(condition, [&](Uses& own) { own.conditions.push_back(condition); });
    return uses;
}

/// What is not shown to repeat, in words; or nothing. `states` is room for each node of the graph.
std::string what_differs(const System& system, const Uses& uses, int unknown, bool keeps_signs,
                         std::vector<State>& states) {
    Shift shift(system, unknown);
    std::vector<NodeId> outputs = uses.conditions;
    for (const Equation* equation : uses.equations) outputs.push_back(equation->residual);
    for (const NodeId id : system.graph.reachable(outputs)) {
        const Node& node = system.graph[id];
        State& state = states[id] =
            node.op == Op::unknown && node.immediate == unknown ? State::differs : State::repeats;
        for (const NodeId argument : node.args) {
            if (argument != no_node) state = std::max(state, states[argument]);
        }
        if (state != State::differs || node.op == Op::unknown) continue;
        // A Form may cancel a part, and with it the holes that it makes.
        if (node.op == Op::divide || node.op == Op::where_defined ||
            (node.op == Op::integer_power && node.immediate < 0)) {
            const NodeId part = node.args[node.op == Op::integer_power ? 0 : 1];
            if (states[part] != State::repeats && shift.factor(part) == 0) state = State::domain_differs;
        } else if (!is_total(node) || node.op == Op::sin || node.op == Op::cos) {
            const int factor = shift.factor(id);
            if (factor == 1) state = State::repeats;
            if (factor == 0 && !is_total(node)) state = State::domain_differs;
        }
    }
    const auto factor = [&](NodeId id) {
        return states[id] == State::differs ? shift.factor(id) : states[id] == State::repeats ? 1 : 0;
    };
    for (const Equation* equation : uses.equations) {
        // A change of sign keeps the roots, but not their stability.
        const int change = factor(equation->residual);
        if (change == 0 || (change < 0 && (equation->rate_of || keeps_signs)))
            return fmt::format("the equation on line {}", equation->line);
    }
    return std::ranges::all_of(uses.conditions, [&](NodeId id) { return factor(id) == 1; }) ? ""
                                                                                            : "a condition";
}

}  // namespace

void check_periods(System& system, bool keeps_signs) {
    constexpr int most_notes = 3;
    if (std::ranges::none_of(system.unknowns, &Unknown::periodic)) return;
    const std::vector<Uses> uses = uses_of_periodic(system);
    std::vector<State> states(system.graph.size());
    int notes = 0;
    std::vector<NodeId> ends;
    for (int position = 0; position < std::ssize(system.unknowns); ++position) {
        Unknown& unknown = system.unknowns[position];
        unknown.declared_periodic = unknown.periodic;
        const std::string culprit =
            unknown.periodic ? what_differs(system, uses[position], position, keeps_signs, states) : "";
        if (culprit.empty()) continue;
        unknown.periodic = false;
        // A map wraps its values all the same, so it never takes that of the range's upper end.
        if (system.is_map) {
            Graph& graph = system.graph;
            const NodeId high = node_of(graph, unknown.range.high);
            const NodeId below = graph.apply(Op::less, graph.unknown(position), high);
            if (std::ranges::count(system.conditions, below) == 0) ends.push_back(below);
        }
        if (++notes > most_notes) continue;
        system.notes.push_back(fmt::format(
            "'{}' is declared periodic, but {} is not shown to repeat exactly over its range{}. So "
            "the range is "
            "searched as an ordinary one, {}",
            unknown.name, culprit, system.parameters.empty() ? "" : ", whatever the parameters",
            system.is_map ? "without its upper end" : "with both its ends"));
    }
    system.conditions.insert(system.conditions.end(), ends.begin(), ends.end());
}

}  // namespace rootsweep
