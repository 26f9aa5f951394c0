// What a page puts at the start of a line is often valid as the start of a formula: the "2." of a numbered
// list, the "-" of a bullet, and the sign before which a long equation was broken.

#include <algorithm>
#include <utility>

#include "language/paste/advice.hpp"

namespace rootsweep::language {
namespace {

using Kind = Statement::Kind;

/// "2.", "(2)", "[2]", "(2a)" or "(ii)", with an expression after it.
struct Label {
    Tokens tokens;
    std::string_view number;
    /// Few would write a formula so. "(2)x" and "2. - x" are labels only in the company of others.
    bool is_likely = false;
};

std::optional<Label> label_of(Tokens line) {
    const auto at = [&](std::size_t position) -> const Token& { return token_at(line, position); };
    const bool has_stop = at(0).is_number() && at(0).text.ends_with('.');
    const std::size_t close = 2 + (at(1).is_number() && at(2).is_name());
    if (!has_stop && !(at(0).opens() && (at(1).is_number() || at(1).is_name()) && at(close).closes()))
        return std::nullopt;
    const std::size_t size = has_stop ? 1 : close + 1;
    const bool has_gap = !at(size - 1).touches(at(size));
    const bool has_sign = has_gap && (at(size).is("-") || at(size).is("+"));
    if (!has_sign && !at(size).starts_operand()) return std::nullopt;
    return Label{line.first(size),
                 has_stop     ? at(0).text.substr(0, at(0).text.size() - 1)
                 : close == 2 ? at(1).text
                              : "",
                 has_sign ? at(size).touches(at(size + 1)) : has_stop || has_gap};
}

bool has_relation(Tokens line) {
    return find_outside(line, is_relation_sign) < line.size();
}

bool starts_with_spaced_minus(Tokens line) {
    return line[0].is("-") && !line[0].touches(token_at(line, 1));
}

/// `line` starts with a sign, and only a line break parts it from `above`.
void check_break(Tokens above, Tokens line, PastedText& text) {
    const Kind kind = kind_of(above);
    const bool ends_in_formula =
        kind >= Kind::let && kind != Kind::time && kind != Kind::data && kind != Kind::shared;
    const bool is_whole = kind != Kind::relation || has_relation(above);
    if (!ends_in_formula || above[0].is(solver_mark) || (is_whole && has_relation(line))) return;
    const Fault fault(
        line[0].span,
        fmt::format("this line could go on from the one above, or be a new equation. End the line "
                    "above with this '{}' to go on, or with ';'",
                    line[0].text));
    // A list of residuals may well hold "-x + y", also below a constant. Then their number decides.
    const bool is_constant = std::ranges::none_of(above.subspan(1), &Token::is_name);
    const bool has_one_equals = kind == Kind::relation && !(is_whole && is_constant) &&
                                has_symbol(above, "=") != has_symbol(line, "=");
    if (line[0].is("+") || starts_with_spaced_minus(line) || has_one_equals) throw Fault(fault);
    if (!text.doubtful_break) text.doubtful_break = fault;
}

}  // namespace

void drop_line_numbers(PastedText& text, const Source& source) {
    std::vector<Label> labels;
    bool has_such_factors = false;  // As in Mathematica's 2. x + 3. y
    for (Tokens rest = text.tokens; !rest.empty();) {
        for (Tokens line = trimmed(take_rough_statement(rest)); !line.empty();) {
            const Tokens part = take_until(line, find_symbol(line, ","));
            if (const auto label = label_of(part)) labels.push_back(*label);
            for (std::size_t at = 1; at < part.size() && !has_such_factors; ++at) {
                has_such_factors = part[at].is_number() && part[at].text.ends_with('.') &&
                                   token_at(part, at + 1).starts_operand();
            }
        }
    }
    bool counts = true;
    for (std::size_t at = 0; at < labels.size(); ++at)
        counts = counts && labels[at].number == std::to_string(at + 1);
    const auto likely = std::ranges::find_if(labels, &Label::is_likely);
    const bool is_list = counts && labels.size() > 1;
    if (!is_list && (likely == labels.end() || has_such_factors)) return;

    const bool is_harmless = counts && !is_list && (&labels[0].tokens.back() + 1)->starts_operand();
    if (!is_harmless && (!is_list || likely == labels.end() || has_such_factors)) {
        const Span span = span_of((likely == labels.end() ? labels.back() : *likely).tokens);
        return text.refuse(span, fmt::format("'{}' could number the equation, or be a part of it. Remove the "
                                             "numbers of the equations, or write it as in 2*x or 2.0 - x",
                                             source.quote(span)));
    }
    std::vector<Token> kept;
    const Token* next = text.tokens.data();
    for (const Label& label : labels) {
        kept.insert(kept.end(), next, label.tokens.data());
        next = label.tokens.data() + label.tokens.size();
    }
    kept.insert(kept.end(), next, &std::as_const(text.tokens).back() + 1);
    text.tokens = std::move(kept);
}

void check_leading_signs(PastedText& text) {
    std::vector<Tokens> equations;
    Tokens above;
    for (Tokens rest = text.tokens; !rest.empty();) {
        const Tokens line = trimmed(take_rough_statement(rest));
        if (!line.empty()) {
            if (!above.empty() && (line[0].is("+") || line[0].is("-"))) check_break(above, line, text);
            if (kind_of(line) == Kind::relation) equations.push_back(line);
            above = line;
        }
        if ((rest.data() - 1)->is(";")) above = {};
    }
    if (equations.size() > 1 && std::ranges::all_of(equations, starts_with_spaced_minus)) {
        fail(equations[0][0].span,
             "the '-' before each line could be a bullet or a sign. Remove the bullets, or write a sign with "
             "no "
             "space after it");
    }
}

}  // namespace rootsweep::language
