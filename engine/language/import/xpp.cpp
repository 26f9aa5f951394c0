#include "language/import/xpp.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/text.hpp"
#include "language/import/xpp_formulas.hpp"
#include "language/import/xpp_lines.hpp"

namespace rootsweep::xpp {
namespace {

using Kind = Symbol::Kind;
using Setting = std::pair<std::string, std::string>;

constexpr std::size_t npos = std::string_view::npos;
constexpr double usual_total = 20;

enum class Directive {
    parameter,
    initial,
    number,
    auxiliary,
    event,
    algebraic_unknown,
    boundary,
    set,
    skipped,
    refused
};

struct Keyword {
    std::string_view word;
    std::size_t fewest_letters;
    Directive directive;
    std::string_view what;  ///< Of one that is refused.
};

constexpr auto keywords = std::to_array<Keyword>({
    {"parameters", 1, Directive::parameter},
    {"params", 6, Directive::parameter},
    {"initial", 1, Directive::initial},
    {"numbers", 1, Directive::number},
    {"auxiliary", 1, Directive::auxiliary},
    {"global", 1, Directive::event},
    {"solve", 2, Directive::algebraic_unknown},
    {"bndry", 1, Directive::boundary},
    {"bdry", 2, Directive::boundary},
    {"set", 2, Directive::set},
    {"only", 2, Directive::skipped},
    {"wiener", 1, Directive::refused, "noise"},
    {"markov", 1, Directive::refused, "a Markov process"},
    {"table", 1, Directive::refused, "a table"},
    {"tabular", 4, Directive::refused, "a table"},
    {"volterra", 1, Directive::refused, "a Volterra equation"},
    {"special", 2, Directive::refused, "a convolution or another special sum"},
    {"export", 1, Directive::refused, "a call of compiled code"},
    {"options", 2, Directive::refused, "a file of options"},
});

std::string without_spaces(std::string_view text) {
    std::string bare(text);
    std::erase_if(bare, [](char byte) { return byte == ' ' || byte == '\t'; });
    return bare;
}

/// "a=1, b = 2  c": commas and spaces both separate.
std::vector<Setting> settings_in(std::string_view text) {
    std::vector<Setting> settings;
    const auto take_word = [&text] {
        const std::size_t size = std::min(text.find_first_of(" \t,="), text.size());
        return std::string(std::exchange(text, trimmed(text.substr(size))).substr(0, size));
    };
    for (std::size_t start = 0; (start = text.find_first_not_of(" \t,")) != npos;) {
        text.remove_prefix(start);
        Setting& setting = settings.emplace_back(take_word(), "0");
        if (!text.starts_with('=')) continue;
        text = trimmed(text.substr(1));
        setting.second = take_word();
    }
    return settings;
}

/// XPPAUT reads 1/3 as 1 there, which is hardly what was meant.
double number_in(const Setting& setting) {
    const std::optional<double> value = plain_number(setting.second);
    if (!value)
        refuse("'{}' needs a plain number, since XPPAUT would read only the start of '{}'",
               shortened(setting.first), shortened(setting.second));
    return *value;
}

class ModelWriter {
public:
    Translation write(const std::vector<Line>& lines) {
        for (const Line& line : lines) at_line(line.number, [&] { read(line); });
        // XPPAUT lets a formula use what is defined further down.
        std::string rates;
        std::string definitions;
        for (const Symbol& symbol : symbols().all()) {
            if (!symbol.formula.empty())
                (symbol.kind == Kind::state ? rates : definitions) +=
                    at_line(symbol.line, [&] { return line_of(symbol); });
        }
        if (rates.empty()) refuse("it has no differential equation and no map");
        rates += written(algebraic_, [this](const std::string& formula) {
            return "0 = " + formulas_.write(formula).within(Text::Binding::sum) + "\n";
        });
        const std::string events = written(events_, [this](const std::string& text) { return event(text); });
        const std::string shown =
            written(auxiliaries_, [this](const std::string& text) { return auxiliary(text); });
        written(initial_values_, [this](const std::string& text) { return set_initial_values(text); });

        std::string text = comment_line("From an XPPAUT file") + time_lines() + unknown_lines();
        const auto section = [&text](const char* heading, const std::string& body) {
            if (!body.empty()) text += "\n" + comment_line(heading) + body;
        };
        section("Parameters", parameter_lines());
        section("Definitions", definitions);
        section(is_map() ? "The map" : "Equations", rates);
        section("Initial values", initial_lines());
        section("Events", events);
        section("Auxiliary quantities", shown);
        if (formulas_.has_tight_comparison)
            note("as in XPPAUT, a comparison binds tighter than arithmetic: x<a+1 is (x<a)+1");
        return {std::move(text), std::move(notes_)};
    }

private:
    Symbols& symbols() { return formulas_.symbols; }

    void note(const std::string& text) {
        if (std::ranges::count(notes_, text) == 0) notes_.push_back(text);
    }

    std::string keyword(std::string word) {
        return unhidden(std::move(word),
                        [this](const std::string& name) { return symbols().is_taken(name); });
    }

    static std::string written(const std::vector<Line>& lines,
                               const std::function<std::string(const std::string&)>& write) {
        std::string text;
        for (const Line& line : lines) text += at_line(line.number, [&] { return write(line.text); });
        return text;
    }

    void read(const Line& line) {
        const std::string_view text = line.text;
        if (text.starts_with('@')) {
            for (auto& [name, value] : settings_in(text.substr(1)))
                options_.emplace(lower_case(name), std::move(value));
            return;
        }
        const std::size_t gap = std::min(text.find_first_of(" \t"), text.size());
        const std::string_view rest = trimmed(text.substr(gap));
        if (is_name(text.substr(0, gap)) && !rest.empty() && rest.find_first_of("=('/") != 0)
            return read_directive(lower_case(text.substr(0, gap)), {line.number, std::string(rest)});
        const std::size_t sign = text.find('=');
        if (sign == npos || trimmed(text.substr(sign + 1)).empty())
            refuse("'{}' is no statement of XPPAUT", shortened(text));
        read_equation(without_spaces(text.substr(0, sign)),
                      {line.number, std::string(text.substr(sign + 1))});
    }

    void read_directive(const std::string& word, const Line& rest) {
        const auto* const found = std::ranges::find_if(keywords, [&](const Keyword& known) {
            return known.word.starts_with(word) && word.size() >= known.fewest_letters;
        });
        if (found == keywords.end())
            refuse("'{}' is no statement of XPPAUT that is known here", shortened(word));
        const auto declare = [&](Kind kind) {
            for (const Setting& setting : settings_in(rest.text))
                symbols().add(setting.first, kind, rest.number).value = number_in(setting);
        };
        switch (found->directive) {
            case Directive::parameter:
                return declare(Kind::parameter);
            case Directive::number:
                return declare(Kind::number);
            case Directive::algebraic_unknown:
                return declare(Kind::state);
            case Directive::initial:
                return initial_values_.push_back(rest);
            case Directive::auxiliary:
                return auxiliaries_.push_back(rest);
            case Directive::event:
                return events_.push_back(rest);
            case Directive::boundary:
                return note("the boundary conditions are left out: in XPPAUT too, a run does not use them");
            case Directive::set:
                return note("the named sets are left out, so the values are those that the file starts with");
            case Directive::skipped:
                return;
            case Directive::refused:
                refuse("'{}' is {}, which is not supported", found->word, found->what);
        }
    }

    void read_equation(const std::string& left, const Line& right) {
        const std::string lower = lower_case(left);
        const auto define = [&](std::size_t first, std::size_t dropped, Kind kind) -> Symbol& {
            Symbol& symbol =
                symbols().add(left.substr(first, left.size() - first - dropped), kind, right.number);
            symbol.formula = right.text;
            return symbol;
        };
        const std::size_t open = left.find('(');
        if (left == "0") {
            algebraic_.push_back(right);
        } else if (left.starts_with('!')) {
            define(1, 0, Kind::fixed);
        } else if (left.ends_with('\'')) {
            define(0, 1, Kind::state);
        } else if (lower.starts_with('d') && lower.ends_with("/dt")) {
            define(1, 3, Kind::state);
        } else if (lower.ends_with("(t+1)")) {
            define(0, 5, Kind::state);
            has_map_line_ = true;
        } else if (left.ends_with("(0)")) {
            initial_values_.push_back(
                {right.number, left.substr(0, open) + "=" + without_spaces(right.text)});
        } else if (open != npos && left.ends_with(')')) {
            Symbol& function = define(0, left.size() - open, Kind::function);
            function.arguments = split_list(left.substr(open + 1, left.size() - open - 2));
            if (function.arguments.empty() || !std::ranges::all_of(function.arguments, is_name))
                refuse("the arguments of '{}' must be names", function.name);
        } else {
            define(0, 0, Kind::fixed);
        }
    }

    /// The last that the file gives of any of these spellings.
    std::optional<std::string> option(const std::string& names) const {
        for (const std::string& name : split_list(names)) {
            const auto [first, end] = options_.equal_range(name);
            if (first != end) return std::prev(end)->second;
        }
        return std::nullopt;
    }

    std::optional<double> number_option(const std::string& names) const {
        const std::optional<std::string> text = option(names);
        return text ? std::optional(number_in({"@ " + names, *text})) : std::nullopt;
    }

    bool is_map() const {
        const std::optional<std::string> method = option("meth, method");
        return has_map_line_ || (method && lower_case(*method).starts_with('d'));
    }

    std::string line_of(const Symbol& symbol) {
        const std::string formula = formulas_.write(symbol.formula, {symbol.arguments}).text;
        if (symbol.kind == Kind::state)
            return is_map() ? fmt::format("{} {} = {}\n", keyword("next"), symbol.name, formula)
                            : fmt::format("{}' = {}\n", symbol.name, formula);
        std::string arguments;
        for (const std::string& argument : symbol.arguments)
            arguments += (arguments.empty() ? "(" : ", ") + Formulas::argument_name(argument);
        return fmt::format("let {}{}{} = {}\n", symbol.name, arguments, arguments.empty() ? "" : ")",
                           formula);
    }

    /// "1 {x-1} {x=0;y=y+1}". XPPAUT assigns in turn, so a later formula gets the earlier ones put in.
    std::string event(const std::string& text) {
        const std::size_t gap = std::min(text.find_first_of(" \t{"), text.size());
        const std::size_t open = text.rfind('{');
        const std::optional<double> direction = plain_number(text.substr(0, gap));
        if (!direction || open == npos || open < gap || !text.ends_with('}'))
            refuse("an event is written as in 'global 1 x-1 {{x=0}}'");
        if (is_map()) refuse("'global' in a map is not supported");
        std::string gauge = without_spaces(text.substr(gap, open - gap));
        if (gauge.starts_with('{') && gauge.ends_with('}')) gauge = gauge.substr(1, gauge.size() - 2);
        if (*direction == 0 && lower_case(gauge) != "t")
            refuse("'global 0' fires only where a step lands on its condition exactly. Use 1 or -1");
        const Text condition = compared(formulas_.write(gauge),
                                        *direction > 0   ? " > "
                                        : *direction < 0 ? " < "
                                                         : " = ",
                                        {"0"});

        Formulas::Scope scope;
        std::vector<const Symbol*> targets;
        for (const std::string& part : split_list(text.substr(open + 1, text.size() - open - 2), ';')) {
            const std::size_t sign = part.find('=');
            const std::string name = lower_case(trimmed(std::string_view(part).substr(0, sign)));
            if (part.empty() || name == "out_put" || name == "no_interp") continue;
            Symbol* const target = symbols().find(name);
            if (sign == npos || target == nullptr ||
                (target->kind != Kind::state && target->kind != Kind::parameter))
                refuse("an event can set a variable or a parameter, but not '{}'", shortened(name));
            target->is_set_by_events = true;
            if (scope.assigned.insert_or_assign(target, formulas_.write(part.substr(sign + 1), scope)).second)
                targets.push_back(target);
        }
        std::string changes;
        for (const Symbol* target : targets)
            changes += fmt::format("{} {} = {}", changes.empty() ? ":" : ",", target->name,
                                   scope.assigned[target].within(Text::Binding::either));
        return changes.empty() ? "" : fmt::format("{} {}{}\n", keyword("when"), condition.text, changes);
    }

    /// Its title may be any text, such as P.E.
    std::string auxiliary(const std::string& text) {
        const std::size_t sign = text.find('=');
        if (sign == npos) refuse("an auxiliary quantity is written as in 'aux e=x^2'");
        std::string name = without_spaces(text.substr(0, sign));
        std::ranges::replace_if(
            name,
            [](char byte) {
                return !is_name(std::string{'a', byte});
            },
            '_');
        name = name.substr(0, name.find_last_not_of('_') + 1);
        const Text value = formulas_.write(text.substr(sign + 1));
        if (value.text == name) return fmt::format("{} {}\n", keyword("show"), name);
        return fmt::format("{} {} = {}\n", keyword("show"),
                           symbols().new_name(is_name(name) ? name : "aux_" + name), value.text);
    }

    std::string set_initial_values(const std::string& text) {
        for (const Setting& setting : settings_in(text)) {
            Symbol* const symbol = symbols().find(setting.first);
            if (symbol == nullptr || symbol->kind != Kind::state)
                refuse("'{}' has an initial value, but no equation", shortened(setting.first));
            symbol->value = number_in(setting);
        }
        return "";
    }

    static bool is_state(const Symbol& symbol) {
        return symbol.kind == Kind::state || symbol.is_set_by_events;
    }

    std::string time_lines() {
        const double total = number_option("total").value_or(usual_total);
        const double start = number_option("t0").value_or(0);
        if (!(total > 0) || (!is_map() && number_option("dt").value_or(1) < 0))
            refuse("a negative '@ dt' or '@ total' is not supported. Change the signs of the rates");
        if (!formulas_.uses_time || (start == 0 && !is_map()))
            return fmt::format("time t in [0, {}]\n", total);
        const std::string clock = symbols().new_name("elapsed");
        if (is_map())
            return fmt::format("time {0} in [0, {1}]\nvar t\n{2} t = t + 1\nt(0) = {3}\n", clock, total,
                               keyword("next"), start);
        note(fmt::format("times are counted from the file's t0 = {}", start));
        return fmt::format("time {0} in [0, {1}]\nlet t = {2}\n", clock, total,
                           (Text{clock} + number_text(start)).text);
    }

    /// The window of the plot is the box of a search, and `fold` makes an angle.
    std::map<const Symbol*, std::string> ranges() {
        std::map<const Symbol*, std::string> ranges;
        const auto add = [&](const Symbol* symbol, const std::string& low_option,
                             const std::string& high_option) {
            const std::optional<double> low = number_option(low_option);
            const std::optional<double> high = number_option(high_option);
            if (symbol != nullptr && low && high && *low < *high)
                ranges[symbol] = fmt::format(" in [{}, {}]", *low, *high);
        };
        const bool is_solid = option("axes").value_or("").starts_with('3');
        const auto first = std::ranges::find(symbols().all(), Kind::state, &Symbol::kind);
        for (const char axis : {'x', 'y', 'z'}) {
            const std::optional<std::string> name = option(fmt::format("{0}p, {0}plot", axis));
            const Symbol* const symbol = name ? symbols().find(*name) : axis == 'y' ? &*first : nullptr;
            if (symbol != nullptr && symbol->kind == Kind::state && (is_solid || axis != 'z'))
                add(symbol, axis + std::string(is_solid ? "min" : "lo"),
                    axis + std::string(is_solid ? "max" : "hi"));
        }
        if (!ranges.empty()) note("the window of the plot gives the ranges, so a search looks only there");
        for (const char slider : {'1', '2', '3'})
            add(symbols().find(option({'s', slider}).value_or("")), std::string("slo") + slider,
                std::string("shi") + slider);
        const std::optional<double> period = number_option("tor_per");
        for (auto [fold, end] = options_.equal_range("fold"); fold != end; ++fold) {
            // A period of 6.283 would not be shown to repeat.
            const bool is_turn =
                std::abs(period.value_or(2 * std::numbers::pi) - 2 * std::numbers::pi) < 1e-3;
            const Symbol* const angle = symbols().find(fold->second);
            if (angle != nullptr && angle->kind == Kind::state)
                ranges[angle] =
                    fmt::format(" in [0, {}] periodic", is_turn ? "2*pi" : number_text(*period).text);
        }
        return ranges;
    }

    std::string unknown_lines() {
        ranges_ = ranges();
        std::string lines;
        std::vector<std::string> plain;
        for (const Symbol& symbol : symbols().all()) {
            if (!is_state(symbol)) continue;
            plain.push_back(symbol.name);
            if (!ranges_.contains(&symbol)) continue;
            plain.pop_back();
            lines += listed("var", std::exchange(plain, {})) +
                     fmt::format("var {}{}\n", symbol.name, ranges_[&symbol]);
        }
        return lines + listed("var", plain);
    }

    std::string parameter_lines() {
        std::string lines;
        for (const Symbol& symbol : symbols().all()) {
            if (is_state(symbol) || (symbol.kind != Kind::parameter && symbol.kind != Kind::number)) continue;
            const bool is_number = symbol.kind == Kind::number;
            lines += fmt::format("{} {} = {}{}\n", is_number ? "let" : "param", symbol.name, symbol.value,
                                 is_number ? "" : ranges_[&symbol]);
        }
        return lines;
    }

    std::string initial_lines() {
        std::string lines;
        for (const Symbol& symbol : symbols().all()) {
            if (is_state(symbol)) lines += fmt::format("{}(0) = {}\n", symbol.name, symbol.value);
        }
        return lines;
    }

    Formulas formulas_;
    std::multimap<std::string, std::string> options_;
    std::vector<Line> initial_values_;
    std::vector<Line> algebraic_;
    std::vector<Line> events_;
    std::vector<Line> auxiliaries_;
    bool has_map_line_ = false;
    std::map<const Symbol*, std::string> ranges_;
    std::vector<std::string> notes_;
};

}  // namespace

Translation translate(std::string_view bytes) {
    return ModelWriter().write(lines_of(bytes));
}

}  // namespace rootsweep::xpp
