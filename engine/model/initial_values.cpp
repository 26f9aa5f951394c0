#include "model/initial_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "expr/term.hpp"
#include "model/assumed_ranges.hpp"
#include "model/events.hpp"
#include "model/limits.hpp"
#include "model/print.hpp"

namespace rootsweep {
namespace {

/// An assumed range reaches this many times as far as the initial value.
constexpr double room_to_grow = 2;
/// A species may hold all of a total. Its range goes further, since a root on an edge is slow to judge.
constexpr double room_beyond_total = 1.25;

/// At the parameters' values in the text. NaN for a formula of unknowns.
double value_in_text(const System& system, NodeId formula) {
    if (system.graph.depends_on_unknowns(formula)) return NAN;
    std::vector<double> parameters;
    for (const Parameter& parameter : system.parameters) parameters.push_back(parameter.value.value);
    const Tape tape = make_tape(system.graph, {&formula, 1});
    return Evaluator(tape)({}, parameters).front();
}

NodeId not_negative(Graph& graph, int unknown) {
    return graph.apply(Op::less_equal, graph.number(0), graph.unknown(unknown));
}

Term initial_total(System& system, const ConservedQuantity& quantity) {
    Graph& graph = system.graph;
    Term total(graph, graph.number(0));
    for (const auto& [unknown, weight] : quantity.weights)
        total = total + Term(graph, weight) * Term(graph, system.start[unknown]);
    return total;
}

}  // namespace

bool has_initial_values(const System& system) {
    return std::ranges::any_of(system.unknowns, &Unknown::has_initial_value);
}

void require_searchable(const System& system, std::string_view work) {
    if (system.boundary)
        throw InputError(
            fmt::format("{} is not offered for a boundary-value problem. That takes solve, scan of one "
                        "parameter, and batch",
                        work));
    if (!system.is_large) return;
    throw InputError(fmt::format(
        "{} takes at most {} unknowns, and this system has {}. At that size there are solve, trace, "
        "scan of one parameter, and batch",
        work, limits::unknowns, with_commas(system.unknowns.size())));
}

void suit_ranges_to_initial_values(System& system) {
    // A species that starts at zero is made from the others, so all share one scale.
    double largest_amount = 0;
    for (int i = 0; i < std::ssize(system.unknowns); ++i) {
        Unknown& unknown = system.unknowns[i];
        if (!unknown.has_initial_value) continue;
        const double value = value_in_text(system, system.start[i]);
        if (unknown.is_species) largest_amount = std::fmax(largest_amount, value);
        if (unknown.range_is_assumed) widen(unknown.range, value, room_to_grow);
    }
    for (int i = 0; i < std::ssize(system.unknowns); ++i) {
        Unknown& unknown = system.unknowns[i];
        if (!unknown.is_species) continue;
        if (unknown.range.low.value < 0) system.conditions.push_back(not_negative(system.graph, i));
        if (!unknown.range_is_assumed) continue;
        unknown.range.low = Number{0};
        if (!std::isnormal(largest_amount)) continue;
        unknown.range.high = Number{0};
        widen(unknown.range, largest_amount, room_to_grow);
    }
}

bool add_implied_totals(System& system) {
    const auto is_given = [&](const std::pair<int, NodeId>& member) {
        return system.unknowns[member.first].has_initial_value;
    };
    for (const ConservedQuantity& quantity : system.conserved) {
        if (!std::ranges::all_of(quantity.weights, is_given)) return false;
    }
    Graph& graph = system.graph;
    for (const ConservedQuantity& quantity : system.conserved) {
        Term sum(graph, graph.number(0));
        for (const auto& [unknown, weight] : quantity.weights)
            sum = sum + Term(graph, weight) * Term(graph, graph.unknown(unknown));
        const Term total = initial_total(system, quantity);
        system.equations.push_back({.residual = (sum - total).id(),
                                    .text = quantity.text + " = " + print_expression(system, total.id()) +
                                            " (from the initial values)",
                                    .line = system.unknowns[quantity.weights.front().first].line,
                                    .is_implied = true});
    }
    return true;
}

void bound_species_by_totals(System& system) {
    Graph& graph = system.graph;
    std::vector<std::pair<double, NodeId>> bounds(system.unknowns.size(), {HUGE_VAL, no_node});
    for (const ConservedQuantity& quantity : system.conserved) {
        const auto adds_to_it = [&](const std::pair<int, NodeId>& member) {
            return system.unknowns[member.first].is_species && value_in_text(system, member.second) > 0;
        };
        if (!std::ranges::all_of(quantity.weights, adds_to_it)) continue;
        const Term total = initial_total(system, quantity);
        for (const auto& [unknown, weight] : quantity.weights) {
            const NodeId bound = (room_beyond_total * total / Term(graph, weight)).id();
            const double value = value_in_text(system, bound);
            if (value > 0 && value < bounds[unknown].first) bounds[unknown] = {value, bound};
        }
    }
    for (int i = 0; i < std::ssize(bounds); ++i) {
        Unknown& unknown = system.unknowns[i];
        const auto [value, formula] = bounds[i];
        if (formula == no_node || !unknown.range_is_assumed) continue;
        unknown.range = {Number{0}, Number{value}};
        unknown.range_is_assumed = false;
        std::erase(system.conditions, not_negative(graph, i));
        if (!graph.is_constant(formula))
            system.dependents.push_back({Dependent::Kind::high, unknown.name, Part::whole, formula});
    }
}

System without_implied_totals(System system) {
    if (std::ranges::any_of(system.equations, &Equation::is_implied)) {
        system.equations = std::exchange(system.written_equations, {});
        std::erase_if(system.equations, [](const Equation& equation) { return equation.is_implied; });
        for (ConservedQuantity& quantity : system.conserved) quantity.total.reset();
    }
    std::erase_if(system.conserved, [&](const ConservedQuantity& quantity) {
        return event_that_changes(system, quantity) != nullptr;
    });
    return system;
}

}  // namespace rootsweep
