// Recognises the functions, loops and sentences of other languages in a text that has been refused.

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
    Span span;
    std::string_view name;  ///< Empty for one that is passed straight to a solver.
    Tokens arguments;
    Tokens result;
    bool has_steps = false;     ///< Other statements come before the result.
    bool has_formulas = false;  ///< Some of them define a name.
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
    bool is_arrow_assignment() const {
        return at(0).is_name() && at(1).is("<") && at(2).is("-") && at(1).touches(at(2));
    }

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
        const bool is_assigned =
            (position == 2 && (at(1).is("=") || at(1).is(":="))) || (position == 3 && is_arrow_assignment());
        return is_assigned ? at(0).text : "";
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
            if (token.text == "function" && token_at(tail, 0).is("{"))
                read_body(function, inside(take_brackets(tail)), "");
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
        refuse({at(1).is(":=") ? "Maple" : "Julia", span, assigned_name(first),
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
    void read_body(Function& function, Tokens body, std::string_view output) {
        int statements = 0;
        while (!body.empty()) {
            Tokens step = trimmed(take_rough_statement(body));
            if (step.empty()) continue;
            if (step[0].is_one_of("end def function")) break;
            const bool is_last =
                step[0].text == "return" || step.back().text == "proc" || step.back().text == "end";
            if (step[0].text == "return") step = step.subspan(1);
            while (!step.empty() && step.back().is_one_of("end proc")) step = step.first(step.size() - 1);
            const std::size_t sign =
                find_outside(step, [](const Token& token) { return token.is("=") || token.is("<"); });
            const std::size_t value = sign + 1 + token_at(step, sign).is("<");
            if (sign > 1 && value < step.size() && token_at(step, 1).opens()) {
                residuals_.push_back(step.subspan(value));
                continue;
            }
            const bool assigns = sign == 1 && step.size() > 2;
            function.result = assigns && step[0].text == output ? step.subspan(2) : step;
            function.has_steps = statements++ > 0;
            const bool sets_up =
                std::ranges::any_of(step, [](const Token& token) { return token.is_one_of(array_makers); });
            function.has_formulas = function.has_formulas || (assigns && step[0].text != output && !sets_up);
            if (is_last) break;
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

    [[noreturn]] void refuse(const Function& function) const {
        const std::vector<Tokens> entries = residuals_.empty() ? entries_of(function.result) : residuals_;
        const std::string start = fmt::format("this looks like a function in {}.", function.language);
        const std::string arguments = text_of(function.arguments);
        if (entries.empty())
            fail(function.span, "{} Write it on one line, as in: let f({}) = ...", start, arguments);
        const bool has_indices = std::ranges::any_of(entries, [&](Tokens entry) {
            return std::ranges::adjacent_find(entry, [&](const Token& name, const Token& next) {
                       return name.text == token_at(function.arguments, 0).text && next.opens();
                   }) != entry.end();
        });
        if (entries.size() == 1 && !function.name.empty() && !function.has_steps && !has_indices) {
            const bool is_solved =
                std::ranges::any_of(text_.tokens, [](const Token& token) { return token.is(solver_mark); });
            const std::string call = fmt::format("{}({})", function.name, arguments);
            fail(function.span, "{} {}: let {} = {}", start,
                 is_solved ? "Write in its place"
                           : fmt::format("For its zeros add the line '{} = 0', and write in its place", call),
                 call, text_of(entries[0]));
        }
        std::string lines;
        for (const Tokens entry : entries)
            lines += fmt::format("{}{} = 0", lines.empty() ? "" : "; ",
                                 one_line(entry, source_, function.arguments));
        fail(function.span, "{} {}, and write in its place: {}", start,
             function.has_formulas ? "Keep its lines that give one name a formula, with 'let' before each"
                                   : "Set its result to zero",
             shortened(lines, longest_advice));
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
             "this looks like a loop in {}. Write before each line that it repeats: for {} in {}:", language,
             at(index).text, range);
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
        if (is_loop || (kind_of(line_) != Statement::Kind::relation && at(0).text != "Let")) return;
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
    std::vector<Tokens> residuals_;  ///< What a function's body gives to F(1), F(2) and so on.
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
