#include "language/meaning/boundary_reader.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.hpp"
#include "expr/tape.hpp"
#include "expr/term.hpp"
#include "model/limits.hpp"
#include "model/print.hpp"

namespace rootsweep::language {

BoundaryReader::Located BoundaryReader::expand(const Formula& formula) {
    const Value value = declarer_.expander().expand(*formula.root, {});
    if (value.is_complex()) fail(formula.root->span, "a place is a real number. Take re() of it");
    return {value.re, formula.root->span};
}

std::vector<NodeId*> BoundaryReader::expand_places() {
    std::vector<NodeId*> formulas;
    for (const auto& [name, place] : program_.places())
        formulas.push_back(&(places_[name] = expand(place.where)).node);
    for (const Statement& statement : program_.statements()) {
        if (statement.kind == Statement::Kind::event || statement.kind == Statement::Kind::next)
            fail(statement.span,
                 "a boundary-value problem has no events and no iterations. Remove this line");
        if (statement.kind != Statement::Kind::time || statement.clauses.front().ranges.empty()) continue;
        formulas.push_back(&(left_ = expand(statement.clauses.front().ranges.front().low)).node);
        formulas.push_back(&(right_ = expand(statement.clauses.front().ranges.front().high)).node);
    }
    return formulas;
}

/// An unknown counts with its guess, or else with the top of its range.
double BoundaryReader::value_in_text(NodeId formula) const {
    std::vector<double> unknowns;
    std::vector<double> parameters;
    for (const Unknown& unknown : system_.unknowns)
        unknowns.push_back(unknown.guess.value_or(unknown.range.high.value));
    for (const Parameter& parameter : system_.parameters) parameters.push_back(parameter.value.value);
    const Tape tape = make_tape(system_.graph, {&formula, 1});
    return Evaluator(tape)(unknowns, parameters).front();
}

/// Without a range of the time, they are the outermost places.
void BoundaryReader::choose_ends() {
    const bool is_given = left_.node != no_node;
    for (const auto& [name, place] : places_) {
        if (is_given) break;
        if (left_.node == no_node || value_in_text(place.node) < value_in_text(left_.node)) left_ = place;
        if (right_.node == no_node || value_in_text(place.node) > value_in_text(right_.node)) right_ = place;
    }
    const double length = value_in_text(right_.node) - value_in_text(left_.node);
    if (!(length > 0 && std::isfinite(length)))
        fail(right_.span,
             "the interval must have a finite length above zero. Give it, as in 'time x in [0, 1]'");
}

NodeId BoundaryReader::share_of(const Located& place, const std::string& name) {
    constexpr double rounding = 1e-14;
    Graph& graph = system_.graph;
    if (place.node == left_.node || place.node == right_.node)
        return graph.number(place.node == left_.node ? 0 : 1);
    const Term left(graph, left_.node);
    const NodeId share = ((Term(graph, place.node) - left) / (Term(graph, right_.node) - left)).id();
    if (graph.depends_on_unknowns(share))
        fail(place.span,
             "where a place or an end is unknown, states can be given only at the ends. Scale the interval "
             "to a fixed one");
    if (const double value = value_in_text(share); !(value >= -rounding && value <= 1 + rounding))
        fail(place.span,
             "{} lies outside the interval, which runs from {} to {}. Move it, or the 'time' line's range",
             name, format_number(value_in_text(left_.node)), format_number(value_in_text(right_.node)));
    return share;
}

/// They move behind the other unknowns, and out of the list.
void BoundaryReader::separate_placed_states(BoundaryProblem& boundary) {
    std::vector<Unknown> own;
    std::vector<int> moved(system_.unknowns.size());
    std::vector<NodeId> start;
    system_.start.resize(moved.size(), no_node);
    for (std::size_t i = 0; i < moved.size(); ++i) {
        if (is_placed(system_.unknowns[i].name)) continue;
        moved[i] = static_cast<int>(own.size());
        own.push_back(system_.unknowns[i]);
        own.back().periodic = false;
        start.push_back(system_.start[i]);
    }
    has_rate_.resize(own.size());
    for (Equation& equation : system_.equations) {
        if (equation.rate_of) has_rate_[*(equation.rate_of = moved[*equation.rate_of])] = true;
    }
    for (std::size_t i = 0; i < moved.size(); ++i) {
        const Unknown& unknown = system_.unknowns[i];
        if (!is_placed(unknown.name)) continue;
        const Located& place =
            places_.at(std::string_view(unknown.name).substr(0, unknown.name.rfind(')') + 1));
        const auto state = std::ranges::find_if(own, [&](const Unknown& other) {
            return other.name == state_of(unknown.name) && other.part == unknown.part;
        });
        if (state == own.end() || !has_rate_[state - own.begin()])
            fail(declarer_.names().find(unknown.name)->span,
                 "'{0}' has no rate, so it has no value at a place. Give it one, as in {0}' = ...",
                 state_of(unknown.name));
        moved[i] = static_cast<int>(own.size() + boundary.placed.size());
        boundary.placed.push_back(
            {part_name(unknown), static_cast<int>(state - own.begin()), share_of(place, unknown.name)});
    }
    for (const NodeId condition : std::exchange(system_.conditions, {}))
        boundary.restrictions.push_back(
            {.residual = condition, .text = print_expression(system_, condition)});

    Graph& graph = system_.graph;
    const auto renumber = [&](NodeId& formula) {
        const auto replace = [&](NodeId leaf) {
            return graph[leaf].op == Op::unknown ? graph.unknown(moved[graph[leaf].immediate]) : leaf;
        };
        if (formula != no_node) formula = declarer_.expander().substitute(formula, replace, {});
    };
    for (std::vector<Equation>* equations : {&system_.equations, &boundary.restrictions}) {
        for (Equation& equation : *equations) renumber(equation.residual);
    }
    // A state with no place is shown at the left end.
    renumber(boundary.left = left_.node);
    renumber(boundary.right = right_.node);
    const auto at_left = [&](NodeId leaf) {
        return system_.time && leaf == graph.parameter(system_.time->parameter) ? boundary.left : leaf;
    };
    for (Shown& shown : system_.shown) {
        for (NodeId* const part : {&shown.real, &shown.imaginary}) {
            renumber(*part);
            if (*part != no_node) *part = declarer_.expander().substitute(*part, at_left, {});
        }
    }
    // A guess may be a formula of the place, as a `start` line may.
    for (const Dependent& dependent : system_.dependents) {
        for (std::size_t i = 0; i < own.size() && dependent.kind == Dependent::Kind::guess; ++i) {
            if (own[i].name == dependent.name && own[i].part == dependent.part && start[i] == no_node)
                start[i] = dependent.formula;
        }
    }
    system_.unknowns = std::move(own);
    system_.start = std::move(start);
}

Span BoundaryReader::span_of_line(int line) const {
    const auto& statements = program_.statements();
    const auto found = std::ranges::find(
        statements, line, [&](const Statement& statement) { return source_.line_of(statement.span); });
    return found == statements.end() ? Span{} : found->span;
}

void BoundaryReader::sort_equations(BoundaryProblem& boundary) {
    const Graph& graph = system_.graph;
    const int count = static_cast<int>(system_.unknowns.size());
    const auto uses = [&](NodeId formula, const auto& is_meant) {
        return std::ranges::any_of(graph.reachable({&formula, 1}),
                                   [&](NodeId id) { return is_meant(graph[id]); });
    };
    const auto is_at_a_place = [&](const Node& node) {
        return node.op == Op::unknown && node.immediate >= count;
    };
    const auto runs_along = [&](const Node& node) {
        return node.op == Op::unknown
                   ? node.immediate < count && has_rate_[node.immediate]
                   : node.op == Op::parameter && system_.time && node.immediate == system_.time->parameter;
    };
    for (const Equation& equation : std::exchange(system_.equations, {})) {
        if (equation.rate_of && uses(equation.residual, is_at_a_place))
            fail(span_of_line(equation.line),
                 "a rate cannot use a state at a place. Name that with an unknown, and add a condition such "
                 "as c = y(1)");
        if (!equation.rate_of && uses(equation.residual, runs_along))
            fail(
                span_of_line(equation.line),
                "in a condition each state needs its place, as in y(0). An equation that holds all along the "
                "interval must be a rate, or a definition with 'let'");
        (equation.rate_of ? boundary.rates : boundary.conditions).push_back(equation);
    }
    for (const Located& end : {Located{boundary.left, left_.span}, Located{boundary.right, right_.span}}) {
        if (uses(end.node, runs_along) || uses(end.node, is_at_a_place))
            fail(end.span,
                 "an end of the interval cannot use a state. Name it with an unknown, and add a condition");
    }
}

void BoundaryReader::finish() {
    BoundaryProblem boundary;
    choose_ends();
    separate_placed_states(boundary);
    sort_equations(boundary);
    const std::size_t states = boundary.rates.size();
    const std::size_t unknowns = system_.unknowns.size();
    if (unknowns > limits::collocated_states)
        fail({},
             "a boundary-value problem takes at most {} states and unknown constants, and this has {}. On a "
             "grid of its own it is a sparse system",
             limits::collocated_states, unknowns);
    if (boundary.conditions.size() != unknowns) {
        std::string constants;
        for (std::size_t i = 0; i < unknowns; ++i)
            constants += has_rate_[i] ? "" : ", " + part_name(system_.unknowns[i]);
        fail({},
             "a boundary-value problem needs one condition for each state and unknown constant. This has {} "
             "for {}{}. {}",
             counted(boundary.conditions.size(), "condition"), counted(states, "state"), constants,
             boundary.conditions.size() > unknowns ? "Remove one, or declare an unknown constant with 'var'"
             : constants.empty()
                 ? "Add one, as in y(1) = 0"
                 : "An eigenvalue needs a condition that fixes the size of its solution, as y'(0) = 1 does");
    }
    // Pasted constants have been put in, and are not listed.
    system_.constants.clear();
    system_.unfolded.reset();
    system_.boundary = std::move(boundary);
}

}  // namespace rootsweep::language
