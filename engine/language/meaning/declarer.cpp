#include "language/meaning/declarer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/limits.hpp"

namespace rootsweep::language {

using Kind = Statement::Kind;
using Role = Element::Role;

Declarer::Declarer(Program& program, const ReadOptions& options, Source& source, System& system)
    : program_(program),
      source_(source),
      system_(system),
      options_(options),
      overrides_(options),
      expander_(system.graph, program.declarations(), names_,
                [this](const std::string& name, Span span) { return add_undeclared(name, span); }) {
    const bool is_model = std::ranges::count(program.statements(), Kind::initial, &Statement::kind) > 0;
    most_unknowns_ = is_model ? limits::states : limits::unknowns;
    if (std::ranges::none_of(program.statements(), &Statement::asks_for_minima))
        most_unknowns_ = limits::sparse_unknowns;
    // Plain definitions come first, so that an index range may use one from further down.
    for (const bool wants_plain : {true, false}) {
        for (const Statement& statement : program.statements()) {
            if (!statement.declares()) continue;
            for (const Clause& clause : statement.clauses) {
                const bool is_plain = statement.kind == Kind::let && statement.loops.empty() &&
                                      clause.targets.front().indices.empty();
                if (is_plain != wants_plain || !clause.arguments.empty()) continue;
                expander_.repeat(
                    statement, [&](const Bindings& bindings) { add_elements(statement, clause, bindings); });
            }
        }
    }
    allow_for_size();
    for (Element& element : names_.elements()) {
        if (element.role == Role::parameter) add_parameter(element);
    }
    for (const Statement& statement : program.statements()) {
        if (statement.kind == Kind::time) add_time(statement);
    }
    if (!program.declarations().states.empty()) take_column_for_time();
    for (const Statement& statement : program.statements()) {
        if (statement.kind == Kind::shared) add_shared(statement);
    }
    shared_ = static_cast<int>(system_.unknowns.size());
    for (Element& element : names_.elements()) {
        if (element.role == Role::unknown && element.value.re == no_node) add_unknown(element);
    }
    declared_unknowns_ = static_cast<int>(system_.unknowns.size());
    wants_constants_ = false;
    expander_.sum_over_rows = [this](Value term) { return sum_over_rows(term); };
}

/// A parameter serves every group anyway, so it may be listed: `--fix` makes one of an unknown.
void Declarer::add_shared(const Statement& statement) {
    const auto add = [&](const std::string& name, Span span) {
        bool is_known = false;
        for (Element& element : names_.elements()) {
            if (element.name != name && !element.name.starts_with(name + '[')) continue;
            is_known = true;
            if (element.statement != nullptr && element.statement->kind == Kind::data)
                fail(span, "'{}' is a column of data. 'shared' lists unknowns", name);
            if (element.role == Role::unknown && element.value.re == no_node) add_unknown(element);
        }
        if (is_known) return;
        const bool wanted_constants = std::exchange(wants_constants_, false);
        add_undeclared(name, span);
        wants_constants_ = wanted_constants;
    };
    expander_.repeat(statement, [&](const Bindings& bindings) {
        for (const Target& target : statement.clauses.front().targets) {
            for (const std::string& name : expander_.names_of(target, bindings)) add(name, target.span);
        }
    });
}

std::optional<Value> Declarer::sum_over_rows(Value term) {
    Graph& graph = system_.graph;
    const auto is_column = [&](NodeId id) {
        return graph[id].op == Op::parameter && parameter_values_[graph[id].immediate] == no_node;
    };
    if (term.is_complex() || std::ranges::none_of(graph.reachable({&term.re, 1}), is_column))
        return std::nullopt;
    if (sum_mark_ == no_node) {
        sum_mark_ = graph.parameter(static_cast<int>(system_.parameters.size()));
        system_.parameters.push_back({"sum"});
        parameter_values_.push_back(no_node);
    }
    return Value{graph.apply(Op::multiply, sum_mark_, term.re)};
}

void Declarer::allow_for_size() {
    const auto declared =
        static_cast<int>(std::ranges::count(names_.elements(), Role::unknown, &Element::role));
    const int large = declared > limits::unknowns ? std::min(declared, most_unknowns_) : 0;
    most_equations_ = limits::equations + large * limits::equations_per_unknown;
    expander_.allow_for(large);
}

void Declarer::add_elements(const Statement& statement, const Clause& clause, const Bindings& bindings) {
    for (const Target& target : clause.targets) {
        std::vector<std::size_t> shape;
        const std::vector<std::string> names = expander_.names_of(target, bindings, &shape);
        if (clause.is_list && target.indices.empty() && clause.values.size() != 1) {
            fail(clause.value_span,
                 "a list needs an index range, as in {0}[1..{1}] = [...]. A range is written '{0} in [low, "
                 "high]'",
                 target.name.text, clause.values.size());
        }
        if (clause.is_list && clause.values.size() != names.size()) {
            fail(clause.value_span,
                 "this list has {} values, but '{}' needs {}. Give one for each, and write decimals with a "
                 "point",
                 clause.values.size(), source_.quote(target.span), names.size());
        }
        for (std::size_t at = 0; at < names.size(); ++at) {
            const std::string& name = names[at];
            if (const Element* known = names_.find(name)) {
                if (statement.kind == Kind::data && known->statement->kind == Kind::data) continue;
                fail(target.span, "'{}' is already declared in line {}. Remove one, or give it another index",
                     name, source_.line_of(known->span));
            }
            if (std::ssize(names_.elements()) == limits::nodes)
                fail(target.span, "more than {} names are declared. Use fewer",
                     fmt::group_digits(limits::nodes));
            Role role = Role::definition;
            if (statement.kind == Kind::param)
                role = overrides_.take("--free", name) ? Role::unknown : Role::parameter;
            if (statement.kind == Kind::data) role = Role::parameter;
            if (statement.kind == Kind::var || statement.kind == Kind::complex)
                role = overrides_.take("--fix", name) ? Role::parameter : Role::unknown;
            const Formula* formula =
                clause.values.empty() ? nullptr : &clause.values[clause.is_list ? at : 0];
            Element& element = names_.add({name, role, target.span, &statement, &clause, formula, bindings});
            element.shape = shape;
            element.position = at;
        }
    }
}

void Declarer::add_time(const Statement& statement) {
    if (system_.time) {
        fail(statement.span, "the time is already named in line {}. Remove one",
             system_.parameters[system_.time->parameter].line);
    }
    const Clause& clause = statement.clauses.front();
    const Target& target = clause.targets.front();
    if (const Element* column = names_.find(std::string(target.name.text))) {
        system_.time = {system_.graph[column->value.re].immediate};
        return;
    }
    system_.time = {static_cast<int>(system_.parameters.size())};
    add_parameter(
        names_.add({std::string(target.name.text), Role::parameter, target.span, &statement, &clause}));
}

void Declarer::take_column_for_time() {
    for (const char* name : {"t", "time"}) {
        const Element* column = names_.find(name);
        if (system_.time || column == nullptr || column->statement == nullptr ||
            column->statement->kind != Kind::data)
            continue;
        system_.time = {system_.graph[column->value.re].immediate};
        source_.note("time", {}, fmt::format("the column '{}' is taken for the time", name));
    }
}

Value Declarer::add_undeclared(const std::string& name, Span span) {
    if (wants_constants_)
        fail<Cause::not_constant>(
            span, "'{0}' is not defined, and a constant is needed here. Add a line such as 'let {0} = 1'",
            name);
    if (const auto reading = program_.readings().find(name); reading != program_.readings().end())
        return names_.add({name, Role::parameter, span}).value = add_reading(name, reading->second, span);
    if (is_placed(name)) return add_placed(name, span);
    Element& element =
        names_.add({name, overrides_.take("--fix", name) ? Role::parameter : Role::unknown, span});
    element.uses = 1;
    element.role == Role::unknown ? add_unknown(element) : add_parameter(element);
    return element.value;
}

Value Declarer::add_reading(const std::string& name, const ColumnReading& reading, Span span) {
    Graph& graph = system_.graph;
    const Value column = names_.find(std::string(reading.column))->value;
    if (!reading.kind) {
        read_by_row_.push_back(graph[column.re].immediate);
        return column;
    }
    if (column.is_complex())
        fail(span, "a column that drives a model is real. Give its parts as two columns");
    const auto level = static_cast<int>(system_.parameters.size());
    forcings_.push_back({name, reading, span, graph[column.re].immediate, level});
    system_.parameters.insert(system_.parameters.end(), 2, {name});
    parameter_values_.insert(parameter_values_.end(), 2, no_node);
    return {graph.parameter(level)};
}

/// A state at a place is read as one more unknown, which counts as declared.
Value Declarer::add_placed(const std::string& name, Span span) {
    static const Statement real{.kind = Kind::var};
    static const Statement complex{.kind = Kind::complex};
    static const Clause clause;
    const Element* state = names_.find(state_of(name));
    const bool is_complex = state != nullptr && state->value.is_complex();
    Element& element = names_.add({name, Role::unknown, span, is_complex ? &complex : &real, &clause});
    add_unknown(element);
    return element.value;
}

/// Parameters count with the values that they start from.
Value Declarer::settled(Value formula, Span span) {
    Graph& graph = system_.graph;
    const auto settle = [&](NodeId part) {
        if (part == no_node || graph.is_constant(part)) return part;
        if (graph.depends_on_unknowns(part))
            fail<Cause::not_constant>(
                span,
                "this depends on an unknown, but a constant is needed here. Use a number, or a name from "
                "'let'");
        return expander_.substitute(
            part,
            [&](NodeId leaf) {
                if (graph[leaf].op != Op::parameter) return leaf;
                if (parameter_values_[graph[leaf].immediate] == no_node)
                    fail(span, "this uses a column of data, but one number is needed here");
                return parameter_values_[graph[leaf].immediate];
            },
            span);
    };
    return {settle(formula.re), settle(formula.im)};
}

void Declarer::keep_if_dependent(Dependent dependent) {
    if (dependent.formula != no_node && !system_.graph.is_constant(dependent.formula))
        system_.dependents.push_back(std::move(dependent));
}

Number Declarer::number_of(NodeId node, Span span) {
    Number number = Number::of(system_.graph, node);
    if (number.exact) expander_.spend(4 * number.exact->steps.size(), span);
    if (std::isnan(number.value)) fail(span, "this value is undefined. Write a finite number");
    if (std::isinf(number.value))
        fail(span, "this value is infinite in double precision. Keep it below 1e308");
    return number;
}

Value Declarer::value_of(const Override& change) {
    return settled(formula_of(change), {});
}

Value Declarer::formula_of(const Override& change) {
    const bool wanted_constants = std::exchange(wants_constants_, true);
    try {
        const Value formula = expander_.expand(*program_.parse_extra(change.value), {});
        const Value value = settled(formula, {});
        number_of(value.re, {});
        if (value.is_complex()) number_of(value.im, {});
        wants_constants_ = wanted_constants;
        return formula;
    } catch (const Fault& fault) {
        fail({}, "{}: {}", change.option, fault.what());
    }
}

std::optional<Value> Declarer::starting_formula(const Element& element) {
    std::optional<Value> value;
    if (element.formula) value = expander_.expand(*element.formula->root, element.bindings);
    const bool is_param = element.statement && element.statement->kind == Kind::param;
    const Override* change = overrides_.take(is_param ? "--set" : "--fix", element.name);
    if (change) {
        const bool was_complex = value && value->is_complex();
        value = formula_of(*change);
        if (was_complex) value = expander_.arithmetic().as_complex(*value);
    }
    const bool is_complex =
        element.clause && (element.statement->kind == Kind::complex || element.clause->ranges.size() == 2);
    if (!value || !(is_complex || value->is_complex())) return value;
    value = expander_.arithmetic().as_complex(*value);
    if (const Override* part = overrides_.take("--set", "re(" + element.name + ")"))
        value->re = expander_.arithmetic().real_part(formula_of(*part)).re;
    if (const Override* part = overrides_.take("--set", "im(" + element.name + ")"))
        value->im = expander_.arithmetic().real_part(formula_of(*part)).re;
    return value;
}

std::vector<Range> Declarer::ranges_of(const Element& element, bool is_complex, std::vector<NodeId>& ends) {
    std::vector<Range> ranges;
    if (!element.clause) return ranges;
    const Clause& clause = *element.clause;
    const auto end_of = [&](const Formula& formula) {
        const Value written = expander_.expand(*formula.root, element.bindings);
        const Value value = settled(written, formula.root->span);
        ends.push_back(written.re);
        if (value.is_complex())
            fail(formula.root->span, "a range has real ends. Write a complex one as [-2, 2] x [-2, 2]");
        return number_of(value.re, formula.root->span);
    };
    for (const RangeSyntax& bounds : clause.ranges) {
        Range range{end_of(bounds.low), end_of(bounds.high), clause.log};
        // An imaginary range may span zero beside a 'log' real one, as it does under --complex.
        if (!ranges.empty() && range.low.value <= 0) range.log = false;
        if (range.width() < 0)
            fail(bounds.span, "this range is reversed. Write the smaller end first: [{}, {}]",
                 shortened(bounds.high.text), shortened(bounds.low.text));
        if (range.width() == 0)
            fail(bounds.span, "this range has no width. Widen it, or give '{}' one value with 'let'",
                 element.name);
        if (std::isinf(range.width()))
            fail(bounds.span, "the width of this range is infinite in double precision. Narrow it");
        if (range.log && range.low.value <= 0)
            fail(bounds.span, "a 'log' range must lie above zero. Start it at a small number such as 1e-12");
        ranges.push_back(range);
    }
    if (clause.log && clause.periodic)
        fail(clause.span, "a range cannot be both 'log' and 'periodic'. Keep one");
    if ((clause.log || clause.periodic) && ranges.empty()) {
        fail(clause.span, "'{}' needs a range before it, such as 'in {}'", clause.log ? "log" : "periodic",
             clause.log ? "[1e-12, 1]" : "[-pi, pi]");
    }
    if (ranges.size() == 2 && element.statement->kind == Kind::var)
        fail(clause.ranges[1].span, "a real unknown has one range. Write 'complex' in place of 'var'");
    if (is_complex && ranges.size() == 1) {
        // The imaginary range reaches as far up and down as the real one does from zero.
        const bool is_low = std::abs(ranges[0].low.value) > std::abs(ranges[0].high.value);
        const Number far = is_low ? ranges[0].low : ranges[0].high;
        Graph& graph = system_.graph;
        const Number opposite =
            Number::of(graph, settled({graph.apply(Op::negate, ends[!is_low])}, clause.span).re);
        const NodeId reach =
            graph.apply(Op::max, graph.apply(Op::abs, ends[0]), graph.apply(Op::abs, ends[1]));
        ends.insert(ends.end(), {graph.apply(Op::negate, reach), reach});
        ranges.push_back(is_low ? Range{far, opposite} : Range{opposite, far});
    }
    return ranges;
}

void Declarer::add_parameter(Element& element) {
    const bool is_column = element.statement && element.statement->kind == Kind::data;
    const Span span = element.formula ? element.formula->root->span : element.span;
    // The time and a column have none.
    const NodeId zero = system_.graph.number(0);
    const bool is_complex_column = is_column && options_.complex_columns &&
                                   std::ranges::count(*options_.complex_columns, element.name) > 0;
    const Value formula = starting_formula(element).value_or(Value{zero, is_complex_column ? zero : no_node});
    const Value value = settled(formula, span);
    std::vector<NodeId> ends;
    const bool is_time = element.statement && element.statement->kind == Kind::time;
    const std::vector<Range> ranges =
        is_time ? std::vector<Range>() : ranges_of(element, value.is_complex(), ends);
    const auto add = [&](const std::string& name, NodeId node, std::size_t part) {
        const int position = static_cast<int>(system_.parameters.size());
        if (position == most_equations_)
            fail(element.span,
                 "there are more than {} parameters. Declare those that never change with 'let'",
                 fmt::group_digits(most_equations_));
        Parameter parameter{name, number_of(node, span), std::nullopt, source_.line_of(element.span)};
        if (!ranges.empty()) parameter.range = ranges[part];
        system_.parameters.push_back(std::move(parameter));
        keep_if_dependent({.name = name, .formula = part == 0 ? formula.re : formula.im});
        parameter_values_.push_back(is_column ? no_node : node);
        return system_.graph.parameter(position);
    };
    if (value.is_complex()) {
        element.value = {add("re(" + element.name + ")", value.re, 0),
                         add("im(" + element.name + ")", value.im, 1)};
    } else {
        element.value = {add(element.name, value.re, 0)};
    }
}

bool Declarer::awaits_arrays() const {
    return !options_.complex_columns &&
           std::ranges::any_of(program_.statements(), [](const Statement& statement) {
               return statement.kind == Kind::data && statement.path.empty() && statement.rows.empty();
           });
}

void Declarer::refuse_unknown(const std::string& name) {
    fail(names_.find(name)->span,
         "'{}' is one unknown too many: the limit is {}, and a complex one counts twice. Use fewer, "
         "and declare known values with 'let' or 'param'",
         name, fmt::group_digits(most_unknowns_));
}

void Declarer::add_unknown(Element& element) {
    const Kind kind = element.statement ? element.statement->kind : Kind::var;
    const std::optional<Value> guess = starting_formula(element);
    const bool has_complex_guess = guess && guess->is_complex();
    const bool is_complex =
        options_.complex || kind == Kind::complex || (kind == Kind::param && has_complex_guess);
    const Span guess_span = element.formula ? element.formula->root->span : element.span;
    if (has_complex_guess && !is_complex)
        fail(guess_span, "a real unknown needs a real guess. Write 'complex' in place of 'var'");

    std::vector<NodeId> ends;
    std::vector<Range> ranges = ranges_of(element, is_complex, ends);
    const bool has_range = !ranges.empty();
    ranges.resize(2);
    ends.resize(4, no_node);

    const auto add = [&](Part part, const Range& range, NodeId start) {
        const int position = static_cast<int>(system_.unknowns.size());
        // An undeclared name may turn out to be a constant, so those are counted when the text has been read.
        if (element.clause && position == most_unknowns_) refuse_unknown(element.name);
        if (!wants_constants_ && position - declared_unknowns_ == limits::equations)
            fail(element.span, "more than {} unknowns are not declared. Declare them, as in 'var u[1..n]'",
                 fmt::group_digits(limits::equations));
        Unknown unknown{.name = element.name,
                        .range = range,
                        .periodic = element.clause && element.clause->periodic && part != Part::imaginary,
                        .declared = element.clause != nullptr,
                        .part = part,
                        .line = source_.line_of(element.span),
                        .range_is_assumed = !has_range};
        if (guess)
            unknown.guess =
                start == no_node ? 0.0 : number_of(settled({start}, guess_span).re, guess_span).value;
        const std::size_t low = part == Part::imaginary ? 2 : 0;
        keep_if_dependent({Dependent::Kind::guess, element.name, part, start});
        keep_if_dependent({Dependent::Kind::low, element.name, part, ends[low]});
        keep_if_dependent({Dependent::Kind::high, element.name, part, ends[low + 1]});
        system_.unknowns.push_back(std::move(unknown));
        return system_.graph.unknown(position);
    };
    const Value start = guess.value_or(Value{});
    element.value.re = add(is_complex ? Part::real : Part::whole, ranges[0], start.re);
    if (is_complex) element.value.im = add(Part::imaginary, ranges[1], start.im);
}

}  // namespace rootsweep::language
