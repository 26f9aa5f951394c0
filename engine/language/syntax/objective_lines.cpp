#include "language/syntax/objective_lines.hpp"

#include <fmt/ranges.h>
#include <charconv>

#include "base/text.hpp"
#include "language/syntax/brackets.hpp"

namespace rootsweep::language {
namespace {

using Kind = Statement::Kind;

constexpr std::string_view fit_options = "sigma poisson robust weight";

bool is_quoted(const Token& token) {
    return token.kind == Token::Kind::quoted;
}

/// Removes `word "text"` from the end, and returns the text.
std::string take_ending(Tokens& tokens, std::string_view word, bool may_be_a_name) {
    const Token& last = token_at(tokens, tokens.size() - 1);
    if (tokens.size() < 3 || !tokens[tokens.size() - 2].is_word(word)) return "";
    if (!is_quoted(last) && !(may_be_a_name && last.is_name())) return "";
    if (is_quoted(last) && unquoted(last).empty())
        fail(last.span, "these quotes are empty. Write a name in them");
    tokens = tokens.first(tokens.size() - 2);
    return std::string(is_quoted(last) ? unquoted(last) : last.text);
}

/// 0 unless the token is a whole number from 1.
int counting_number(const Token& token) {
    int number = 0;
    const char* const end = token.text.data() + token.text.size();
    return std::from_chars(token.text.data(), end, number).ptr == end ? std::max(number, 0) : 0;
}

int column_number(const Token& token) {
    if (counting_number(token) == 0)
        fail(token.span, "columns are numbered 1, 2, 3 and so on. A title that is a number needs quotes");
    return counting_number(token);
}

/// Removes `omit 4, 17..20` from the end.
void take_omitted(Tokens& tokens, Statement& statement) {
    const std::size_t word = find_omit(tokens);
    if (word == tokens.size()) return;
    const Tokens list = tokens.subspan(word + 1);
    const char* const advice = "'omit' ends a line, and lists rows from 1, as in: omit 4, 17..20";
    if (list.empty()) fail(tokens[word].span, "{}", advice);
    for (const Tokens part : split_list(list)) {
        const int first = counting_number(part.front());
        const int last = counting_number(part.back());
        if (!(part.size() == 1 || (part.size() == 3 && part[1].is(".."))) || first == 0 || last < first)
            fail(span_of(part), "{}", advice);
        statement.omitted.add(first, last);
    }
    tokens = tokens.first(word);
}

void take_by(Tokens& tokens, Statement& statement) {
    if (tokens.size() >= 3 && tokens[tokens.size() - 2].is_word("by") && tokens.back().is_number()) {
        statement.by_number = column_number(tokens.back());
        statement.by = "column " + std::to_string(statement.by_number);
        tokens = tokens.first(tokens.size() - 2);
    } else {
        statement.by = take_ending(tokens, "by", true);
    }
}

/// Removes `from [[0, 1.5], [2, 3.1]]` from the end, and returns the rows.
std::vector<Tokens> take_rows(Tokens& tokens) {
    const std::size_t word = find_outside(tokens, [&](const Token& token) {
        return token.is_word("from") && token_at(tokens, &token + 1 - tokens.data()).is("[");
    });
    if (word == tokens.size()) return {};
    const Tokens table = tokens.subspan(word + 1);
    if (!is_bracketed(table) || inside(table).empty())
        fail(span_of(table),
             "a table in the text lists its rows, as in: data t, y from [[0, 1.5], [2, 3.1]]");
    tokens = tokens.first(word);
    return split_list(inside(table));
}

std::string table_text(const std::vector<std::string>& titles, const std::vector<Tokens>& rows) {
    std::string text = fmt::format("{}\n", fmt::join(titles, "\t"));
    for (const Tokens row : rows) {
        const std::vector<Tokens> cells = split_list(is_bracketed(row) ? inside(row) : row);
        if (cells.size() != titles.size())
            fail(span_of(row),
                 "this row has {}, but the line names {}. Write each row in brackets, as in [0, 1.5]",
                 counted(cells.size(), "value"), counted(titles.size(), "column"));
        for (const Tokens& cell : cells) {
            if (!cell.back().is_number() ||
                !(cell.size() == 1 || (cell.size() == 2 && (cell[0].is("-") || cell[0].is("+")))))
                fail(span_of(cell),
                     "a table holds plain numbers. Work this one out, or do that in the 'fit' line");
            text.append(cell[0].is("-") ? "-" : "").append(cell.back().text) +=
                &cell == &cells.back() ? '\n' : '\t';
        }
    }
    return text;
}

void read_data(Tokens tokens, Statement& statement) {
    if (!statement.loops.empty()) fail(statement.span, "a 'data' line cannot stand in a loop");
    Clause& clause = statement.clauses.emplace_back(Clause{.span = span_of(tokens)});
    take_omitted(tokens, statement);
    take_by(tokens, statement);
    const std::vector<Tokens> rows = take_rows(tokens);
    if (rows.empty()) statement.path = take_ending(tokens, "from", false);
    if (statement.by.empty()) take_by(tokens, statement);
    for (const Tokens part : split_list(tokens)) {
        const bool is_renamed = part.size() == 3 && part[1].is("=") &&
                                (is_quoted(part[2]) || part[2].is_name() || part[2].is_number());
        if (!part[0].is_name() || part[0].qualified || !(part.size() == 1 || is_renamed)) {
            fail(
                span_of(part), "{}",
                R"x(a 'data' line lists names and then a file in quotes, as in: data t = "Time (s)", y from "run.csv")x");
        }
        clause.targets.push_back({.name = part[0], .span = part[0].span});
        statement.numbers.push_back(part.back().is_number() ? column_number(part.back()) : 0);
        const Token& title = part.back().is_number() ? part[0] : part.back();
        statement.titles.emplace_back(is_quoted(title) ? unquoted(title) : title.text);
    }
    if (!rows.empty()) statement.rows = table_text(statement.titles, rows);
}

/// Where an option of a `fit` line begins: at its word, after a whole operand. So a model may use `sigma`.
std::size_t find_option(Tokens tokens) {
    return find_outside(tokens, [&](const Token& token) {
        if (&token == tokens.data() || !token.is_one_of(fit_options)) return false;
        const Token& before = *(&token - 1);
        const Token& after = token_at(tokens, &token + 1 - tokens.data());
        const bool is_last = &token == &tokens.back();
        if (before.wants_more() || before.touches(token)) return false;
        return token.is_word("poisson") ? is_last || after.is_name()
                                        : after.starts_operand() || (is_last && !before.is_number());
    });
}

void read_fit(Tokens tokens, Statement& statement) {
    Clause& clause = statement.clauses.emplace_back(Clause{.span = span_of(tokens)});
    const std::size_t sign = find_symbol(tokens, "=");
    if (sign == 0 || sign + 1 >= tokens.size())
        fail(statement.span, "'fit' needs data, '=' and a model, as in 'fit y = a*exp(-k*t)'");
    clause.values.resize(5);
    clause.values[0].tokens = take_until(tokens, sign);
    const auto take_formula = [&tokens] {
        Tokens formula = tokens.first(find_option(tokens));
        tokens = tokens.subspan(formula.size());
        return formula.size() > 1 && formula.back().is(",") ? formula.first(formula.size() - 1) : formula;
    };
    clause.values[1].tokens = take_formula();
    while (!tokens.empty()) {
        const Token word = tokens.front();
        tokens = tokens.subspan(1);
        if (!word.is_one_of(fit_options))
            fail(word.span, "'{}' does not belong here. 'poisson' ends a line", shortened(word.text));
        if (word.is_word("poisson")) {
            statement.is_poisson = true;
            continue;
        }
        Tokens& value = clause.values[word.is_word("sigma") ? 2 : word.is_word("robust") ? 3 : 4].tokens;
        if (!value.empty()) fail(word.span, "'{}' is given twice. Remove one", word.text);
        value = take_formula();
        if (value.empty()) fail(word.span, "'{0}' needs a size after it, as in '{0} 0.5'", word.text);
    }
    const auto has = [&clause](std::size_t option) { return !clause.values[option].tokens.empty(); };
    if (statement.is_poisson && (has(2) || has(3) || has(4)))
        fail(statement.span,
             "Poisson counts have their own errors. Remove 'sigma', 'weight' and 'robust', or 'poisson'");
    if (has(2) && has(4))
        fail(statement.span,
             "'sigma' and 'weight' say the same in two ways. Keep one, as in: sigma s/sqrt(w)");
}

}  // namespace

std::size_t find_omit(Tokens tokens) {
    // A column may have that name too, where a name is expected.
    for (std::size_t at = 1; at < tokens.size(); ++at) {
        const Token& before = tokens[at - 1];
        if (tokens[at].is_word("omit") && before.kind != Token::Kind::symbol && !before.is_one_of("data by"))
            return at;
    }
    return tokens.size();
}

void read_objective_line(Tokens tokens, Statement& statement) {
    if (statement.kind == Kind::data) return read_data(tokens, statement);
    if (statement.kind == Kind::fit) return read_fit(tokens, statement);
    if (has_symbol(tokens, "=") || has_symbol(tokens, ",")) {
        fail(span_of(tokens),
             "only one formula stands here. Name it with 'let', and give each condition a line of its own");
    }
    statement.clauses.push_back({.values = {{tokens}}, .span = span_of(tokens)});
}

std::vector<std::string> data_paths(std::string_view text) {
    std::vector<std::string> paths;
    const std::vector<Token> tokens = tokenize(text);
    for (std::size_t at = 1; at < tokens.size(); ++at) {
        if (is_quoted(tokens[at]) && tokens[at - 1].is_word("from")) paths.emplace_back(unquoted(tokens[at]));
    }
    return paths;
}

}  // namespace rootsweep::language
