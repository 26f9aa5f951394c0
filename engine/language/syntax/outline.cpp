#include "language/syntax/outline.hpp"

#include <algorithm>
#include <array>

#include "language/syntax/brackets.hpp"
#include "language/syntax/builtins.hpp"
#include "language/syntax/objective_lines.hpp"
#include "language/syntax/time_lines.hpp"
#include "model/limits.hpp"

namespace rootsweep::language {
namespace {

using Kind = Statement::Kind;

bool is_in_square_brackets(Tokens tokens) {
    return is_bracketed(tokens) && tokens.front().is("[");
}

RangeSyntax read_index_range(Tokens tokens) {
    const Span span = span_of(tokens);
    const std::size_t dots = find_symbol(tokens, "..");
    if (dots == 0 || dots + 1 == tokens.size()) fail(span, "this range lacks an end. Write both, as in 1..n");
    const Tokens low = take_until(tokens, dots);
    return {{low}, {tokens}, span};
}

void read_loops(Tokens& tokens, std::vector<Loop>& loops) {
    const Span keyword = tokens.front().span;
    int open_questions = 0;
    const std::size_t colon = find_outside(tokens, [&](const Token& token) {
        open_questions += token.is("?") - token.is(":");
        return open_questions < 0;
    });
    constexpr std::string_view form = "Write a loop as in 'for k in 1..n: u[k] = k'";
    if (colon + 1 >= tokens.size()) fail(keyword, "this loop needs ':' and then a statement. {}", form);
    for (const Tokens part : split_list(take_until(tokens, colon).subspan(1))) {
        if (part.size() < 3 || !part[0].is_name() || !part[1].is_word("in") ||
            find_symbol(part, "..") == part.size()) {
            fail(span_of(part), "a loop needs an index, 'in' and a range with '..'. {}", form);
        }
        loops.push_back({part[0], read_index_range(part.subspan(2))});
        if (std::ssize(loops) > limits::indices)
            fail(part[0].span, "a statement may stand in at most {} loops. Use fewer", limits::indices);
    }
}

Target read_target(Tokens& tokens) {
    if (tokens.front().kind == Token::Kind::number)
        fail(tokens.front().span, "a name is needed here. {}", decimal_comma_advice);
    if (!tokens.front().is_name() || tokens.front().qualified)
        fail(tokens.front().span, "a name is needed here, such as x or u[1..3]");
    Target target{.name = tokens.front(), .span = tokens.front().span};
    tokens = tokens.subspan(1);
    while (!tokens.empty() && tokens.front().is("[")) {
        const Tokens group = take_brackets(tokens);
        target.span = target.span.to(span_of(group));
        if (inside(group).empty())
            fail(span_of(group), "these brackets need an index or a range, as in u[1..3]");
        for (const Tokens part : split_list(inside(group))) target.indices.push_back(read_index_range(part));
    }
    if (std::ssize(target.indices) > limits::indices)
        fail(target.span, "a name may have at most {} indices. Use fewer", limits::indices);
    return target;
}

void read_arguments(Tokens& tokens, Clause& clause) {
    const Tokens group = take_brackets(tokens);
    if (!clause.targets.back().indices.empty())
        fail(span_of(group), "a function cannot have an index. Make the index an argument");
    for (const Tokens part : split_list(inside(group))) {
        if (part.size() != 1 || !part[0].is_name()) {
            fail(
                span_of(part),
                "a function's argument must be a name, as in 'let f(u) = u^2'. Indices take square brackets");
        }
        if (std::count(clause.arguments.begin(), clause.arguments.end(), part[0].text) > 0)
            fail(part[0].span, "two arguments are named '{}'. Rename one", part[0].text);
        clause.arguments.push_back(part[0].text);
        if (std::ssize(clause.arguments) > limits::arguments)
            fail(part[0].span, "a function may have at most {} arguments. Use fewer", limits::arguments);
    }
    if (clause.arguments.empty())
        fail(span_of(group), "a function needs an argument. For a plain value, remove the brackets");
}

void read_values(Tokens tokens, Clause& clause) {
    clause.value_span = span_of(tokens);
    clause.is_list = clause.arguments.empty() && is_in_square_brackets(tokens);
    if (!clause.is_list) {
        clause.values.push_back({tokens});
        return;
    }
    for (const Tokens row : split_list(inside(tokens))) {
        if (!is_in_square_brackets(row)) {
            clause.values.push_back({row});
            continue;
        }
        for (const Tokens entry : split_list(inside(row))) clause.values.push_back({entry});
    }
}

/// Reads `in [a, b]`, or `x [c, d]` after it.
RangeSyntax read_range(Tokens& tokens) {
    const Span keyword = tokens.front().span;
    tokens = tokens.subspan(1);
    if (tokens.empty() || !tokens.front().is("[")) {
        fail(tokens.empty() ? keyword : span_of(tokens), "a range stands in square brackets, as in [0, 1]");
    }
    const Tokens group = take_brackets(tokens);
    const std::vector<Tokens> ends = split_list(inside(group));
    if (ends.size() != 2) {
        fail(span_of(group), "a range has two ends with a comma between them, as in [0, 1]. {}",
             decimal_comma_advice);
    }
    return {{ends[0]}, {ends[1]}, span_of(group)};
}

bool is_flag(const Token& token) {
    return token.is_word("log") || token.is_word("periodic");
}

void read_attributes(Tokens tokens, Kind kind, Clause& clause) {
    if (!tokens.empty() && tokens.front().is("=")) {
        const Span sign = tokens.front().span;
        tokens = tokens.subspan(1);
        std::size_t end = find_outside(tokens, [](const Token& token) { return token.is_word("in"); });
        while (end > 1 && is_flag(tokens[end - 1]) &&
               !(tokens[end - 2].kind == Token::Kind::symbol && !tokens[end - 2].closes()))
            --end;
        if (end == 0) fail(sign, "a value is missing after '='. Add one");
        read_values(tokens.first(end), clause);
        tokens = tokens.subspan(end);
    }
    if (kind == Kind::let && !tokens.empty() && !clause.values.empty()) {
        fail(span_of(tokens),
             "a definition has no range. Write 'param' for a slider, or 'var' for an unknown");
    }
    if (!tokens.empty() && tokens.front().is_word("in")) {
        clause.ranges.push_back(read_range(tokens));
        if (!tokens.empty() && (tokens.front().is_word("x") || tokens.front().is("*")))
            clause.ranges.push_back(read_range(tokens));
    }
    for (const Token& token : tokens) {
        if (!is_flag(token)) {
            fail(token.span,
                 "'{}' does not belong here. A declaration reads 'name = value in [low, high]', and "
                 "may end in 'log' or 'periodic'",
                 shortened(token.text));
        }
        (token.is_word("log") ? clause.log : clause.periodic) = true;
    }
}

/// Names with nothing after them share the attributes of the next: `var x, y in [0, 1]`.
void read_declarations(Tokens tokens, Statement& statement) {
    bool is_open = false;
    for (Tokens part : split_list(tokens)) {
        if (!is_open) statement.clauses.push_back({.span = span_of(part)});
        Clause& clause = statement.clauses.back();
        clause.span = clause.span.to(span_of(part));
        clause.targets.push_back(read_target(part));
        if (statement.kind == Kind::let && !part.empty() && part.front().is("(")) {
            if (!statement.loops.empty() || is_open)
                fail(clause.span, "a function is defined alone and outside loops. Give it a line of its own");
            read_arguments(part, clause);
        }
        is_open = part.empty() && clause.arguments.empty();
        read_attributes(part, statement.kind, clause);
    }
    for (const Clause& clause : statement.clauses) {
        if (clause.values.empty() && !clause.is_list &&
            (statement.kind == Kind::let || statement.kind == Kind::param)) {
            fail(clause.span, "'{0}' needs a value, as in '{0} = 1'", clause.targets.front().name.text);
        }
    }
}

void read_shared(Tokens tokens, Statement& statement) {
    Clause& clause = statement.clauses.emplace_back(Clause{.span = span_of(tokens)});
    for (Tokens part : split_list(tokens)) {
        clause.targets.push_back(read_target(part));
        if (!part.empty())
            fail(span_of(part),
                 "'shared' only lists names, as in 'shared k1, k2'. Give them their ranges with 'var'");
    }
}

void read_shown(Tokens tokens, Statement& statement) {
    for (Tokens part : split_list(tokens)) {
        if (part.size() == 1 && part.front().kind == Token::Kind::number)
            fail(span_of(part), "a number alone is nothing to show. {}", decimal_comma_advice);
        Clause clause = read_sides(part);
        if (clause.values.size() == 2) {
            Tokens label = clause.values.front().tokens;
            clause.targets.push_back(read_target(label));
            if (!label.empty())
                fail(clause.span, "only a name may stand before '=', as in 'show r = hypot(x, y)'");
            clause.values.erase(clause.values.begin());
        }
        statement.clauses.push_back(std::move(clause));
    }
}

/// Removes and returns the name in `king: z = ...`. It may hold hyphens, as in kung-traub.
std::string read_iteration_name(Tokens& tokens) {
    const std::size_t colon = find_symbol(tokens, ":");
    if (colon >= find_symbol(tokens, "=")) return {};
    const Span span = span_of(tokens.first(colon + 1));
    const Tokens words = take_until(tokens, colon);
    std::string name;
    bool is_one_word = !words.empty() && words.front().is_name();
    for (std::size_t at = 0; at < words.size(); ++at) {
        const bool is_word = words[at].is_name() || words[at].kind == Token::Kind::number;
        is_one_word = is_one_word && (at % 2 == 0 ? is_word : words[at].is("-"));
        name += words[at].text;
    }
    if (!is_one_word || name.size() > limits::iteration_name)
        fail(span, "an iteration's name is one short word, as in 'next king: z = ...'");
    if (lower_case(name) == "auto" || lower_case(name) == "custom")
        fail(span, "'{}' has a meaning of its own in --method. Choose another name", name);
    return name;
}

/// The clauses of `next` and `start`.
void read_assignments(Tokens tokens, Statement& statement) {
    const bool is_next = statement.kind == Kind::next;
    const std::string name = is_next ? read_iteration_name(tokens) : "";
    for (const Tokens part : split_list(tokens)) {
        statement.clauses.push_back(read_sides(part));
        statement.clauses.back().iteration = name;
    }
    const auto has_two_sides = [](const Clause& clause) { return clause.values.size() == 2; };
    if (!statement.clauses.empty() && std::ranges::all_of(statement.clauses, has_two_sides)) return;
    if (is_next)
        fail(statement.span, "'next' needs an unknown, '=' and its next value, as in 'next x = cos(x)'");
    fail(statement.span, "'start' needs an unknown, '=' and a formula, as in 'start z = (a - 1)/3'");
}

/// Where what follows a keyword cannot belong to it, the word was most likely meant as a name.
void check_keyword(Tokens tokens, const Statement& statement) {
    const Token& next = token_at(tokens, 1);
    const bool takes_formula =
        statement.kind == Kind::show || statement.kind == Kind::event || statement.asks_for_minima();
    if (takes_formula ? next.starts_operand() || next.is("-") || next.is("+")
                      : next.kind != Token::Kind::symbol && tokens.size() > 1)
        return;
    fail(tokens[0].span,
         "'{0}' begins a statement, and needs a {1} after it. To use it as a name, declare it, as in 'var "
         "{0}'",
         tokens[0].text, takes_formula ? "formula" : "name");
}

}  // namespace

Clause read_sides(Tokens tokens) {
    Clause clause{.span = span_of(tokens)};
    const std::size_t sign = find_symbol(tokens, "=");
    if (sign == 0 || sign + 1 == tokens.size())
        fail(tokens[sign].span, "'=' needs an expression on each side. Add the missing one");
    clause.values.push_back({take_until(tokens, sign)});
    if (!tokens.empty()) clause.values.push_back({tokens});
    return clause;
}

Statement outline(Tokens tokens) {
    Statement statement{.span = span_of(tokens)};
    while (starts_loop(tokens)) read_loops(tokens, statement.loops);
    statement.kind = kind_of(tokens);
    if (statement.kind != Kind::relation && is_reaction(tokens))
        fail(tokens[0].span, "'{0}' begins a statement. To use it as a species, declare it, as in 'var {0}'",
             tokens[0].text);
    if (statement.kind != Kind::relation) {
        check_keyword(tokens, statement);
        tokens = tokens.subspan(1);
    }
    if (statement.kind == Kind::data || statement.asks_for_minima()) {
        read_objective_line(tokens, statement);
    } else if (statement.kind == Kind::shared) {
        read_shared(tokens, statement);
    } else if (statement.declares()) {
        read_declarations(tokens, statement);
    } else if (statement.kind == Kind::show) {
        read_shown(tokens, statement);
    } else if (statement.kind == Kind::start && asks_for_steady_state(tokens)) {
        read_steady_start(tokens, statement);
    } else if (statement.kind == Kind::next || statement.kind == Kind::start) {
        read_assignments(tokens, statement);
    } else if (statement.kind == Kind::time) {
        statement.clauses.push_back(read_time(tokens, statement));
    } else if (statement.kind == Kind::event) {
        read_event(tokens, statement);
    } else if (is_reaction(tokens)) {
        read_reaction(tokens, statement);
    } else {
        statement.clauses.push_back(read_sides(tokens));
    }
    return statement;
}

}  // namespace rootsweep::language
