#include "model/print.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "expr/special/special.hpp"
#include "model/events.hpp"
#include "model/objective.hpp"

namespace rootsweep {
namespace {

/// How tightly a text holds together.
enum class Binding { sum, product, power, atom };

struct Text {
    std::string text;
    Binding binding = Binding::atom;

    std::string at(Binding needed) const { return binding < needed ? "(" + text + ")" : text; }
};

/// "15e-4" as "0.0015", and "15e-40" as "1.5e-39".
std::string readable(std::string_view scientific) {
    const std::string sign = scientific.starts_with('-') ? "-" : "";
    const std::size_t mark = scientific.find('e');
    std::string digits(scientific.substr(sign.size(), mark - sign.size()));
    const long long point = std::ssize(digits) + std::stoll(std::string(scientific.substr(mark + 1)));
    if (point <= 0 && point > -4) return sign + "0." + std::string(-point, '0') + digits;
    if (point > 0 && point < std::ssize(digits)) return sign + digits.insert(point, ".");
    if (digits.size() > 1) digits.insert(1, ".");
    return fmt::format("{}{}e{}", sign, digits, point - 1);
}

std::string exact_text(const Literal& literal) {
    if (!literal.is_exact()) return readable(literal.decimal);
    std::string text = format_number(literal.value);
    if (Literal::parse(text).is_exact()) return text;
    constexpr int most_digits_of_a_double = 767;
    return fmt::format("{:.{}g}", literal.value, most_digits_of_a_double);
}

/// "c" for the parameters "re(c)" and "im(c)", and empty for a real one.
std::string complex_name(const Parameter& parameter) {
    return parameter.name.ends_with(')') ? parameter.name.substr(3, parameter.name.size() - 4) : "";
}

class Printer {
public:
    explicit Printer(const System& system) : system_(system) {
        for (const Unknown& unknown : system.unknowns) names_.push_back(unknown.name);
        for (const Parameter& parameter : system.parameters) {
            names_.push_back(complex_name(parameter).empty() ? parameter.name : complex_name(parameter));
        }
        for (const DataSource& source :
             system.objective ? system.objective->sources : std::vector<DataSource>())
            names_.insert(names_.end(), source.names.begin(), source.names.end());
        const bool has_unit = std::any_of(system.unknowns.begin(), system.unknowns.end(),
                                          [](const Unknown& unknown) { return unknown.part != Part::whole; });
        if (is_taken("pi")) pi_ = "math.pi";
        if (is_taken("i") || !has_unit) unit_ = "sympy.I";
        for (int attempt = 1; is_taken(temporary_) || is_taken(temporary_ + "_"); ++attempt)
            temporary_ = fmt::format("t{}", attempt);
    }

    /// With `definitions`, shared and long parts get `let` lines there. Without, long parts are cut short.
    std::vector<Text> print(const Tape& tape, std::string* definitions) {
        constexpr std::size_t longest_shared = 24;
        constexpr std::size_t longest = 400;
        std::vector<int> uses(tape.steps.size());
        for (const NodeId output : tape.outputs) ++uses[output];
        for (const Node& step : tape.steps) {
            for (const NodeId argument : step.args) {
                if (argument != no_node) ++uses[argument];
            }
        }
        // A part of a loop becomes a function of the abscissa.
        std::vector<bool> in_loop(tape.steps.size());
        for (const std::vector<NodeId>& loop : tape.loops) {
            for (const NodeId member : loop) in_loop[member] = true;
        }
        std::vector<Text> texts;
        for (const Node& step : tape.steps) {
            Text text = print_step(step, tape, texts);
            const bool is_long =
                step.args[0] != no_node &&
                text.text.size() > (definitions && uses[texts.size()] > 1 ? longest_shared : longest);
            if (is_long && definitions) {
                const std::string name = in_loop[texts.size()]
                                             ? fmt::format("{0}_part{1}({0}_)", temporary_, ++temporaries_)
                                             : fmt::format("{}[{}]", temporary_, ++temporaries_);
                *definitions += fmt::format("let {} = {}\n", name, text.text);
                text = {name};
            } else if (is_long) {
                text.text = shortened(text.text, longest);
            }
            for (const NodeId argument : step.args) {
                if (argument != no_node && --uses[argument] == 0) std::string().swap(texts[argument].text);
            }
            texts.push_back(std::move(text));
        }
        std::vector<Text> outputs;
        for (const NodeId output : tape.outputs) outputs.push_back(texts[output]);
        return outputs;
    }

    Text number(const Number& number, std::string* definitions) {
        if (number.exact) return print(*number.exact, definitions).front();
        return literal({number.value});
    }

    std::string whole() {
        std::string lines = parameters();
        lines += unknowns();
        if (system_.objective) lines += objective();
        lines += statements();
        return definitions_ + lines;
    }

private:
    static Text literal(const Literal& literal) {
        const std::string text = exact_text(literal);
        return {text, text.starts_with('-') ? Binding::sum : Binding::atom};
    }

    bool is_taken(const std::string& word) const {
        return std::ranges::any_of(
            names_, [&](const std::string& name) { return name == word || name.starts_with(word + '['); });
    }

    std::string function_name(std::string_view name) const {
        const std::string plain(name);
        return is_taken(plain) ? "math." + plain : plain;
    }

    Text print_special(const Node& step, const std::vector<Text>& texts) const {
        const special::Call call = special::Call::of(step.immediate);
        const special::Function& function = special::functions()[call.function];
        const std::string& order = texts[step.args[0]].text;
        const Text& x = texts[step.args[1]];
        std::string arguments = call.is_complex ? complex(x, texts[step.args[2]]) : x.text;
        if (function.order == special::Order::whole_last) {
            if (order != "0") arguments += ", " + order;
        } else if (function.order != special::Order::none) {
            arguments = order + ", " + arguments;
        }
        std::string text = fmt::format("{}({})", function_name(function.name), arguments);
        if (call.by_order > 0)
            text = fmt::format("{}({}, {})", function_name("by_order"), text, call.by_order);
        return {call.is_complex ? fmt::format("{}({})", call.is_imaginary ? "im" : "re", text) : text};
    }

    std::string placed_name(const PlacedState& placed) const {
        const std::string left = print_expression(system_, system_.boundary->left);
        const std::string right = print_expression(system_, system_.boundary->right);
        const std::optional<double> share = system_.graph.exact_value(placed.share);
        Unknown state = system_.unknowns[placed.state];
        state.name += "(" +
                      (share == 0.0   ? left
                       : share == 1.0 ? right
                                      : fmt::format("{0} + ({1})*({2} - ({0}))", left,
                                                    print_expression(system_, placed.share), right)) +
                      ")";
        return part_name(state);
    }

    std::string unknown_name(std::size_t position) const {
        const std::size_t count = system_.unknowns.size();
        if (system_.boundary && position >= count)
            return placed_name(system_.boundary->placed[position - count]);
        return position < count ? part_name(system_.unknowns[position])
                                : system_.objective->sources[table_].names[position - count];
    }

    Text print_step(const Node& step, const Tape& tape, const std::vector<Text>& texts) const {
        const auto argument = [&](int position, Binding needed = Binding::sum) {
            return texts[step.args[position]].at(needed);
        };
        const auto infix = [&](const char* sign, Binding own, Binding right) {
            return Text{argument(0, own) + sign + argument(1, right), own};
        };
        const auto comparison = [&](const char* sign) {
            return Text{"(" + argument(0) + sign + argument(1) + ")"};
        };
        // clang-format off
        switch (step.op) {
            case Op::literal: return literal(tape.literals[step.immediate]);
            case Op::unknown: return {unknown_name(step.immediate)};
            case Op::parameter: return {system_.parameters[step.immediate].name};
            case Op::pi: return {pi_};
            case Op::add: return infix(" + ", Binding::sum, Binding::product);
            case Op::subtract: return infix(" - ", Binding::sum, Binding::product);
            case Op::multiply: return infix("*", Binding::product, Binding::power);
            case Op::divide: return infix("/", Binding::product, Binding::power);
            case Op::negate: return {"-" + argument(0, Binding::power), Binding::sum};
            case Op::integer_power: return {fmt::format("{}^{}", argument(0, Binding::atom), step.immediate), Binding::power};
            case Op::pow: return {argument(0, Binding::atom) + "^" + argument(1, Binding::atom), Binding::power};
            case Op::less: return comparison(" < ");
            case Op::less_equal: return comparison(" <= ");
            case Op::equal: return comparison(" == ");
            case Op::select: return {"(" + argument(0) + " ? " + argument(1) + " : " + argument(2) + ")"};
            case Op::abscissa: return {temporary_ + "_"};
            case Op::integral: return {fmt::format("{}({}_ in [0, 1], {})", function_name("integral"), temporary_, argument(0))};
            case Op::special: return print_special(step, texts);
            default: break;
        }
        // clang-format on
        const Operation& row = operation(step.op);
        return {fmt::format("{}({}{})", function_name(row.name), argument(0),
                            row.arity == 2 ? ", " + argument(1) : "")};
    }

    std::string complex(const Text& re, const Text& im) const {
        return re.text + " + " + unit_ + "*" + im.at(Binding::power);
    }

    std::string range(const Range& range) {
        const std::string low = number(range.low, &definitions_).text;
        return fmt::format("[{}, {}]", low, number(range.high, &definitions_).text);
    }

    std::string parameters() {
        std::string lines;
        for (auto parameter = system_.parameters.begin(); parameter != system_.parameters.end();
             ++parameter) {
            if (system_.time && parameter - system_.parameters.begin() == system_.time->parameter) continue;
            const Text value = number(parameter->value, &definitions_);
            std::string ranges = parameter->range ? " in " + range(*parameter->range) : "";
            if (const std::string name = complex_name(*parameter); name.empty()) {
                lines += fmt::format("param {} = {}", parameter->name, value.text);
            } else {
                ++parameter;
                lines += fmt::format("param {} = {}", name,
                                     complex(value, number(parameter->value, &definitions_)));
                if (parameter->range) ranges += " x " + range(*parameter->range);
            }
            lines += ranges + (parameter->range && parameter->range->log ? " log\n" : "\n");
        }
        return lines;
    }

    std::string unknowns() {
        std::string lines;
        const auto guess = [](const Unknown& unknown) {
            return Text{format_number(*unknown.guess), Binding::sum};
        };
        for (std::size_t position = 0; position < system_.unknowns.size(); ++position) {
            const Unknown& first = system_.unknowns[position];
            const Unknown* second = first.part == Part::real ? &system_.unknowns[++position] : nullptr;
            lines += (second ? "complex " : "var ") + first.name;
            if (first.guess)
                lines += " = " + (second ? complex(guess(first), guess(*second)) : guess(first).text);
            lines += " in " + range(first.range);
            if (second) lines += " x " + range(second->range);
            lines += first.range.log ? " log\n" : first.declared_periodic ? " periodic\n" : "\n";
        }
        return lines;
    }

    std::string objective() {
        const Objective& objective = *system_.objective;
        const auto text_of = [&](NodeId node) {
            return "(" + print(make_tape(system_.graph, {&node, 1}), &definitions_).front().text + ")";
        };
        const auto quoted = [](const std::string& text) {
            return text.find('"') == std::string::npos    ? '"' + text + '"'
                   : text.find('\'') == std::string::npos ? "'" + text + "'"
                                                          : "“" + text + "”";
        };
        std::string lines;
        for (table_ = 0; table_ < std::ssize(objective.sources); ++table_) {
            const DataSource& source = objective.sources[table_];
            for (std::size_t at = 0; at < source.names.size(); ++at)
                lines +=
                    (at == 0 ? "data " : ", ") + source.names[at] + " = " +
                    (source.numbers[at] > 0 ? std::to_string(source.numbers[at]) : quoted(source.titles[at]));
            lines += (source.path.empty() ? "" : " from " + quoted(source.path)) +
                     (source.by.empty() ? ""
                                        : " by " + (source.by_number > 0 ? std::to_string(source.by_number)
                                                                         : quoted(source.by))) +
                     (source.omitted.empty() ? "" : " omit " + source.omitted.text()) + "\n";
            if (source.filter != no_node) lines += text_of(source.filter) + " > 0\n";
        }
        std::string formula =
            objective.lines.empty() ? text_of(objective.summands.front()[Sum::value].nodes.front()) : "";
        for (const FitLine& line : objective.lines) {
            table_ = line.table;
            if (line.loss == Loss::term) {
                formula += (formula.empty() ? "" : " + ") + std::string(table_ == no_table ? "(" : "sum(") +
                           text_of(line.right) + ")";
                continue;
            }
            lines += line.loss == Loss::loglik ? "loglik " : "fit " + text_of(line.left) + " = ";
            lines += text_of(line.right);
            if (line.sigma != no_node) lines += " sigma " + text_of(line.sigma);
            if (line.weight != no_node) lines += " weight " + text_of(line.weight);
            if (line.threshold != no_node) lines += " robust " + text_of(line.threshold);
            lines += line.loss == Loss::poisson ? " poisson\n" : "\n";
        }
        for (int i = 0; i < objective.shared; ++i) {
            if (system_.unknowns[i].part != Part::imaginary)
                lines += "shared " + system_.unknowns[i].name + "\n";
        }
        if (objective.kind == Objective::Kind::minimize) lines += "minimize " + formula + "\n";
        if (objective.kind == Objective::Kind::maximize)
            lines +=
                objective.lines.empty() ? "maximize (-" + formula + ")\n" : "maximize -(" + formula + ")\n";
        for (const Constraint& constraint : objective.constraints) {
            if (constraint.is_equation)
                lines += text_of(constraint.function[Sum::value].nodes.front()) + " = 0\n";
        }
        return lines;
    }

    static bool is_inequality(const Node& node) { return node.op == Op::less || node.op == Op::less_equal; }

    /// Every expression of `statements`, in the order in which it takes them.
    std::vector<NodeId> outputs() const {
        std::vector<NodeId> nodes;
        for (const Equation& equation : system_.equations_as_written()) nodes.push_back(equation.residual);
        for (const NodeId condition : system_.conditions) {
            const Node& node = system_.graph[condition];
            nodes.push_back(is_inequality(node) ? node.args[0] : condition);
            if (is_inequality(node)) nodes.push_back(node.args[1]);
        }
        for (const Assigned& line : assignments_of(system_)) nodes.push_back(line.value);
        for (const NodeId value : event_values(system_)) nodes.push_back(value);
        for (const Shown& shown : system_.shown) {
            nodes.push_back(shown.real);
            if (shown.imaginary != no_node) nodes.push_back(shown.imaginary);
        }
        if (system_.time && system_.time->end != no_node) nodes.push_back(system_.time->end);
        if (system_.time && system_.time->period != no_node) nodes.push_back(system_.time->period);
        return nodes;
    }

    /// Reading adds a map's equations, the totals of initial values, and the rate of x that x'' implies.
    bool goes_without_saying(const Equation& equation) const {
        if (equation.is_implied) return true;
        const Node& node = system_.graph[equation.residual];
        if (!equation.rate_of || node.op != Op::unknown) return system_.is_map;
        std::string primed = system_.unknowns[*equation.rate_of].name;
        primed.insert(std::min(primed.find('['), primed.size()), "'");
        return system_.unknowns[node.immediate].name == primed;
    }

    /// A name, perhaps with whole numbers for indices, and not the text of a formula.
    static bool is_label(const std::string& name) {
        const std::size_t end = name.find_first_of(" +-*/^<>=!?:&|(),.'[");
        const bool has_plain_indices = end != std::string::npos && name[end] == '[' &&
                                       name.find_first_not_of("-0123456789,", end + 1) == name.size() - 1;
        return name.find_first_of("0123456789") != 0 && (end == std::string::npos || has_plain_indices);
    }

    std::string statements() {
        const std::vector<Text> texts = print(make_tape(system_.graph, outputs()), &definitions_);
        auto next = texts.begin();
        const auto take = [&](bool is_complex = false) {
            const Text& first = *next++;
            return is_complex ? complex(first, *next++) : first.text;
        };
        // A name such as `show` must not start a line.
        const auto guarded = [](const std::string& text) {
            return lower_case(text).starts_with("show") ? "(" + text + ")" : text;
        };
        std::string lines;
        for (const Equation& equation : system_.equations_as_written()) {
            if (equation.part == Part::imaginary) continue;
            const std::string text = take(equation.part == Part::real);
            if (goes_without_saying(equation)) continue;
            lines += equation.rate_of ? system_.unknowns[*equation.rate_of].name + "' = " + text + "\n"
                                      : guarded(text) + " = 0\n";
        }
        for (const NodeId condition : system_.conditions) {
            const Node& node = system_.graph[condition];
            lines += guarded(take());
            lines += !is_inequality(node) ? " > 0\n" : (node.op == Op::less ? " < " : " <= ") + take() + "\n";
        }
        for (const Assigned& line : assignments_of(system_)) {
            const Unknown& unknown = system_.unknowns[line.unknown];
            if (unknown.part != Part::imaginary)
                lines += line.left_side(system_, unknown.name) + take(unknown.part == Part::real) + "\n";
        }
        for (const TimeEvent& event : system_.events) {
            lines += "when " + take() + event_qualifiers(event);
            for (const char* separator = ": "; const auto& [position, value] : event.assignments) {
                const Unknown& unknown = system_.unknowns[position];
                if (unknown.part == Part::imaginary) continue;
                lines +=
                    std::exchange(separator, ", ") + unknown.name + " = " + take(unknown.part == Part::real);
            }
            lines += "\n";
        }
        for (const Shown& shown : system_.shown) {
            const std::string text = take(shown.imaginary != no_node);
            lines += "show " + (is_label(shown.name) ? shown.name + " = " + text : "(" + text + ")") + "\n";
        }
        if (!system_.time) return lines;
        lines += "time " + system_.parameters[system_.time->parameter].name;
        if (const auto& boundary = system_.boundary)
            lines += fmt::format(" in [{}, {}]", print_expression(system_, boundary->left),
                                 print_expression(system_, boundary->right));
        if (system_.time->end != no_node)
            lines += fmt::format(" in [{}, {}]", print_number({system_.start_time}), take());
        return lines + (system_.time->period == no_node ? "" : " period " + take()) + "\n";
    }

    const System& system_;
    std::vector<std::string> names_;
    std::string pi_ = "pi";
    std::string unit_ = "i";
    std::string temporary_ = "t";
    int temporaries_ = 0;
    int table_ = no_table;  // Whose columns are being printed.
    std::string definitions_;
};

}  // namespace

std::string format_number(double value) {
    return fmt::format("{}", value + 0.0);
}

std::string part_name(const Unknown& unknown) {
    if (unknown.part == Part::whole) return unknown.name;
    return fmt::format("{}({})", unknown.part == Part::real ? "re" : "im", unknown.name);
}

bool is_printable(const System& system) {
    const Objective* objective = system.objective.get();
    return objective == nullptr ||
           (!objective->simulation &&
            std::ranges::all_of(objective->sources, &std::string::empty, &DataSource::rows));
}

std::string print_system(const System& system) {
    if (!is_printable(system))
        throw std::logic_error("this fit has no text but the one that it was read from");
    if (!system.boundary) return Printer(system).whole();
    System flat = system;
    flat.equations = system.boundary->rates;
    flat.equations.insert(flat.equations.end(), system.boundary->conditions.begin(),
                          system.boundary->conditions.end());
    for (const Equation& restriction : system.boundary->restrictions)
        flat.conditions.push_back(restriction.residual);
    return Printer(flat).whole();
}

std::string print_number(const Number& number) {
    const System none;
    return Printer(none).number(number, nullptr).text;
}

std::string print_expression(const System& system, NodeId node) {
    const std::string text = Printer(system).print(make_tape(system.graph, {&node, 1}), nullptr).front().text;
    const Op op = system.graph[node].op;
    const bool is_bracketed =
        (op == Op::less || op == Op::less_equal || op == Op::equal || op == Op::select) &&
        text.ends_with(')');
    return is_bracketed ? text.substr(1, text.size() - 2) : text;
}

std::string initial_value_name(const System& system, std::string_view name) {
    return fmt::format("{}({})", name, print_number({system.start_time}));
}

std::string Assigned::left_side(const System& system, const std::string& name) const {
    return (opening.empty() ? initial_value_name(system, name) : opening + name) + " = ";
}

std::vector<Assigned> assignments_of(const System& system) {
    std::vector<Assigned> lines;
    const auto add = [&lines](const std::string& opening, const std::vector<NodeId>& values) {
        for (int unknown = 0; unknown < std::ssize(values); ++unknown) {
            if (values[unknown] != no_node) lines.push_back({opening, unknown, values[unknown]});
        }
    };
    add("next ", system.next);
    for (const NamedIteration& iteration : system.iterations)
        add("next " + iteration.name + ": ", iteration.next);
    const std::size_t first_start = lines.size();
    add("start ", system.start);
    for (Assigned& line : std::span(lines).subspan(first_start)) {
        if (system.unknowns[line.unknown].has_initial_value) line.opening.clear();
    }
    return lines;
}

std::string event_qualifiers(const TimeEvent& event) {
    return std::string(event.initially ? ", initially" : "") + (event.jointly ? ", jointly" : "") +
           (event.revocable ? ", revocable" : "");
}

std::string point_text(const System& system, std::span<const double> x) {
    constexpr std::size_t most_named = 6;
    std::size_t named = 0;
    std::string text;
    for (std::size_t i = 0; i < x.size(); ++i) {
        if (system.unknowns[i].part == Part::imaginary) {
            text += fmt::format("{:+.6g}i", x[i]);
        } else if (named++ >= most_named) {
            return text + ", ...";
        } else {
            text += fmt::format("{}{} = {:.6g}", text.empty() ? "" : ", ", system.unknowns[i].name, x[i]);
        }
    }
    return text;
}

}  // namespace rootsweep
