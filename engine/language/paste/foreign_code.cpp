// Recognises the functions, loops and sentences of other languages in a text that has been refused.

#include <fmt/ranges.h>

#include <algorithm>

#include "language/paste/advice.hpp"

namespace rootsweep::language {
namespace {

using Kind = Token::Kind;

constexpr std::string_view prose_words =
    "solve find where with given such that the for of is are be to subject between when how what have want "
    "need "
    "following equation equations system root roots solution solutions value values all this these please "
    "can do we "
    "my from has let so";

constexpr std::size_t longest_advice = 1000;
/// Nobody typed a longer statement, and looking through it would take long.
constexpr std::size_t most_tokens = 3000;

bool is_layout(const Token& token) {
    return token.kind == Kind::comment || token.kind == Kind::line_end;
}

/// A function as another language defines it.
struct Function {
    std::string_view language;
    Span span;              ///< All that the advice replaces.
    std::string_view name;  ///< Empty for one that is passed straight to a solver.
    Tokens arguments;
    Tokens result;
    std::vector<Tokens> steps;      ///< The assignments before the result.
    std::vector<Tokens> residuals;  ///< What it gives to F(1), F(2) and so on.
    bool unpacks = false;           ///< It has a line such as "x, y = p".
    bool is_plain = true;           ///< It has no branch, loop or other statement.
};

class ForeignCode {
public:
    ForeignCode(const PastedText& text, const Source& source) : text_(text), source_(source) {}

    void run() {
        for (rest_ = text_.tokens; !rest_.empty();) {
            line_ = trimmed(take_rough_statement(rest_));
            if (line_.size() > most_tokens) continue;
            for (std::size_t at = 0; at < line_.size(); ++at) check_function(at);
            check_prose();
            for (std::size_t at = 0; at < line_.size(); ++at) check_control(at);
        }
    }

private:
    const Token& at(std::size_t position) const { return token_at(line_, position); }
    bool is_own(const Token& name) const { return text_.declared.contains(name.text); }

    std::string text_of(Tokens tokens) const { return one_line(tokens, source_); }

    /// What follows `from`, up to the comma or bracket that ends an argument.
    Tokens expression_from(std::size_t from) const {
        const Tokens tail = line_.subspan(std::min(from, line_.size()));
        int depth = 0;
        const auto end = std::ranges::find_if(tail, [&](const Token& token) {
            depth += token.opens() - token.closes();
            return depth < 0 || (depth == 0 && token.is(","));
        });
        return {tail.begin(), end};
    }

    /// The name in "f = ", "f := " or "f <- ", if that is all that stands before `position`.
    std::string_view assigned_name(std::size_t position) const {
        const bool is_assigned = assignment_sign(line_) == 1 && position == 2U + at(1).is("<");
        return is_assigned && at(0).is_name() ? at(0).text : "";
    }

    void check_function(std::size_t here) {
        const Token& token = at(here);
        const bool is_arrow = token.is("-") && at(here + 1).is(">");
        const bool opens_arguments =
            at(here + 1).is("(") &&
            (token.is_invalid("@") || (token.is_one_of("function proc") && !is_own(token)));
        if (opens_arguments) {
            Tokens tail = line_.subspan(here + 1);
            const Tokens group = take_brackets(tail);
            Function function{token.text == "@"      ? "MATLAB"
                              : token.text == "proc" ? "Maple"
                                                     : "R",
                              token.span, assigned_name(here), inside(group),
                              expression_from(here + 1 + group.size())};
            if (token.text == "proc") read_body(function, tail.empty() ? rest_ : tail, "");
            if (token.text == "function" && token_at(tail, 0).is("{")) {
                const Tokens body = take_brackets(tail);
                read_body(function, inside(body), "");
                function.span.end = body.back().span.end;
            }
            refuse(function);
        }
        if (token.text == "lambda" && at(here + 1).is_name()) {
            std::size_t colon = here + 2;
            while (at(colon).is(",") && at(colon + 1).is_name()) colon += 2;
            if (at(colon).is(":"))
                refuse({"Python", token.span, assigned_name(here), line_.subspan(here + 1, colon - here - 1),
                        expression_from(colon + 1)});
        }
        if (is_arrow && here > 0) check_arrow(here);
        if (here == 0 && token.is_one_of("def function") && !is_own(token) &&
            (at(1).is_name() || at(1).is("[")))
            check_block();
    }

    void check_arrow(std::size_t here) {
        const Span span = at(here).span.to(at(here + 1).span);
        std::size_t first = here - 1;
        while (at(here - 1).is(")") && first > 0 && !at(first).is("(")) --first;
        const Tokens left = line_.subspan(first, here - first);
        if (at(first - 1).is("{") || at(first - 1).is(",") || at(first - 1).is_invalid("."))
            fail(span,
                 "this looks like a rule in Mathematica. To give the value, write on a line of its own: {} = "
                 "{}",
                 text_of(left), text_of(expression_from(here + 2)));
        if (std::ranges::none_of(
                line_, [](const Token& token) { return token.opens() || token.is("=") || token.is(":="); }))
            fail(span, "this looks like a reaction, which needs its rate after 'at', as in 'A -> B at k*A'");
        refuse({at(1).is(":=") ? "Maple" : "Julia", span_of(left).to(span), assigned_name(first),
                left.size() > 1 ? inside(left) : left, expression_from(here + 2)});
    }

    /// "def f(x):", "function f(x)" and "function y = f(x)".
    void check_block() {
        const bool is_matlab = at(0).text != "def" && has_symbol(line_, "=");
        const std::size_t name = is_matlab ? find_symbol(line_, "=") + 1 : 1;
        const std::size_t open = name + 1 + at(name + 1).is_invalid("!");
        if (!at(open).is("(")) return;
        Tokens tail = line_.subspan(open);
        Function function{at(0).text == "def" ? "Python"
                          : is_matlab         ? "MATLAB"
                                              : "Julia",
                          at(0).span, at(name).text, inside(take_brackets(tail))};
        if (token_at(tail, 0).is(":")) tail = tail.subspan(1);
        // The body starts in this statement or the next, and both lie in one array.
        const Token* const end = rest_.data() + rest_.size();
        read_body(function, {tail.data(), end},
                  is_matlab         ? at(1).text
                  : open > name + 1 ? token_at(function.arguments, 0).text
                                    : "");
        refuse(function);
    }

    /// The result is what is returned, else what is given to `output`, else the last statement.
    static void read_body(Function& function, Tokens body, std::string_view output) {
        function.result = {};
        for (bool is_last = false; !is_last && !body.empty();) {
            Tokens step = trimmed(take_rough_statement(body));
            if (step.empty() || step[0].is_invalid("\"")) continue;
            if (step[0].is_one_of("def function")) break;
            function.span.end = step.back().span.end;
            is_last = step.back().is_one_of("end proc");
            while (!step.empty() && step.back().is_one_of("end proc")) step = step.first(step.size() - 1);
            if (token_at(step, 0).text == "return") {
                step = step.subspan(1);
                is_last = is_last || function.language == "Python";
            }
            if (!step.empty()) read_step(function, step);
        }
        if (function.result.size() == 1) output = function.result[0].text;
        if (function.steps.empty() || function.result.size() > 1) return;
        if (const Tokens last = function.steps.back(); output.empty() || last[0].text == output) {
            function.result = assigned_value(last);
            function.steps.pop_back();
        }
    }

    static void read_step(Function& function, Tokens step) {
        const Tokens value = assigned_value(step);
        const std::size_t sign = assignment_sign(step);
        const auto is_among = [&](std::string_view words) {
            return std::ranges::any_of(step, [&](const Token& token) { return token.is_one_of(words); });
        };
        if (!function.result.empty() || is_among("if for while") || token_at(step, sign - 1).wants_more())
            function.is_plain = false;
        if (value.empty()) {
            function.result = step;
        } else if (step[0].is_name() && step[1].opens()) {
            function.residuals.push_back(value);
        } else if (sign > 1 && value.size() == 1) {
            function.unpacks = true;
        } else if (!is_among(array_makers)) {
            function.steps.push_back(step);
        }
    }

    /// The entries of a returned list, whatever holds them.
    static std::vector<Tokens> entries_of(Tokens result) {
        while (true) {
            if (result.size() > 1 && result[0].is_one_of("c array") && is_bracketed(result.subspan(1)))
                result = result.subspan(1);
            if (!is_bracketed(result)) break;
            result = trimmed(inside(result));
        }
        std::vector<Tokens> entries;
        while (!result.empty()) {
            const std::size_t end =
                find_outside(result, [](const Token& token) { return token.is(",") || token.is(";"); });
            if (const Tokens entry = trimmed(take_until(result, end)); !entry.empty())
                entries.push_back(entry);
        }
        return entries;
    }

    /// The statements that do the function's work. Empty if they cannot be told from its text.
    std::string replacement(const Function& function) const {
        const std::vector<Tokens> entries =
            function.residuals.empty() ? entries_of(function.result) : function.residuals;
        bool takes_list = function.unpacks;
        bool is_mentioned = false;
        bool is_called = false;
        for (std::size_t here = 0; here < text_.tokens.size(); ++here) {
            const Token& token = text_.tokens[here];
            const bool opens = token_at(text_.tokens, here + 1).opens();
            if (token.span.begin >= function.span.begin && token.span.begin < function.span.end) {
                takes_list = takes_list ||
                             (opens && std::ranges::count(function.arguments, token.text, &Token::text) > 0 &&
                              token.is_name());
            } else if (token.text == function.name) {
                is_mentioned = true;
                is_called = is_called || opens;
            }
        }
        const bool stays_function = entries.size() == 1 && !function.name.empty() && !takes_list;
        // Its steps become names of the whole text, which serve only while its arguments are the unknowns.
        const bool is_own_system =
            function.name.empty()
                ? function.steps.empty() && (at(0).is(solver_mark) || at(0).span.begin == function.span.begin)
                : !is_called;
        if (!function.is_plain || !(is_own_system || (stays_function && function.steps.empty()))) return "";

        std::vector<std::string> lines;
        const auto written = [&](Tokens tokens) { return one_line(tokens, source_, function.arguments); };
        for (const Tokens step : function.steps) {
            const Tokens value = assigned_value(step);
            const bool is_one_value = assignment_sign(step) == 1 && entries_of(value).size() == 1;
            lines.push_back(fmt::format("{}{} = {}", is_one_value ? "let " : "",
                                        written(step.first(assignment_sign(step))), written(value)));
        }
        if (stays_function) {
            const std::string call = fmt::format("{}({})", function.name, text_of(function.arguments));
            lines.push_back(fmt::format("let {} = {}", call, text_of(entries[0])));
            if (!is_mentioned) lines.push_back(call + " = 0");
        } else {
            for (const Tokens entry : entries) lines.push_back(written(entry) + " = 0");
        }
        return entries.empty() ? "" : fmt::to_string(fmt::join(lines, "; "));
    }

    [[noreturn]] void refuse(Function function) const {
        if (!function.name.empty()) function.span.begin = at(0).span.begin;
        function.span.end = std::max(function.span.end, span_of(function.result).end);
        const int last_line = source_.line_of({function.span.end - 1});
        const std::string start = fmt::format(
            "this looks like a function in {}{}.", function.language,
            last_line > source_.line_of(function.span) ? fmt::format(", down to line {}", last_line) : "");
        const std::string lines = replacement(function);
        if (lines.empty()) {
            fail(function.span,
                 "{} Write it as one formula, as in 'let {}({}) = ...', with 'c ? a : b' for a choice and "
                 "'sum(k in 1..n, ...)' for a loop",
                 start, function.name.empty() ? "f" : function.name, text_of(function.arguments));
        }
        // A `let` takes our order of arguments, so the advice would change the meaning.
        for (const Token& token : function.result) {
            if (token.text == "gammainc" && function.language == "MATLAB")
                fail(token.span,
                     "{} Write it with 'let'. 'gammainc' takes the shape first here, but last in MATLAB",
                     start);
        }
        fail(function.span, "{} Write in its place: {}", start, shortened(lines, longest_advice));
    }

    void check_control(std::size_t here) const {
        const Token& token = at(here);
        if (!token.is_name() || is_own(token) || !(at(here + 1).starts_operand())) return;
        if (token.is_one_of("if elif elseif else") && token.text >= "a" &&
            (at(here + 1).is_name() || at(here + 1).is_number() || here == 0))
            fail(token.span, "'{}' belongs to a program. Write a choice of values as in: y = x < 0 ? a : b",
                 token.text);
        if (token.text == "while" && here == 0)
            fail(token.span, "'while' belongs to a program. Write only the equation that the loop solves");
        if (token.text != "for") return;
        const std::size_t index = here + 1 + at(here + 1).is("(");
        if (!at(index).is_name() || !(at(index + 1).is("=") || at(index + 1).is_one_of("in from"))) return;
        const auto [language, range] = range_of(index + 2);
        if (range.empty()) return;
        if (here > 0)
            fail(token.span,
                 "this looks like a loop in {0}. Write a sum as 'sum({1} in {2}, term)', and equations as "
                 "'for {1} in {2}: equation'",
                 language, at(index).text, range);
        fail(token.span,
             "this looks like a loop in {0}. Write a total as 'sum({1} in {2}, term)'. Otherwise remove this "
             "line "
             "and the loop's end, and write before each line that it repeats: for {1} in {2}:",
             language, at(index).text, range);
    }

    /// The language of a loop's range, and that range in ours. Empty if it is ours already, or has a step.
    std::pair<std::string_view, std::string> range_of(std::size_t first) const {
        Tokens range = expression_from(first);
        if (at(first).text == "range" && at(first + 1).is("(")) {
            range = range.subspan(1);
            const std::vector<Tokens> ends = entries_of(take_brackets(range));
            if (ends.empty() || ends.size() > 2) return {};
            const std::string end = text_of(ends.back());
            const bool is_count = end.size() < 9 && end.find_first_not_of("0123456789") == std::string::npos;
            return {"Python", (ends.size() == 1 ? "0" : text_of(ends[0])) + ".." +
                                  (is_count ? std::to_string(std::stoi(end) - 1) : end + " - 1")};
        }
        if (has_symbol(range, "..") || !has_symbol(range, ":")) return {};
        const Tokens low = take_until(range, find_symbol(range, ":"));
        if (range.empty() || has_symbol(range, ":")) return {};
        return {at(first - 1).is("=")   ? "MATLAB"
                : at(first - 3).is("(") ? "R"
                                        : "Julia",
                text_of(low) + ".." + text_of(range)};
    }

    bool is_prose_word(const Token& token) const { return token.is_one_of(prose_words) && !is_own(token); }

    /// A word that stands beside a name or a number, as no factor may.
    bool is_loose_word(std::size_t here) const {
        const auto is_plain = [](const Token& token) { return token.is_name() || token.is_number(); };
        const Token& word = at(here);
        return word.is_name() && !word.escaped && !is_own(word) &&
               (is_prose_word(word) || (word.text.size() > 2 && !find_builtin(word.text))) &&
               (is_plain(at(here + 1)) || at(here + 1).is(":") ||
                (at(here - 1).is_name() ||
                 (is_prose_word(word) && (at(here - 1).is_number() || at(here - 1).closes()))));
    }

    void check_prose() const {
        const bool is_loop = starts_loop(line_) && (at(2).is_word("in") || at(2).is("="));
        if (is_loop || has_symbol(line_, "->") ||
            (kind_of(line_) != Statement::Kind::relation && at(0).text != "Let"))
            return;
        std::size_t first = 0;
        const auto is_sure = [&] {
            if (first == 0 && at(0).text == "Let" && !at(2).is_word("be")) return false;
            return is_prose_word(at(first)) && is_loose_word(first) &&
                   (at(first - 1).is_name() || at(first + 1).is_name() || at(first + 1).is_number() ||
                    first == 0);
        };
        while (first < line_.size() && !is_sure()) ++first;
        if (first == line_.size() || (at(first).text == "for" && at(first + 3).text == "range")) return;
        std::string lines;
        for (std::size_t begin = 0, end = 0; begin < line_.size(); begin = ++end) {
            while (end < line_.size() && !is_loose_word(end) && !at(end).is(":") && !at(end).is("?") &&
                   !at(end).is_invalid("."))
                ++end;
            Tokens part = trimmed(line_.subspan(begin, end - begin));
            while (!part.empty() && (part.back().is(",") || part.back().is("&&")))
                part = part.first(part.size() - 1);
            const bool has_range = part.size() > 2 && part[1].is_word("in") && part[2].is("[");
            if (!has_range && std::ranges::none_of(part, [](const Token& token) {
                    return token.kind == Kind::symbol &&
                           token.text.find_first_of("=<>") != std::string_view::npos;
                }))
                continue;
            if (has_range) part = part.first(2 + find_symbol(part.subspan(2), "]"));
            lines += fmt::format("{}{}{}{}", lines.empty() ? "" : "; ", has_range ? "var " : "",
                                 source_.quote(span_of(part), 400), has_range ? "]" : "");
        }
        if (lines.empty())
            fail(at(first).span,
                 "this looks like a sentence. Start it with '#', and give a range that it names as in 'var x "
                 "in [0, 1]'");
        fail(at(first).span,
             "this looks like a sentence. Leave out its words, give a range that they name as in 'var x in "
             "[0, 1]', and write: {}",
             shortened(lines, longest_advice));
    }

    const PastedText& text_;
    const Source& source_;
    Tokens line_;
    Tokens rest_;
};

}  // namespace

Tokens trimmed(Tokens tokens) {
    while (!tokens.empty() && is_layout(tokens.front())) tokens = tokens.subspan(1);
    while (!tokens.empty() && is_layout(tokens.back())) tokens = tokens.first(tokens.size() - 1);
    return tokens;
}

std::string one_line(Tokens tokens, const Source& source, Tokens arrays) {
    std::string line;
    for (std::size_t here = 0; here < tokens.size() && line.size() <= longest_advice; ++here) {
        const Token& token = tokens[here];
        if (is_layout(token) || token.is("\\")) continue;
        if (!line.empty() && !tokens[here - 1].touches(token)) line += ' ';
        line += source.quote(token.span, longest_advice);
        const bool is_array = token.is_name() && std::ranges::count(arrays, token.text, &Token::text) > 0;
        if (!is_array || !token_at(tokens, here + 1).is("(") || !token_at(tokens, here + 3).is(")")) continue;
        line += fmt::format("[{}]", source.quote(tokens[here + 2].span));
        here += 3;
    }
    return shortened(line, longest_advice);
}

void refuse_foreign_code(const PastedText& text, const Source& source) {
    ForeignCode(text, source).run();
}

}  // namespace rootsweep::language
