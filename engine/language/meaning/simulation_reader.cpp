#include "language/meaning/simulation_reader.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "expr/rebuild.hpp"
#include "expr/term.hpp"
#include "language/meaning/fitted_states.hpp"
#include "language/meaning/forcings.hpp"
#include "model/describe.hpp"
#include "model/events.hpp"
#include "model/limits.hpp"
#include "model/print.hpp"

namespace rootsweep::language {
namespace {

std::vector<NodeId> values_of(const std::vector<NodeId*>& formulas) {
    std::vector<NodeId> values;
    values.reserve(formulas.size());
    for (const NodeId* formula : formulas) values.push_back(*formula);
    return values;
}

}  // namespace

void SimulationReader::add_steady_start(const Statement& statement) {
    if (std::exchange(steady_, statement.span))
        fail(statement.span, "another line already starts from the steady state. Remove one");
    const auto real_value = [&](const Formula& formula) {
        const Value value = declarer_.expander().expand(*formula.root, {});
        if (value.is_complex()) fail(formula.root->span, "this must be real");
        return value.re;
    };
    if (statement.formula.root != nullptr) steady_condition_ = real_value(statement.formula);
    for (const Clause& clause : std::span(statement.clauses).subspan(1)) {
        const NodeId name = real_value(clause.values[0]);
        const Element* named = declarer_.names().find(clause.values[0].text);
        if ((named != nullptr && named->role == Element::Role::definition) ||
            (system_.graph[name].op != Op::parameter && system_.graph[name].op != Op::unknown))
            fail(
                clause.values[0].root->span,
                "only a column, a parameter, an unknown or the time can differ until the start. Declare this "
                "with 'param'");
        steady_changes_.emplace_back(name, real_value(clause.values[1]));
    }
}

std::vector<NodeId*> SimulationReader::formulas() {
    std::vector<NodeId*> nodes;
    if (steady_condition_ != no_node) nodes.push_back(&steady_condition_);
    for (auto& [name, value] : steady_changes_) nodes.insert(nodes.end(), {&name, &value});
    return nodes;
}

std::vector<NodeId> SimulationReader::steady_values() {
    return values_of(formulas());
}

/// A constant has been put in for its name, and a fit in time does not list it. Returns the new positions.
std::vector<std::size_t> SimulationReader::drop_constants(const std::vector<std::size_t>& lines) {
    std::vector<std::size_t> positions;
    positions.reserve(lines.size());
    for (const std::size_t line : lines) {
        positions.push_back(line - std::ranges::count_if(system_.constants, [line](const Constant& constant) {
                                return constant.equation < static_cast<int>(line);
                            }));
    }
    system_.constants.clear();
    system_.unfolded.reset();
    std::erase_if(system_.notes, [](const std::string& note) { return note.starts_with("set by the text"); });
    return positions;
}

void SimulationReader::separate(const Program& program, std::vector<NodeId*> others,
                                std::vector<std::size_t>& lines) {
    span_ = std::ranges::find_if(program.statements(), [](const Statement& statement) {
                return statement.kind == Statement::Kind::rate || statement.kind == Statement::Kind::reaction;
            })->span;
    std::ranges::copy(model_texts(system_), back_inserter(objective_.texts));
    if (steady_) objective_.texts.emplace_back(source_.quote(*steady_));
    lines = drop_constants(lines);
    const std::vector<int> equations = equations_of_states(system_, lines);
    Graph& graph = system_.graph;
    system_.start.resize(equations.size(), no_node);

    std::vector<NodeId> images;
    std::vector<int> positions;
    std::vector<Unknown> unknowns;
    const std::vector<char> starts_model = leaves_used(
        graph,
        [&] {
            std::vector<NodeId> formulas = event_values(system_);
            formulas.insert(formulas.end(), system_.start.begin(), system_.start.end());
            return formulas;
        }(),
        Op::unknown, equations.size());
    for (std::size_t i = 0; i < equations.size(); ++i) {
        Unknown unknown = system_.unknowns[i];
        positions.push_back(states());
        if (equations[i] < 0) {
            // Only its period in the equations has been shown.
            unknown.periodic = unknown.periodic && starts_model[i] == 0;
            images.push_back(graph.unknown(static_cast<int>(unknowns.size())));
            unknowns.push_back(std::move(unknown));
            continue;
        }
        if (static_cast<int>(i) < objective_.shared)
            fail(std::ranges::find(program.statements(), Statement::Kind::shared, &Statement::kind)->span,
                 "'{0}' is a state, and 'shared' lists unknowns. To share its initial value, share a new "
                 "unknown "
                 "and set {0}(0) to that",
                 unknown.name);
        Equation equation = system_.equations[equations[i]];
        if (equation.rate_of && system_.start[i] == no_node)
            fail(declarer_.names().find(unknown.name)->span,
                 "the state '{0}' has no initial value. Give it one, as in {1} = 1. To fit it, write a new "
                 "unknown in place of that number",
                 unknown.name, initial_value_name(system_, unknown.name));
        if (equation.rate_of) equation.rate_of = states();
        model_.start.push_back(system_.start[i] != no_node ? system_.start[i]
                                                           : graph.number(unknown.guess.value_or(0)));
        model_.equations.push_back(std::move(equation));
        model_.unknowns.push_back(
            {.name = unknown.name, .part = unknown.part, .line = unknown.line, .range_is_assumed = true});
        images.push_back(graph.parameter(static_cast<int>(system_.parameters.size())));
        system_.parameters.push_back({unknown.name});
        std::erase_if(system_.dependents, [&](const Dependent& one) { return one.name == unknown.name; });
    }
    if (unknowns.empty())
        fail(span_,
             "the text has states, but no unknown to fit. Declare a rate constant with 'var' in place of "
             "'param'");
    if (std::ssize(unknowns) > limits::unknowns) declarer_.refuse_unknown(unknowns[limits::unknowns].name);
    system_.unknowns = std::move(unknowns);
    system_.start.clear();
    model_.events = std::exchange(system_.events, {});
    for (TimeEvent& event : model_.events) {
        for (auto& [state, value] : event.assignments) state = positions[state];
    }

    std::vector<Equation> kept;
    for (std::size_t at = 0; at < system_.equations.size(); ++at) {
        if (std::ranges::count(equations, static_cast<int>(at)) > 0) continue;
        std::ranges::replace(lines, at, kept.size());
        kept.push_back(system_.equations[at]);
    }
    system_.equations = std::move(kept);
    std::ranges::copy(model_formulas(model_), back_inserter(others));
    for (Equation& equation : system_.equations) others.push_back(&equation.residual);
    for (NodeId& condition : system_.conditions) others.push_back(&condition);
    for (Shown& shown : system_.shown) others.insert(others.end(), {&shown.real, &shown.imaginary});
    rebuild(graph, others, [&](NodeId /*id*/, const Node& node) {
        return node.op == Op::unknown ? images[node.immediate] : no_node;
    });

    parameter_count_ = static_cast<int>(system_.parameters.size());
    if (system_.time) time_ = std::exchange(system_.time, std::nullopt)->parameter;
}

std::vector<char> SimulationReader::parameters_used(const std::vector<NodeId*>& formulas) const {
    return leaves_used(system_.graph, values_of(formulas), Op::parameter, parameter_count_);
}

void SimulationReader::find_columns() {
    if (time_ < 0 || !columns_.is_column(time_))
        fail(span_,
             "no column of the data is named as the time. Name one, as in 'time t' and 'data t, y from ...'");
    if (columns_.uses_state(steady_values()))
        fail(*steady_,
             "this line cannot use a state. To set one at the start, write an event such as 'when t = 0: x = "
             "1'");
    std::vector<NodeId*> all = model_formulas(model_);
    if (steady_condition_ != no_node) all.push_back(&steady_condition_);
    for (auto& [name, value] : steady_changes_) all.push_back(&value);
    const std::vector<char> is_used = parameters_used(all);
    for (int at = 0; at < parameter_count_; ++at) {
        if (is_used[at] != 0 && at != time_ && columns_.is_column(at)) model_columns_.push_back(at);
    }
    check_columns();
    for (const Declarer::ForcingLine& forcing : declarer_.forcings()) {
        for (int table = 0; DataSource & source : objective_.sources)
            source.keeps_gaps = columns_.position_in(table++, forcing.column) >= 0 || source.keeps_gaps;
    }
    std::vector<int> needed = model_columns_;
    needed.push_back(time_);
    // What is shown of the model is a time course, and no figure of the fit.
    std::erase_if(system_.shown, [&](Shown shown) {
        const std::vector<char> used = parameters_used({&shown.real});
        const bool changes = columns_.uses_state({shown.real}) ||
                             std::ranges::any_of(needed, [&](int column) { return used[column] != 0; }) ||
                             std::ranges::any_of(declarer_.forcings(), [&](const auto& forcing) {
                                 return used[forcing.level] != 0;
                             });
        for (int at = 0; at < parameter_count_; ++at) {
            if (used[at] != 0 && columns_.is_column(at) && std::ranges::count(needed, at) == 0) return false;
        }
        if (!changes || shown.imaginary != no_node) return false;
        model_.shown.push_back(std::move(shown));
        return true;
    });
    columns_.require_for_states(std::move(needed));
}

void SimulationReader::check_columns() {
    for (FitLine& line : objective_.lines) {
        std::vector<int> measured;
        const std::vector<char> is_used =
            parameters_used({columns_.uses_state({line.left}) ? &line.right : &line.left});
        for (int at = 0; at < parameter_count_; ++at) {
            if (is_used[at] != 0 && at != time_ && columns_.is_column(at)) measured.push_back(at);
        }
        const auto is_given_away = [&](int column) {
            return std::ranges::count(model_columns_, column) > 0 && !declarer_.is_read_by_row(column);
        };
        if (measured.empty() || !std::ranges::all_of(measured, is_given_away)) continue;
        const std::string& name = columns_.name_of(measured.front());
        const Element* column = declarer_.names().find(name);
        fail(column != nullptr ? column->span : span_,
             "'{0}' is fitted, and the model uses it too, so each row would be an experiment that knows its "
             "own "
             "answer. For its first value write {1}, or fit the initial value as an unknown",
             name, initial_value_name(system_, name));
    }
    refuse_forced_events(declarer_.forcings(), system_.graph, model_.events);
}

/// A column that is only compared with values is a label of experiments.
std::vector<int> SimulationReader::doubtful_columns() const {
    const Graph& graph = system_.graph;
    std::vector<NodeId> formulas = event_values(model_);
    for (const Equation& equation : model_.equations) formulas.push_back(equation.residual);
    std::set<NodeId> computed(formulas.begin(), formulas.end());
    for (const NodeId id : graph.reachable(formulas)) {
        if (graph[id].op != Op::equal) computed.insert(graph[id].args.begin(), graph[id].args.end());
    }
    std::vector<int> parameters;
    for (const NodeId id : computed) {
        if (id != no_node && graph[id].op == Op::parameter && !declarer_.is_read_by_row(graph[id].immediate))
            parameters.push_back(graph[id].immediate);
    }
    return parameters;
}

Tape SimulationReader::balances_in(int table) {
    Graph& graph = system_.graph;
    const Term time = Term(graph, graph.parameter(time_)) - system_.start_time;
    std::vector<NodeId> differences = event_values(model_);
    for (int i = 0; i < states(); ++i) {
        const Term state(graph, graph.parameter(parameter_count_ - states() + i));
        const Term residual(graph, model_.equations[i].residual);
        differences.push_back((model_.equations[i].rate_of ? residual * time - state : residual).id());
        differences.push_back((Term(graph, model_.start[i]) - state).id());
    }
    // A forcing counts with the row's own value, or with 1 if that is in another table.
    std::vector<NodeId*> places;
    places.reserve(differences.size());
    for (NodeId& difference : differences) places.push_back(&difference);
    for (const Declarer::ForcingLine& forcing : declarer_.forcings()) {
        const bool is_here = columns_.position_in(table, forcing.column) >= 0;
        rebuild(graph, places, [&](NodeId id, const Node& /*node*/) {
            if (id != graph.parameter(forcing.level)) return no_node;
            return is_here ? graph.parameter(forcing.column) : graph.number(1);
        });
    }
    for (NodeId& difference : differences) difference = columns_.moved(difference, table);
    for (const FitLine& line : objective_.lines) {
        if (line.table != table) continue;
        differences.push_back(graph.apply(Op::subtract, line.left, line.right));
        if (line.sigma != no_node) differences.push_back(graph.apply(Op::min, line.left, line.sigma));
    }
    return make_tape(graph, differences);
}

/// While `settles` is 1, the changed names have their earlier values.
void SimulationReader::add_steady_state(NodeId settles, NodeId& first_time) {
    Graph& graph = system_.graph;
    const auto choose = [&](NodeId before, NodeId after) {
        return graph.apply(Op::select, settles, before, after);
    };
    std::vector<NodeId*> formulas;
    for (Equation& equation : model_.equations) formulas.push_back(&equation.residual);
    for (NodeId& start : model_.start) formulas.push_back(&start);
    rebuild(graph, formulas, [&](NodeId id, const Node& /*node*/) {
        const auto change = std::ranges::find(steady_changes_, id, &std::pair<NodeId, NodeId>::first);
        return change == steady_changes_.end() || id == graph.parameter(time_) ? no_node
                                                                               : choose(change->second, id);
    });
    for (const auto& [name, value] : steady_changes_) {
        if (name == graph.parameter(time_))
            first_time = choose((Term(graph, value) - system_.start_time).id(), graph.number(0));
    }
    if (steady_condition_ == no_node) return;
    // Where the condition fails nothing moves, so the initial values are the steady state.
    const NodeId moves =
        choose(graph.apply(Op::select, steady_condition_, graph.number(1), graph.number(0)), graph.number(1));
    for (Equation& equation : model_.equations) {
        if (equation.rate_of) equation.residual = graph.apply(Op::multiply, moves, equation.residual);
    }
}

std::shared_ptr<Simulation> SimulationReader::simulation() {
    if (used_tables_.empty())
        fail(span_,
             "no 'fit' line uses a state of this model. Fit one, as in 'fit y = x', or remove the rates");
    Graph& graph = system_.graph;
    auto simulation = std::make_shared<Simulation>();
    simulation->starts_steady = steady_.has_value();
    simulation->tables.resize(objective_.sources.size());
    for (const int table : used_tables_) simulation->tables[table].balances = balances_in(table);

    const std::vector<int> doubtful = doubtful_columns();
    const NodeId settles = graph.parameter(parameter_count_);
    NodeId first_time = graph.number(0);
    put_in_forcings(declarer_.forcings(), Term(graph, graph.parameter(time_)) - system_.start_time, graph,
                    model_, steady_changes_);
    if (steady_) add_steady_state(settles, first_time);
    std::vector<NodeId*> formulas = model_formulas(model_);
    std::vector<NodeId*> timed = formulas;
    for (Shown& shown : model_.shown) timed.push_back(&shown.real);
    model_.start_time = system_.start_time;
    put_in_clock(graph, timed, graph.parameter(time_), graph.parameter(time_), model_.start_time);
    simulation->has_clock = parameters_used(timed)[time_] != 0;
    const int first_state = parameter_count_ - states();
    if (simulation->has_clock) {
        const NodeId rate = steady_ ? graph.apply(Op::subtract, graph.number(1), settles) : graph.number(1);
        model_.equations.push_back({rate, states()});
        model_.start.push_back(first_time);
        model_.unknowns.push_back({.range_is_assumed = true});
        formulas = model_formulas(model_);
    }

    // The columns on which the steady state depends come first.
    std::vector<NodeId> settling = values_of(formulas);
    settling.erase(settling.begin(), settling.begin() + std::ssize(event_nodes(model_)));
    std::vector<NodeId*> places;
    places.reserve(settling.size());
    for (NodeId& formula : settling) places.push_back(&formula);
    rebuild(graph, places,
            [&](NodeId id, const Node& /*node*/) { return id == settles ? graph.number(1) : no_node; });
    const std::vector<char> is_steady = parameters_used(places);
    simulation->steady_columns =
        static_cast<int>(std::stable_partition(model_columns_.begin(), model_columns_.end(),
                                               [&](int at) { return is_steady[at] != 0; }) -
                         model_columns_.begin());
    for (const int table : used_tables_) {
        Simulation::Table& own = simulation->tables[table];
        own.time = columns_.position_in(table, time_);
        simulation->time_name = objective_.sources[table].names[own.time];
        simulation->columns.clear();
        for (const int column : model_columns_) {
            own.columns.push_back(columns_.position_in(table, column));
            simulation->columns.push_back(objective_.sources[table].names[own.columns.back()]);
        }
    }

    for (int at = 0; at < std::ssize(model_columns_); ++at) {
        if (std::ranges::count(doubtful, model_columns_[at]) > 0) simulation->doubtful_columns.push_back(at);
    }
    simulation->forcings = placed_forcings(declarer_.forcings(), columns_, std::ssize(objective_.sources),
                                           time_, model_columns_);
    std::vector<int> settings = model_columns_;
    for (const Declarer::ForcingLine& forcing : declarer_.forcings())
        settings.insert(settings.end(), {forcing.level, forcing.level + 1});

    const std::vector<char> is_dynamic =
        leaves_used(graph, values_of(formulas), Op::unknown, objective_.unknowns);
    for (int i = 0; i < objective_.unknowns; ++i) {
        if (is_dynamic[i] != 0) simulation->dynamic.push_back(i);
    }
    for (int at = 0; at < std::ssize(system_.parameters); ++at)
        simulation->parameters.push_back(graph.parameter(at));
    const auto first_column = static_cast<int>(simulation->dynamic.size());
    const int first_parameter = first_column + static_cast<int>(settings.size()) + 1;
    model_.parameters.resize(first_parameter + system_.parameters.size());
    for (Shown& shown : model_.shown) formulas.push_back(&shown.real);
    rebuild(graph, formulas, [&](NodeId id, const Node& node) {
        const int at = node.immediate;
        const auto place_in = [at](const std::vector<int>& list) {
            return static_cast<int>(std::ranges::find(list, at) - list.begin());
        };
        if (node.op == Op::unknown)
            return graph.parameter(is_dynamic[at] != 0 ? place_in(simulation->dynamic)
                                                       : static_cast<int>(model_.parameters.size()) + at);
        if (node.op != Op::parameter) return no_node;
        if (id == settles) return graph.parameter(first_parameter - 1);
        if (at == time_) return graph.unknown(states() - 1);
        if (at >= first_state) return graph.unknown(at - first_state);
        if (columns_.is_column(at) || columns_.is_of_forcing(at))
            return graph.parameter(first_column + place_in(settings));
        return graph.parameter(first_parameter + graph[columns_.moved(id)].immediate);
    });
    model_.graph = graph;
    gather_constant_factors(model_);
    simulation->model = std::move(model_);
    return simulation;
}

}  // namespace rootsweep::language
