#include "language/syntax/time_lines.hpp"

#include <algorithm>

#include "language/syntax/brackets.hpp"

namespace rootsweep::language {
namespace {

constexpr std::string_view reaction_form = "Write a reaction as in '2 A + B -> C at k*A^2*B'";
constexpr std::string_view event_form = "Write an event as in 'when V > 30: V = c, u = u + d'";

/// Only in lower case, since AT is a common name of a species.
bool is_at(const Token& token) {
    return token.is_name() && token.text == "at";
}

/// How many tokens an arrow at the start takes. 0 if there is none.
std::size_t arrow_size(Tokens tokens) {
    if (tokens[0].is_invalid("→") || tokens[0].is_invalid("↔") || tokens[0].is_invalid("⇌")) return 1;
    const std::size_t dash = tokens[0].is("<") && tokens[0].touches(token_at(tokens, 1)) ? 1 : 0;
    const Token& head = token_at(tokens, dash + 1);
    return token_at(tokens, dash).is("-") && head.is(">") && tokens[dash].touches(head) ? dash + 2 : 0;
}

/// Where the products end. A species may be named `at` too.
std::size_t find_rate_word(Tokens tokens) {
    return find_outside(tokens, [&](const Token& token) {
        const auto position = static_cast<std::size_t>(&token - tokens.data());
        const Token& before = token_at(tokens, position - 1);
        const Token& after = token_at(tokens, position + 1);
        if (position > 0 && !before.is_number()) return is_at(token) && !before.wants_more();
        return is_at(token) && !is_at(after) && !after.is("+");
    });
}

/// `2 A + n*u[k]`. A side with nothing on it may be written as 0.
void read_species(Tokens side, Statement& statement) {
    if (is_written_zero(side)) return;
    if (!side.empty() && side.back().is("+"))
        fail(side.back().span, "a species is missing after '+'. Add one");
    while (!side.empty()) {
        const Span rest = span_of(side);
        const Tokens term = take_until(side, find_symbol(side, "+"));
        std::size_t name = term.size();
        find_outside(term, [&](const Token& token) {
            const bool is_index = token.is("[") || token.is("]");
            if (!is_index)
                name = token.is_name() ? static_cast<std::size_t>(&token - term.data()) : term.size();
            return false;
        });
        Tokens coefficient = term.first(name);
        const bool has_star = !coefficient.empty() && coefficient.back().is("*");
        coefficient = coefficient.first(coefficient.size() - has_star);
        // In `A B` and `A - B` a plus is more likely meant than a coefficient.
        const bool is_plain = coefficient.empty()
                                  ? !has_star
                                  : has_star || coefficient.back().is_number() || coefficient.back().is(")");
        if (name == term.size() || !is_plain || has_symbol(coefficient, "-")) {
            fail(term.empty() ? rest : span_of(term),
                 "a species is needed here, perhaps with a coefficient as in 2 A or n*A. {}", reaction_form);
        }
        Clause& clause = statement.clauses.emplace_back(Clause{.span = span_of(term)});
        clause.values.push_back({term.subspan(name)});
        if (!coefficient.empty()) clause.values.push_back({coefficient});
    }
}

}  // namespace

void join_reaction_arrows(std::vector<Token>& tokens) {
    std::size_t kept = 0;
    std::size_t stop = 0;  // The next `at`, or the end of the statement if that comes first.
    for (std::size_t position = 0; position < tokens.size();) {
        std::size_t size = arrow_size(Tokens(tokens).subspan(position));
        for (stop = std::max(stop, position); size > 0 && stop < tokens.size(); ++stop) {
            const Token& token = tokens[stop];
            const bool ends = token.kind == Token::Kind::line_end && !tokens[stop - 1].is("+");
            if (is_at(token) || ends || token.is(";")) break;
        }
        if (!is_at(token_at(tokens, stop))) size = 0;
        const Token& first = tokens[position];
        tokens[kept++] =
            size == 0 ? first
                      : implied(Token::Kind::symbol, "->", first.span.to(tokens[position + size - 1].span));
        position += std::max<std::size_t>(size, 1);
    }
    tokens.resize(kept);
}

bool is_reaction(Tokens statement) {
    return has_symbol(statement, "->");
}

void read_reaction(Tokens tokens, Statement& statement) {
    statement.kind = Statement::Kind::reaction;
    read_species(take_until(tokens, find_symbol(tokens, "->")), statement);
    statement.reactants = statement.clauses.size();
    if (is_reaction(tokens))
        fail(statement.span, "a reaction has one arrow. Give each step a line of its own, with its rate");
    read_species(take_until(tokens, find_rate_word(tokens)), statement);
    if (tokens.empty() || statement.clauses.empty())
        fail(statement.span, "a reaction needs a species, and its rate after 'at'. {}", reaction_form);
    if (has_symbol(tokens, ","))
        fail(span_of(tokens), "a reaction has one net rate. Write it as in 'A <-> B at k1*A - k2*B'");
    statement.formula = {tokens};
}

void read_event(Tokens tokens, Statement& statement) {
    int open_questions = 0;
    const std::size_t colon = find_outside(tokens, [&](const Token& token) {
        open_questions += token.is("?") - token.is(":");
        return open_questions < 0;
    });
    if (colon + 1 >= tokens.size())
        fail(statement.span, "this event needs ':' and then what it changes. {}", event_form);
    const std::vector<Tokens> head = split_list(take_until(tokens, colon));
    statement.formula = {head.front()};
    for (const Tokens word : std::span(head).subspan(1)) {
        if (word.size() != 1 || !word[0].is_one_of("initially jointly revocable")) {
            fail(span_of(word),
                 "only 'initially', 'jointly' and 'revocable' may follow the condition. Join "
                 "conditions with 'and' or 'or'");
        }
        (word[0].is_word("initially") ? statement.initially
         : word[0].is_word("jointly") ? statement.jointly
                                      : statement.revocable) = true;
    }
    for (const Tokens part : split_list(tokens)) {
        statement.clauses.push_back(read_sides(part));
        if (statement.clauses.back().values.size() != 2)
            fail(span_of(part), "an event gives a state a new value with '='. {}", event_form);
    }
}

bool asks_for_steady_state(Tokens tokens) {
    return tokens[0].is_word("from") && token_at(tokens, 1).is_word("steady");
}

void read_steady_start(Tokens tokens, Statement& statement) {
    constexpr std::string_view form =
        "Write 'start from steady state', or add what differs until then, as in 'with dose = 0'";
    statement.is_steady = true;
    statement.clauses.push_back({.span = span_of(tokens)});
    tokens = tokens.subspan(token_at(tokens, 2).is_word("state") ? 3 : 2);
    const std::size_t with = find_outside(tokens, [](const Token& token) { return token.is_word("with"); });
    if (with + 1 == tokens.size() || !statement.loops.empty() ||
        (with > 0 && (with == 1 || !tokens[0].is_word("if"))))
        fail(statement.span, "this cannot be read. {}", form);
    if (with > 0) statement.formula = {tokens.subspan(1, with - 1)};
    if (with == tokens.size()) return;
    for (const Tokens part : split_list(tokens.subspan(with + 1))) {
        statement.clauses.push_back(read_sides(part));
        if (statement.clauses.back().values.size() != 2) fail(span_of(part), "a value is missing. {}", form);
    }
}

Clause read_time(Tokens tokens, const Statement& statement) {
    Clause clause{.targets = {{.name = tokens[0], .span = tokens[0].span}}, .span = span_of(tokens)};
    Tokens rest = tokens.subspan(1);
    if (rest.size() > 1 && rest[0].is_word("in") && rest[1].is("[")) {
        rest = rest.subspan(1);
        const Tokens group = take_brackets(rest);
        const std::vector<Tokens> ends = split_list(inside(group));
        if (ends.size() != 2 || ends[0].empty() || ends[1].empty())
            fail(span_of(group), "the time runs from its start to its end, as in 'time t in [0, 100]'");
        clause.ranges.push_back({{ends[0]}, {ends[1]}, span_of(group)});
    }
    const bool has_period = rest.size() > 1 && rest[0].is_word("period");
    if (!statement.loops.empty() || tokens[0].qualified || (!rest.empty() && !has_period)) {
        fail(statement.span,
             "the time is named as in 'time t', with an end 'time t in [0, 100]', or with a forcing 'time t "
             "period 2*pi/w'");
    }
    if (has_period) clause.values.push_back({rest.subspan(rest.size() > 2 && rest[1].is("=") ? 2 : 1)});
    return clause;
}

Tokens start_of_time(std::span<const Tokens> statements) {
    for (const Tokens statement : statements) {
        if (kind_of(statement) != Statement::Kind::time || !token_at(statement, 3).is("[")) continue;
        Tokens range = statement.subspan(3);
        const Tokens ends = inside(take_brackets(range));
        return ends.first(find_symbol(ends, ","));
    }
    return {};
}

TimedName timed_name(Tokens left_side) {
    if (left_side.size() < 4 || !left_side[0].is_name() || left_side[0].qualified) return {};
    Tokens rest = left_side.subspan(1);
    while (!rest.empty() && rest[0].is("[")) take_brackets(rest);
    if (rest.size() < 3 || !rest[0].is("(") || !is_bracketed(rest)) return {};
    return {left_side.first(left_side.size() - rest.size()), inside(rest)};
}

bool is_written_zero(Tokens tokens) {
    return tokens.size() == 1 && tokens[0].is_number() &&
           tokens[0].text.find_first_not_of("0.") == std::string_view::npos;
}

bool is_written_number(Tokens tokens) {
    const std::size_t sign = token_at(tokens, 0).is("-") ? 1 : 0;
    return tokens.size() == sign + 1 && tokens.back().is_number();
}

bool are_one_time(Tokens one, Tokens other) {
    const auto plain = [](const Token& token) {
        std::string_view text = token.text;
        if (!token.is_number() || text.find('.') == text.npos || text.find_first_of("eEdD") != text.npos)
            return text;
        text = text.substr(0, text.find_last_not_of('0') + 1);
        return text.substr(0, text.size() - (text.ends_with('.') ? 1 : 0));
    };
    return std::ranges::equal(one, other, {}, plain, plain);
}

}  // namespace rootsweep::language
