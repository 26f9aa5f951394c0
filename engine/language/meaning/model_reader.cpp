#include "language/meaning/model_reader.hpp"

#include <algorithm>
#include <cmath>

#include "model/events.hpp"
#include "model/limits.hpp"
#include "model/print.hpp"

namespace rootsweep::language {
namespace {

/// Which unknowns the formulas use.
std::vector<bool> unknowns_used(const System& system, const std::vector<NodeId>& formulas) {
    std::vector<bool> is_used(system.unknowns.size());
    for (const NodeId id : system.graph.reachable(formulas)) {
        if (system.graph[id].op == Op::unknown) is_used[system.graph[id].immediate] = true;
    }
    return is_used;
}

/// Whether a node is 0 or 1 by its form. A name or a call may stand for a comparison.
bool is_comparison(const Graph& graph, NodeId id) {
    while (graph[id].op == Op::min || graph[id].op == Op::max) id = graph[id].args[1];
    return graph[id].op == Op::less || graph[id].op == Op::less_equal || graph[id].op == Op::equal;
}

}  // namespace

void ModelReader::read_start_time(const Program& program) {
    std::vector<const Syntax*> times;
    for (const Statement& statement : program.statements()) {
        if (statement.kind == Statement::Kind::initial) times.push_back(statement.formula.root);
        if (statement.kind == Statement::Kind::time && !statement.clauses.front().ranges.empty())
            times.insert(times.begin(), statement.clauses.front().ranges.front().low.root);
    }
    for (const Syntax* time : times) {
        const Value value = declarer_.expander().expand(*time, {});
        const Number start = value.is_complex() || !system_.graph.is_constant(value.re)
                                 ? Number{NAN}
                                 : Number::of(system_.graph, value.re);
        if (!std::isfinite(start.value))
            fail(time->span, "the start of the time is a fixed number. Write it out, or name it with 'let'");
        if (time == times.front()) {
            system_.start_time = start.value;
            if (system_.time) system_.parameters[system_.time->parameter].value = start;
        } else if (start.value != system_.start_time) {
            fail(time->span,
                 "the time starts at {} in line {}, so every initial value is given then. To set a state "
                 "later, "
                 "write an event, as in 'when t = 5: x = 1'",
                 print_number({system_.start_time}), source_.line_of(times.front()->span));
        }
    }
    if (system_.start_time != 0 &&
        std::ranges::count(program.statements(), Statement::Kind::next, &Statement::kind) > 0 &&
        program.declarations().states.empty())
        fail(times.front()->span, "the steps of a map are counted from 0, as in 'time n in [0, 100]'");
}

void ModelReader::add_initial_value(const Clause& clause, const Bindings& bindings) {
    auto [unknown, value] = assign_(clause, bindings, "an initial value");
    if (!unknown) return;
    const Span span = clause.values[0].root->span;
    system_.start.resize(system_.unknowns.size(), no_node);
    if (system_.start[*unknown] != no_node)
        fail(span, "'{}' already has an initial value or a start. Remove one",
             system_.unknowns[*unknown].name);
    Graph& graph = system_.graph;
    const auto at_start = [&](NodeId leaf) {
        return system_.time && leaf == graph.parameter(system_.time->parameter)
                   ? graph.number(system_.start_time)
                   : leaf;
    };
    for (int position = *unknown; const NodeId part : {value.re, value.im}) {
        if (part == no_node) continue;
        system_.start[position] = declarer_.expander().substitute(part, at_start, span);
        system_.unknowns[position].has_initial_value = true;
        initial_values_[position++] = &clause;
    }
}

void ModelReader::add_event(const Statement& statement, const Bindings& bindings) {
    if (std::ssize(system_.events) == limits::equations)
        fail(statement.span, "there are more than {} events. Use fewer",
             fmt::group_digits(limits::equations));
    Expander& expander = declarer_.expander();
    const Syntax& root = *statement.formula.root;
    const Value condition = expander.expand(root, bindings);
    if (condition.is_complex() ||
        !(root.ungrouped().is_truth() || is_comparison(system_.graph, condition.re)))
        fail(root.span, "this is no comparison. Write a condition such as x > 0 or t = 12");
    TimeEvent event{condition.re,        {},
                    statement.initially, statement.jointly,
                    statement.revocable, source_.line_of(statement.span)};
    // A dose at t = 0 is given, though there is no earlier time at which its condition was false.
    if (!system_.graph.depends_on_unknowns(condition.re) && !crossings_of(system_, event).empty())
        event.initially = true;
    for (const Clause& clause : statement.clauses) {
        expander.for_each_component([&] {
            const auto [unknown, value] = assign_(clause, bindings, "a value that an event can change");
            if (!unknown) return;
            if (std::ranges::count(event.assignments, *unknown, &std::pair<int, NodeId>::first) > 0)
                fail(clause.span, "this event sets '{}' twice. Remove one", system_.unknowns[*unknown].name);
            event.assignments.emplace_back(*unknown, value.re);
            if (value.is_complex()) event.assignments.emplace_back(*unknown + 1, value.im);
        });
    }
    if (event.assignments.empty()) return;
    system_.events.push_back(std::move(event));
    events_.push_back(statement.span);
}

void ModelReader::add_reaction(const Statement& statement, const Bindings& bindings) {
    Expander& expander = declarer_.expander();
    Arithmetic& arithmetic = expander.arithmetic();
    // The species come first, so that undeclared ones are listed in the order of the reactions.
    std::vector<Value> members;
    for (const Clause& clause : statement.clauses) {
        const Syntax& name = *clause.values[0].root;
        if (name.kind == Syntax::Kind::constant)
            fail(name.span, "'{0}' is a constant. To use it as a species, declare it, as in 'var {0}'",
                 source_.quote(name.span));
        members.push_back(expander.expand(name, bindings));
    }
    const Value rate = expander.expand(*statement.formula.root, bindings);
    for (std::size_t place = 0; place < members.size(); ++place) {
        const Clause& clause = statement.clauses[place];
        const Node leaf = system_.graph[members[place].re];
        // A parameter or a definition is held at its value, as a reservoir is.
        if (leaf.op != Op::unknown) continue;
        const Element* named = declarer_.names().find(std::string(clause.values[0].root->text));
        if (named != nullptr && named->role == Element::Role::definition) continue;
        const Value flux = clause.values.size() == 1
                               ? rate
                               : arithmetic.multiply(expander.expand(*clause.values[1].root, bindings), rate);
        if (flux.is_complex() && !members[place].is_complex())
            fail(statement.span, "this rate is complex, but its species are real. Take re() of it");
        Value& sum =
            species_.try_emplace(leaf.immediate, Rate{arithmetic.number(0), clause.span}).first->second.value;
        sum = place < statement.reactants ? arithmetic.subtract(sum, flux) : arithmetic.add(sum, flux);
    }
    expander.spend(members.size(), statement.span);
}

void ModelReader::add_rate(int unknown, Value value, Span span) {
    const Unknown& state = system_.unknowns[unknown];
    const std::string text = state.name + "' = " + print_expression(system_, value.re);
    system_.equations.push_back({value.re, unknown, state.part, text, source_.line_of(span)});
    if (state.part != Part::real) return;
    const NodeId imaginary = declarer_.expander().arithmetic().as_complex(value).im;
    system_.equations.push_back({imaginary, unknown + 1, Part::imaginary, text, source_.line_of(span)});
}

/// What an event sets keeps its value in between. So does an enzyme, say, that has an initial value and
/// stands only in the rates of others.
void ModelReader::hold_still(std::vector<bool>& has_rate) {
    std::vector<NodeId> moving = event_values(system_);
    std::vector<NodeId> algebraic;
    for (const Equation& equation : system_.equations)
        (equation.rate_of ? moving : algebraic).push_back(equation.residual);
    const std::vector<bool> is_used = unknowns_used(system_, moving);
    const std::vector<bool> is_solved_for = unknowns_used(system_, algebraic);
    const auto hold = [&](int unknown, Span span) {
        if (!has_rate[unknown] && system_.unknowns[unknown].part != Part::imaginary)
            add_rate(unknown, declarer_.expander().arithmetic().number(0), span);
        has_rate[unknown] = true;
    };
    for (std::size_t k = 0; k < events_.size(); ++k) {
        for (const auto& [unknown, value] : system_.events[k].assignments) hold(unknown, events_[k]);
    }
    for (const auto& [unknown, clause] : initial_values_) {
        if (is_used[unknown] && !is_solved_for[unknown]) hold(unknown, clause->span);
    }
}

/// People give the amounts that they put in, and not those that are yet to be made.
void ModelReader::start_other_species_at_zero() {
    if (initial_values_.empty()) return;
    system_.start.resize(system_.unknowns.size(), no_node);
    for (const auto& [position, rate] : species_) {
        Unknown& species = system_.unknowns[position];
        if (!species.is_species || species.guess || system_.start[position] != no_node) continue;
        system_.start[position] = system_.graph.number(0);
        species.has_initial_value = true;
        source_.note("no initial value", rate.span,
                     species.name + " has no initial value, so it starts at 0");
    }
}

void ModelReader::check_initial_values(const std::vector<bool>& has_rate) const {
    const bool has_no_rate = std::ranges::count(has_rate, true) == 0;
    for (const auto& [unknown, clause] : initial_values_) {
        if (has_no_rate && system_.next.empty()) {
            fail(clause->span,
                 "'{0}(0)' is an initial value, but the text has no rate such as {0}' = 1. An element takes "
                 "its "
                 "index in square brackets. Write {0}[0]",
                 clause->values[0].text);
        }
        if (!system_.graph.depends_on_unknowns(system_.start[unknown])) continue;
        const std::vector<bool> is_used = unknowns_used(system_, {system_.start[unknown]});
        for (std::size_t other = 0; other < is_used.size(); ++other) {
            const bool is_state =
                has_rate[other] || (other < system_.start.size() && system_.start[other] != no_node);
            if (!is_used[other] || !is_state) continue;
            fail(
                clause->values[1].root->span,
                "an initial value cannot use the state '{}', which changes with time. Name its initial value "
                "with 'param' or 'let', and use that name in both",
                system_.unknowns[other].name);
        }
    }
}

void ModelReader::add_rates() {
    for (const Equation& equation : system_.equations) {
        const auto both = equation.rate_of ? species_.find(*equation.rate_of) : species_.end();
        if (both == species_.end()) continue;
        fail(both->second.span,
             "'{0}' has a rate of its own in line {1}, so it cannot react too. Write that rate as a "
             "reaction, as "
             "in '-> {0} at ...'",
             system_.unknowns[both->first].name, equation.line);
    }
    for (const auto& [unknown, rate] : species_) {
        system_.unknowns[unknown].is_species = system_.unknowns[unknown].part == Part::whole;
        add_rate(unknown, rate.value, rate.span);
    }
    std::vector<bool> has_rate(system_.unknowns.size());
    for (const Equation& equation : system_.equations) {
        if (equation.rate_of) has_rate[*equation.rate_of] = true;
    }
    if (!events_.empty() && !system_.next.empty() && std::ranges::count(has_rate, true) == 0)
        fail(events_.front(),
             "a map has no events. Write the choice into its step, as in 'next x = x > 1 ? 0 : 2*x'");
    hold_still(has_rate);
    check_initial_values(has_rate);
    start_other_species_at_zero();
}

void ModelReader::check_totals() const {
    for (const ConservedQuantity& quantity : system_.conserved) {
        const TimeEvent* event = event_that_changes(system_, quantity);
        if (event == nullptr || !quantity.total || system_.equations[*quantity.total].is_implied) continue;
        fail(events_[event - system_.events.data()],
             "this event changes {}, which line {} fixes for all time. Give initial values in place of that "
             "line, as in x(0) = 1",
             quantity.text, system_.equations[*quantity.total].line);
    }
}

}  // namespace rootsweep::language
