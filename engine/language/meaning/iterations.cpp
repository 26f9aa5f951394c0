#include "language/meaning/iterations.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "expr/algebra.hpp"
#include "expr/term.hpp"
#include "model/constants.hpp"
#include "model/limits.hpp"
#include "model/periods.hpp"

namespace rootsweep::language {
namespace {

/// "next" or "next king:".
std::string opening(const std::string& name) {
    return name.empty() ? "next" : "next " + name + ":";
}

void assign(const System& system, std::vector<NodeId>& nodes, const Clause& clause, int unknown, Value value,
            const std::string& keyword) {
    nodes.resize(system.unknowns.size(), no_node);
    if (nodes[unknown] != no_node) {
        fail(clause.values[0].root->span, "'{}' already has a '{}' line. Remove one",
             system.unknowns[unknown].name, keyword);
    }
    nodes[unknown] = value.re;
    if (value.is_complex()) nodes[unknown + 1] = value.im;
}

/// The different calls of the text's own functions, and of `diff`, that an iteration's lines make, directly
/// or through definitions. This is how papers count a method's work: f(z), f'(z) and f(y) are three.
int count_calls(const Program& program, const Source& source, const std::string& iteration) {
    std::unordered_map<std::string_view, std::vector<const Clause*>> definitions;
    std::vector<const Syntax*> pending;
    for (const Statement& statement : program.statements()) {
        for (const Clause& clause : statement.clauses) {
            if (statement.kind == Statement::Kind::next && clause.iteration == iteration)
                pending.push_back(clause.values[1].root);
            if (statement.kind != Statement::Kind::let || !clause.arguments.empty()) continue;
            for (const Target& target : clause.targets) definitions[target.name.text].push_back(&clause);
        }
    }
    std::set<std::string> calls;
    while (!pending.empty()) {
        const Syntax& node = *pending.back();
        pending.pop_back();
        const bool is_derivative = node.builtin != nullptr && node.builtin->form == Builtin::Form::diff;
        if (node.kind == Syntax::Kind::call || is_derivative) {
            std::string call = source.quote(node.span);
            std::erase(call, ' ');
            calls.insert(std::move(call));
        }
        if (!is_derivative) pending.insert(pending.end(), node.arguments.begin(), node.arguments.end());
        if (node.kind != Syntax::Kind::name && node.kind != Syntax::Kind::element) continue;
        if (const auto defined = definitions.extract(node.text)) {
            for (const Clause* clause : defined.mapped()) {
                for (const Formula& value : clause->values) pending.push_back(value.root);
            }
        }
    }
    return static_cast<int>(calls.size());
}

/// What the unknown's next value is before it is wrapped into the range, as in mod(x + y, 2*pi). Absent if it
/// is not wrapped.
std::optional<Term> unwrapped_next(System& system, int position) {
    Graph& graph = system.graph;
    const NodeId next = system.next[position];
    const Range& range = system.unknowns[position].range;
    if (next == no_node || !graph.holds(Op::floor)) return std::nullopt;
    // The wrapping comes last, so it has the last floor.
    const std::vector<NodeId> nodes = graph.reachable({&next, 1});
    const auto floor =
        std::find_if(nodes.rbegin(), nodes.rend(), [&](NodeId id) { return graph[id].op == Op::floor; });
    if (floor == nodes.rend() || graph.is_in_loop(*floor)) return std::nullopt;
    const Term low(graph, node_of(graph, range.low));
    const Term width = Term(graph, node_of(graph, range.high)) - low;
    const Term unwrapped = low + width * Term(graph, graph[*floor].args[0]);
    const NodeId gap = (unwrapped - width * Term(graph, *floor) - Term(graph, next)).id();
    return Algebra().forms_of(make_tape(graph, {&gap, 1})).front().empty() ? std::optional(unwrapped)
                                                                           : std::nullopt;
}

/// An angle is fixed if it gains any whole number of turns, which is where the sine of half its gain
/// vanishes.
NodeId fixed_point_residual(System& system, int position) {
    Graph& graph = system.graph;
    const Unknown& unknown = system.unknowns[position];
    const Term x(graph, graph.unknown(position));
    const Term next(graph, system.next[position]);
    if (!unknown.periodic) return (next - x).id();
    const Term width =
        Term(graph, node_of(graph, unknown.range.high)) - Term(graph, node_of(graph, unknown.range.low));
    const Term radius = width / x.pi();
    return (radius * apply(Op::sin, (unwrapped_next(system, position).value_or(next) - x) / radius)).id();
}

void add_equations_of_map(System& system) {
    for (int position = 0; position < std::ssize(system.unknowns); ++position) {
        if (system.next[position] == no_node || constant_of(system, position)) continue;
        const Unknown& unknown = system.unknowns[position];
        const NodeId residual = fixed_point_residual(system, position);
        system.equations.push_back({residual, std::nullopt, unknown.part,
                                    fmt::format("next {0} = {0}", unknown.name), unknown.line});
    }
}

/// An unknown that `mod` wraps into its range is an angle, if the map repeats over that range.
void find_angles(System& system) {
    if (!system.graph.holds(Op::floor)) return;
    System trial = system;
    for (int position = 0; position < std::ssize(trial.unknowns); ++position) {
        Unknown& unknown = trial.unknowns[position];
        if (!unknown.range_is_assumed && !unknown.range.log && unwrapped_next(trial, position))
            unknown.periodic = true;
    }
    add_equations_of_map(trial);
    check_periods(trial);
    for (std::size_t i = 0; i < system.unknowns.size(); ++i)
        system.unknowns[i].periodic |= trial.unknowns[i].periodic;
}

}  // namespace

void set_next(System& system, const Clause& clause, int unknown, Value value) {
    const std::string& name = clause.iteration;
    auto named = std::ranges::find(system.iterations, name, &NamedIteration::name);
    if (!name.empty() && named == system.iterations.end()) {
        if (system.iterations.size() == limits::iterations)
            fail(clause.span, "there are more than {} iterations. Use fewer", limits::iterations);
        named = system.iterations.insert(named, {name});
    }
    assign(system, name.empty() ? system.next : named->next, clause, unknown, value, opening(name));
}

void set_start(System& system, const Clause& clause, int unknown, Value value) {
    const Graph& graph = system.graph;
    if (graph.depends_on_unknowns(value.re) || (value.is_complex() && graph.depends_on_unknowns(value.im)))
        fail(clause.values[1].root->span,
             "a start is a formula of the parameters, but this holds an unknown");
    assign(system, system.start, clause, unknown, value, "start");
}

void add_fixed_point_equations(System& system) {
    if (system.next.empty() || system.equations.size() != system.constants.size()) return;
    system.is_map = true;
    system.next.resize(system.unknowns.size(), no_node);
    find_angles(system);
    add_equations_of_map(system);
}

void finish_iterations(System& system, const Program& program, Names& names, Source& source, bool may_drop) {
    const auto finish = [&](const std::string& iteration, std::vector<NodeId>& next) {
        if (next.empty()) return;
        next.resize(system.unknowns.size(), no_node);
        for (const Constant& constant : system.constants) next[constant.unknown] = constant.written;
        const auto missing = std::ranges::find(next, no_node);
        if (missing == next.end()) {
            system.calls_per_step[iteration] = count_calls(program, source, iteration);
            return;
        }
        const std::string& name = system.unknowns[missing - next.begin()].name;
        if (!may_drop) {
            fail(names.find(name)->span,
                 "'{0}' has no '{1}' line, but other unknowns do. Add '{1} {0} = ...'", name,
                 opening(iteration));
        }
        source.note(
            "next", {},
            fmt::format("the '{}' lines are left out, since '{}' has none", opening(iteration), name));
        next.clear();
    };
    finish("", system.next);
    system.is_map = system.is_map && !system.next.empty();
    for (NamedIteration& iteration : system.iterations) finish(iteration.name, iteration.next);
    std::erase_if(system.iterations, [](const NamedIteration& iteration) { return iteration.next.empty(); });
    if (!system.start.empty()) system.start.resize(system.unknowns.size(), no_node);
}

}  // namespace rootsweep::language
