#include "model/changes.hpp"

#include <algorithm>

#include "model/data.hpp"
#include "model/events.hpp"
#include "model/objective.hpp"
#include "model/print.hpp"

namespace rootsweep {
namespace {

std::vector<Unknown> bare_unknowns(const System& system) {
    std::vector<Unknown> unknowns = system.unknowns;
    for (Unknown& unknown : unknowns) unknown.line = 0;
    return unknowns;
}

std::vector<Parameter> bare_parameters(const Problem& problem, std::span<const int> varied) {
    std::vector<Parameter> parameters;
    for (const Parameter& parameter : problem.system().parameters)
        parameters.push_back({parameter.name, problem.parameters()[parameters.size()], parameter.range});
    for (const int position : varied) parameters[position].value = {};
    return parameters;
}

/// The `next`, `start`, `when` and `time` lines and the initial values, in a form that can be compared.
std::pair<std::string, Tape> assigned_lines(const System& system) {
    std::string targets;
    std::vector<NodeId> values = event_values(system);
    for (const TimeEvent& event : system.events) {
        targets += "when" + event_qualifiers(event);
        for (const auto& [unknown, value] : event.assignments) targets += " " + std::to_string(unknown);
    }
    for (const Assigned& line : assignments_of(system)) {
        targets += line.opening + std::to_string(line.unknown);
        values.push_back(line.value);
    }
    targets += print_number({system.start_time});
    if (system.time) {
        targets += "time" + std::to_string(system.time->parameter);
        if (system.time->period != no_node) values.push_back(system.time->period);
        if (system.time->end != no_node) {
            targets += "end";
            values.push_back(system.time->end);
        }
    }
    if (const auto& boundary = system.boundary) {
        for (const auto* equations : {&boundary->rates, &boundary->conditions, &boundary->restrictions}) {
            for (const Equation& equation : *equations) {
                targets += " " + std::to_string(equation.rate_of.value_or(-1));
                values.push_back(equation.residual);
            }
            targets += ";";
        }
        for (const PlacedState& placed : boundary->placed) {
            targets += " " + std::to_string(placed.state);
            values.push_back(placed.share);
        }
        values.insert(values.end(), {boundary->left, boundary->right});
    }
    return {targets, make_tape(system.graph, values)};
}

}  // namespace

bool same_shape(const Problem& one, const Problem& other) {
    const System& first = one.system();
    const System& second = other.system();
    if (first.objective || second.objective) {
        if (!first.objective || !second.objective || !same_sums(*first.objective, *second.objective))
            return false;
    }
    return one.identity() == other.identity() ||
           (one.residuals() == other.residuals() && one.conditions() == other.conditions() &&
            std::ranges::equal(first.unknowns, second.unknowns, {}, &Unknown::periodic, &Unknown::periodic) &&
            assigned_lines(first) == assigned_lines(second));
}

bool same_meaning(const Problem& one, const Problem& other, std::span<const int> varied) {
    const System& first = one.system();
    const System& second = other.system();
    const auto label = [](const Shown& shown) { return std::pair(shown.name, shown.imaginary == no_node); };
    const auto fingerprint = [](const Problem& problem) {
        return problem.data() ? problem.data()->fingerprint : 0;
    };
    if (first.objective && second.objective && first.objective->sources != second.objective->sources)
        return false;
    return same_shape(one, other) && fingerprint(one) == fingerprint(other) &&
           bare_unknowns(first) == bare_unknowns(second) &&
           first.parameters.size() == second.parameters.size() &&
           bare_parameters(one, varied) == bare_parameters(other, varied) &&
           std::ranges::equal(first.equations, second.equations, {}, &Equation::rate_of,
                              &Equation::rate_of) &&
           std::ranges::equal(first.conserved, second.conserved, {}, &ConservedQuantity::text,
                              &ConservedQuantity::text) &&
           std::ranges::equal(first.shown, second.shown, {}, label, label) && one.shown() == other.shown() &&
           std::ranges::equal(first.listed(), second.listed(), {}, &Unknown::name, &Unknown::name) &&
           one.constants() == other.constants();
}

}  // namespace rootsweep
