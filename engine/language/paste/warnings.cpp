#include <algorithm>

#include "language/paste/advice.hpp"

namespace rootsweep::language {
namespace {

/// "dx", unless the text gives that name a meaning.
bool is_differential(const Token& token, const Declarations& declarations) {
    return token.is_name() && token.text.starts_with('d') && !declarations.find(token.text) &&
           !declarations.defined.contains(token.text);
}

/// The "dt" or "dx" below the line, but not a diameter such as d1 or d_p.
bool is_step(const Token& token, const Declarations& declarations) {
    return is_differential(token, declarations) && token.text.size() > 1 && token.text[1] >= 'a' &&
           (token.text.size() == 2 || token.text.substr(2) == "2");
}

/// d²x/dt², with any brackets and either way of writing the powers.
void refuse_second_derivative(Tokens rest, const Declarations& declarations) {
    std::size_t at = 1;
    const auto next = [&]() -> const Token& {
        while (token_at(rest, at).opens() || token_at(rest, at).closes()) ++at;
        return token_at(rest, at);
    };
    const auto take_power = [&] {
        const bool has_sign = next().is("^");
        at += has_sign;
        const bool is_power = next().kind == (has_sign ? Token::Kind::number : Token::Kind::superscript);
        at += is_power;
        return is_power;
    };
    if (!take_power()) return;
    const bool has_name = next().is_name();
    const std::string_view name = has_name ? rest[at++].text : "x";
    if (token_at(rest, at).is("[")) at += 3;
    if (!next().is("/")) return;
    ++at;
    // d²/dp² is as likely a ratio of areas.
    if (!is_step(next(), declarations) || (!has_name && next().text != "dt")) return;
    ++at;
    if (!take_power()) return;
    fail(rest[0].span.to(rest[at - 1].span),
         "this is a higher derivative, as {0}'' is, and only first-order rates are read. Write {0}' = v on "
         "one line, and v' = ... on another. For a product, declare 'd'",
         name);
}

}  // namespace

void warn_of_other_meanings(Tokens statement, const Declarations& declarations, Source& source) {
    const auto at = [&](std::size_t position) -> const Token& { return token_at(statement, position); };
    const std::size_t arrow = at(1).is("[") && at(3).is("]") ? 4 : 1;

    if (at(0).is_name() && at(arrow).is("<") && at(arrow + 1).is("-") && at(arrow).touches(at(arrow + 1))) {
        const std::string name = source.quote(span_of(statement.first(arrow)));
        const std::string value = source.quote(span_of(statement.subspan(arrow + 2)), 200);
        source.note("arrow", at(arrow).span,
                    fmt::format("'<-' is read as 'less than minus', which makes this a condition. For an "
                                "assignment, as in R, write: {} = {}",
                                name, value));
    }
    const std::size_t label = at(0).is("(") && at(1).is_number() && at(2).is(")")
                                  ? 3
                                  : at(0).is_number() && at(0).text.ends_with('.');
    if (label > 0 && at(label).starts_operand() && !at(label - 1).touches(at(label))) {
        source.note("numbered", at(0).span,
                    fmt::format("'{}' is read as a factor. If it numbers the equation, remove it",
                                source.quote(span_of(statement.first(label)))));
    }
    for (std::size_t here = 0; here < statement.size(); ++here) {
        if (!is_differential(statement[here], declarations)) continue;
        if (at(here).text == "d") refuse_second_derivative(statement.subspan(here), declarations);
        const bool is_rate =
            at(here + 2).text == "dt" && at(here + 3).is("=") && (here == 0 || at(here - 1).is(":"));
        if (at(here + 1).is("/") && is_step(at(here + 2), declarations) && !is_rate) {
            const Span span = at(here).span.to(at(here + 2).span);
            source.note("quotient", span,
                        fmt::format("'{}' is read as one unknown divided by another. For a derivative write "
                                    "x' = ..., or diff(f, x)",
                                    source.quote(span)));
        }
    }
}

}  // namespace rootsweep::language
