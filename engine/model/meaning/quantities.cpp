#include "model/meaning/quantities.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/decode.hpp"
#include "model/limits.hpp"

namespace rootsweep::language {
namespace {

using Kind = Statement::Kind;
using Role = Element::Role;

/// "t[1, 2]" and "t[1][2]" as "t[1,2]".
std::string plain_name(std::string_view typed) {
    const std::string text = decode_text(typed);
    std::string name;
    for (const Token& token : tokenize(text)) {
        if (token.is("[") && name.ends_with(']')) {
            name.back() = ',';
        } else {
            name += token.text;
        }
    }
    return name;
}

/// The imaginary range that goes with a real one: as far up and down as that reaches from zero.
Range mirrored(const Range& real) {
    const Number& far = std::abs(real.low.value) > std::abs(real.high.value) ? real.low : real.high;
    Number opposite{-far.value};
    if (far.exact) {
        Tape tape = *far.exact;
        tape.steps.push_back({.op = Op::negate, .args = {tape.outputs.front(), no_node, no_node}});
        tape.outputs.front() = static_cast<NodeId>(tape.steps.size()) - 1;
        opposite.exact = std::make_shared<const Tape>(std::move(tape));
    }
    return far.value > 0 ? Range{opposite, far} : Range{far, opposite};
}

}  // namespace

Quantities::Quantities(Program& program, const ReadOptions& options, Source& source, System& system)
    : program_(program),
      source_(source),
      system_(system),
      all_complex_(options.complex),
      set_(read_changes("--set", options.set)),
      fix_(read_changes("--fix", options.fix)),
      free_(read_changes("--free", options.free)),
      expander_(system.graph, program.declarations(), names_,
                [this](const std::string& name, Span span) { return add_undeclared(name, span); }) {
    // Plain definitions come first, so that an index range may use one from further down.
    for (const bool wants_plain : {true, false}) {
        for (const Statement& statement : program.statements()) {
            if (!statement.declares()) continue;
            for (const Clause& clause : statement.clauses) {
                const bool is_plain = statement.kind == Kind::let && statement.loops.empty() &&
                                      clause.targets.front().indices.empty();
                if (is_plain != wants_plain || !clause.arguments.empty()) continue;
                repeat(statement,
                       [&](const Bindings& bindings) { add_elements(statement, clause, bindings); });
            }
        }
    }
    for (Element& element : names_.elements()) {
        if (element.role == Role::parameter) add_parameter(element);
    }
    for (Element& element : names_.elements()) {
        if (element.role == Role::unknown) add_unknown(element);
    }
    wants_constants_ = false;
}

Quantities::Changes Quantities::read_changes(std::string_view flag, const std::vector<std::string>& texts) {
    Changes changes;
    for (const std::string& text : texts) {
        const std::size_t sign = text.find('=');
        Change change{fmt::format("{} {}", flag, shortened(decode_text(text))),
                      plain_name(text.substr(0, sign))};
        if (change.name.empty() || (sign == std::string::npos) != (flag == "--free")) {
            fail({}, "{}: write it as in '{} {}'", change.option, flag, flag == "--free" ? "a" : "a=1.5");
        }
        if (sign != std::string::npos) change.value = text.substr(sign + 1);
        changes[change.name] = change;
    }
    return changes;
}

Quantities::Change* Quantities::take(Changes& changes, const std::string& name) {
    const auto found = changes.find(name);
    if (found == changes.end()) return nullptr;
    found->second.is_used = true;
    return &found->second;
}

void Quantities::repeat(const Statement& statement, const std::function<void(const Bindings&)>& body) {
    Bindings bindings;
    // As deep as the statement has loops, which are few.
    const std::function<void()> turn = [&] {
        expander_.spend(2, statement.span);
        if (bindings.size() == statement.loops.size()) return body(bindings);
        const Loop& loop = statement.loops[bindings.size()];
        const long long low = expander_.whole_number(*loop.bounds.low.root, bindings);
        const long long high = expander_.whole_number(*loop.bounds.high.root, bindings);
        expander_.check_turns(low, high, loop.bounds.span);
        if (high < low - 1 && bindings.empty()) {
            fail(loop.bounds.span,
                 "this range is reversed: it runs from {} down to {}. Write the smaller end first", low,
                 high);
        }
        for (long long index = low; index <= high; ++index) {
            bindings.push_back({loop.index.text, expander_.index_value(index)});
            turn();
            bindings.pop_back();
        }
    };
    turn();
}

std::vector<std::string> Quantities::names_of(const Target& target, const Bindings& bindings) {
    std::vector<long long> lows;
    std::vector<long long> highs;
    long long count = 1;
    for (const Bounds& bounds : target.indices) {
        lows.push_back(expander_.whole_number(*bounds.low.root, bindings));
        highs.push_back(bounds.high.root ? expander_.whole_number(*bounds.high.root, bindings) : lows.back());
        if (highs.back() < lows.back()) {
            fail(bounds.span,
                 "this range is reversed: it runs from {} down to {}. Write the smaller end first",
                 lows.back(), highs.back());
        }
        expander_.check_turns(lows.back(), highs.back(), bounds.span);
        count *= highs.back() - lows.back() + 1;
        expander_.check_turns(1, count, target.span);
    }
    expander_.spend(count, target.span);
    std::vector<std::string> names;
    for (std::vector<long long> indices = lows; count > 0; --count) {
        names.push_back(element_name(target.name.text, indices));
        for (auto at = std::ssize(indices) - 1; at >= 0 && ++indices[at] > highs[at]; --at)
            indices[at] = lows[at];
    }
    return names;
}

void Quantities::add_elements(const Statement& statement, const Clause& clause, const Bindings& bindings) {
    for (const Target& target : clause.targets) {
        const std::vector<std::string> names = names_of(target, bindings);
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
                fail(target.span, "'{}' is already declared in line {}. Remove one, or give it another index",
                     name, source_.line_of(known->span));
            }
            if (std::ssize(names_.elements()) == limits::nodes)
                fail(target.span, "more than {} names are declared. Use fewer", grouped(limits::nodes));
            Role role = Role::definition;
            if (statement.kind == Kind::param) role = take(free_, name) ? Role::unknown : Role::parameter;
            if (statement.kind == Kind::var || statement.kind == Kind::complex)
                role = fix_.contains(name) ? Role::parameter : Role::unknown;
            const Formula* formula =
                clause.values.empty() ? nullptr : &clause.values[clause.is_list ? at : 0];
            names_.add({name, role, target.span, &statement, &clause, formula, bindings});
        }
    }
}

Value Quantities::add_undeclared(const std::string& name, Span span) {
    if (wants_constants_)
        fail(span, "'{0}' is not defined, and a constant is needed here. Add a line such as 'let {0} = 1'",
             name);
    Element& element = names_.add({name, fix_.contains(name) ? Role::parameter : Role::unknown, span});
    element.role == Role::unknown ? add_unknown(element) : add_parameter(element);
    return element.value;
}

/// Parameters count with the values that they start from.
Value Quantities::constant(const Syntax& root, const Bindings& bindings) {
    Graph& graph = system_.graph;
    const Value value = expander_.expand(root, bindings);
    const auto settle = [&](NodeId part) {
        if (part == no_node || graph.is_constant(part)) return part;
        if (graph.depends_on_unknowns(part))
            fail(root.span,
                 "this depends on an unknown, but a constant is needed here. Use a number, or a name from "
                 "'let'");
        source_.note("starting value", {},
                     "a value or a range that uses a parameter keeps its starting value. Only a name from "
                     "'let' follows it");
        return expander_.substitute(
            part,
            [&](NodeId leaf) {
                return graph[leaf].op == Op::parameter ? parameter_values_[graph[leaf].immediate] : leaf;
            },
            root.span);
    };
    return {settle(value.re), settle(value.im)};
}

Number Quantities::number_of(NodeId node, Span span) {
    Number number = Number::of(system_.graph, node);
    if (number.exact) expander_.spend(4 * number.exact->steps.size(), span);
    if (std::isnan(number.value)) fail(span, "this value is undefined. Write a finite number");
    if (std::isinf(number.value))
        fail(span, "this value is infinite in double precision. Keep it below 1e308");
    return number;
}

Value Quantities::value_of(const Change& change) {
    const bool wanted_constants = std::exchange(wants_constants_, true);
    try {
        const Value value = constant(*program_.parse_extra(change.value), {});
        number_of(value.re, {});
        if (value.is_complex()) number_of(value.im, {});
        wants_constants_ = wanted_constants;
        return value;
    } catch (const Fault& fault) {
        fail({}, "{}: {}", change.option, fault.what());
    }
}

std::optional<Value> Quantities::starting_value(const Element& element) {
    std::optional<Value> value;
    if (element.formula) value = constant(*element.formula->root, element.bindings);
    const bool is_param = element.statement && element.statement->kind == Kind::param;
    const Change* change = take(is_param ? set_ : fix_, element.name);
    if (change) {
        const bool was_complex = value && value->is_complex();
        value = value_of(*change);
        if (was_complex) value = expander_.arithmetic().as_complex(*value);
    }
    const bool is_complex =
        element.clause && (element.statement->kind == Kind::complex || element.clause->ranges.size() == 2);
    if (!value || !(is_complex || value->is_complex())) return value;
    value = expander_.arithmetic().as_complex(*value);
    if (const Change* part = take(set_, "re(" + element.name + ")"))
        value->re = expander_.arithmetic().real_part(value_of(*part)).re;
    if (const Change* part = take(set_, "im(" + element.name + ")"))
        value->im = expander_.arithmetic().real_part(value_of(*part)).re;
    return value;
}

std::vector<Range> Quantities::ranges_of(const Element& element) {
    std::vector<Range> ranges;
    if (!element.clause) return ranges;
    const Clause& clause = *element.clause;
    const auto end_of = [&](const Formula& formula) {
        const Value value = constant(*formula.root, element.bindings);
        if (value.is_complex())
            fail(formula.root->span, "a range has real ends. Write a complex one as [-2, 2] x [-2, 2]");
        return number_of(value.re, formula.root->span);
    };
    for (const Bounds& bounds : clause.ranges) {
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
    return ranges;
}

void Quantities::add_parameter(Element& element) {
    const Value value = *starting_value(element);
    const std::vector<Range> ranges = ranges_of(element);
    const auto add = [&](const std::string& name, NodeId node, std::size_t part) {
        const int position = static_cast<int>(system_.parameters.size());
        if (position == limits::equations)
            fail(element.span,
                 "there are more than {} parameters. Declare those that never change with 'let'",
                 grouped(limits::equations));
        Parameter parameter{name,
                            number_of(node, element.formula ? element.formula->root->span : element.span),
                            std::nullopt, source_.line_of(element.span)};
        if (!ranges.empty()) parameter.range = part < ranges.size() ? ranges[part] : mirrored(ranges[0]);
        system_.parameters.push_back(std::move(parameter));
        parameter_values_.push_back(node);
        return system_.graph.parameter(position);
    };
    if (value.is_complex()) {
        element.value = {add("re(" + element.name + ")", value.re, 0),
                         add("im(" + element.name + ")", value.im, 1)};
    } else {
        element.value = {add(element.name, value.re, 0)};
    }
}

void Quantities::add_unknown(Element& element) {
    const Kind kind = element.statement ? element.statement->kind : Kind::var;
    const std::optional<Value> guess = starting_value(element);
    const bool has_complex_guess = guess && guess->is_complex();
    const bool is_complex =
        all_complex_ || kind == Kind::complex || (kind == Kind::param && has_complex_guess);
    const Span guess_span = element.formula ? element.formula->root->span : element.span;
    if (has_complex_guess && !is_complex)
        fail(guess_span, "a real unknown needs a real guess. Write 'complex' in place of 'var'");

    std::vector<Range> ranges = ranges_of(element);
    if (ranges.empty() && kind == Kind::param) {
        source_.note("free", element.span,
                     fmt::format("'{}' has no range, so it is searched in [-10, 10]", element.name));
    }
    if (ranges.empty()) ranges.emplace_back();
    if (is_complex && ranges.size() == 1) ranges.push_back(mirrored(ranges[0]));

    const auto add = [&](Part part, const Range& range, NodeId start) {
        const int position = static_cast<int>(system_.unknowns.size());
        if (position == limits::unknowns) {
            fail(element.span,
                 "'{}' is one unknown too many: the limit is {}, and a complex one counts twice. Use fewer, "
                 "and declare known values with 'let' or 'param'",
                 element.name, limits::unknowns);
        }
        Unknown unknown{.name = element.name,
                        .range = range,
                        .periodic = element.clause && element.clause->periodic && part != Part::imaginary,
                        .declared = element.clause != nullptr,
                        .part = part,
                        .line = source_.line_of(element.span)};
        if (guess) unknown.guess = start == no_node ? 0.0 : number_of(start, guess_span).value;
        system_.unknowns.push_back(std::move(unknown));
        unknown_spans_.push_back(element.span);
        return system_.graph.unknown(position);
    };
    const Value start = guess.value_or(Value{});
    element.value.re = add(is_complex ? Part::real : Part::whole, ranges[0], start.re);
    if (is_complex) element.value.im = add(Part::imaginary, ranges[1], start.im);
}

void Quantities::check_options() {
    const auto check = [&](const Changes& changes, Role wanted) {
        for (const auto& [name, change] : changes) {
            if (change.is_used) continue;
            const bool wants_parameter = wanted == Role::parameter;
            std::vector<std::string_view> candidates;
            std::string list;
            for (const Element& element : names_.elements()) {
                if (element.role != wanted) continue;
                candidates.push_back(element.name);
                list += (list.empty() ? "" : ", ") + element.name;
            }
            const std::string_view noun = wants_parameter ? "parameter" : "unknown";
            std::string advice = suggestion(name, candidates);
            if (advice.empty())
                advice = list.empty() ? fmt::format(" The system has no {}s", noun)
                                      : fmt::format(" The {}s are {}", noun, shortened(list, 200));
            if (const Element* element = names_.find(name)) {
                if (element->role == Role::definition)
                    advice = fmt::format(" Declare it with '{}' in place of 'let'",
                                         wants_parameter ? "param" : "var");
                else if (&changes == &set_)
                    advice = " It is an unknown: use --fix";
                else if (&changes == &fix_)
                    advice = " It is a parameter: use --set";
            }
            fail({}, "{}: '{}' is no {}.{}", change.option, shortened(name), noun, advice);
        }
    };
    check(set_, Role::parameter);
    check(free_, Role::parameter);
    check(fix_, Role::unknown);
}

}  // namespace rootsweep::language
