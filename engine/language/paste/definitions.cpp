#include "language/paste/definitions.hpp"

#include <algorithm>
#include <charconv>
#include <climits>
#include <unordered_map>
#include <utility>

#include "language/syntax/builtins.hpp"
#include "language/syntax/outline.hpp"

namespace rootsweep::language {
namespace {

using Kind = Token::Kind;

/// "1 -2 3", as MATLAB writes a row. Nothing unless all are numbers, and it cannot be a difference.
std::vector<Tokens> spaced_numbers(Tokens tokens, bool is_sure) {
    std::vector<Tokens> numbers;
    while (!tokens.empty()) {
        const bool is_signed = tokens[0].is("-") && tokens[0].touches(token_at(tokens, 1));
        if (!token_at(tokens, is_signed).is_number()) return {};
        is_sure = is_sure || (!numbers.empty() && !is_signed);
        numbers.push_back(tokens.first(1 + is_signed));
        tokens = tokens.subspan(1 + is_signed);
    }
    return is_sure ? numbers : std::vector<Tokens>();
}

using Rows = std::vector<std::vector<Tokens>>;

/// The entries of a list or a matrix in any language's brackets. Nothing when it is one value.
Rows rows_of(Tokens tokens) {
    if (!tokens.empty() && tokens.back().is("'") && !has_symbol(inside(inside(tokens)), ";"))
        tokens = tokens.first(tokens.size() - 1);
    const bool is_wrapped =
        tokens.size() > 1 && tokens[0].is_one_of("c array matrix") && is_bracketed(tokens.subspan(1));
    if (is_wrapped) tokens = tokens[0].is_word("c") ? tokens.subspan(1) : inside(tokens.subspan(1));
    if (!is_bracketed(tokens)) return {};
    // In 2*(1,5) the comma is a decimal mark.
    if (!is_wrapped && tokens.size() == 5 && tokens[0].is("(") && tokens[2].touches(tokens[3])) return {};
    Rows rows;
    for (Tokens rest = inside(tokens); !rest.empty();) {
        const Tokens row = take_until(rest, find_symbol(rest, ";"));
        rows.push_back(spaced_numbers(row, row.size() < inside(tokens).size()));
        if (rows.back().empty()) rows.back() = split_list(row);
    }
    if (rows.size() == 1 && !rows[0].empty() && std::ranges::all_of(rows[0], [](Tokens entry) {
            return is_bracketed(entry) && has_symbol(inside(entry), ",");
        })) {
        const std::vector<Tokens> nested = rows[0];
        rows.clear();
        for (const Tokens row : nested) rows.push_back(split_list(inside(row)));
    }
    if (rows.empty() || (rows.size() == 1 && rows[0].size() < 2)) return {};
    if (!std::ranges::all_of(rows, [](const auto& row) { return row.size() == 1; })) return rows;
    Rows column(1);
    for (const auto& row : rows) column[0].push_back(row[0]);
    return column;
}

class Definer {
public:
    Definer(std::vector<Tokens>& statements, const std::vector<Token>& solved, PastedText& text,
            Source& source)
        : statements_(statements), solved_(solved), text_(text), source_(source) {
        for (const Token& name : solved) unanswered_.insert(name.text);
    }

    void run() {
        all_ = std::exchange(statements_, {});
        for (const Tokens statement : all_) {
            if (!define_function(statement) && !define_value(statement)) statements_.push_back(statement);
        }
        for (const Token& name : solved_) {
            survey();
            if (unanswered_.contains(name.text) && uses_.contains(name.text))
                statements_.emplace_back(text_.new_statements.emplace_back(1, name));
        }
    }

private:
    struct Uses {
        int all = 0;
        int bare = 0;           ///< With no bracket after the name.
        int highest_index = 0;  ///< INT_MAX if an index is a formula, and 0 if there is none.
    };

    /// Most texts define nothing in these ways, so the survey waits until it is needed.
    void survey() {
        if (std::exchange(is_surveyed_, true)) return;
        NameSet from_zero;
        for (const Tokens statement : all_) {
            std::vector<std::string_view> indexed{
                ""};  // The name before each open bracket, if that is an index.
            std::string_view closed;
            for (std::size_t at = 0; at < statement.size(); ++at) {
                const Token& token = statement[at];
                const Token& before = token_at(statement, at - 1);
                const Token& next = token_at(statement, at + 1);
                if (token.is_name()) {
                    ++uses_[token.text].all;
                    uses_[token.text].bare += !next.opens();
                }
                if (next.is_word("in") && token_at(statement, at + 2).text == "0")
                    from_zero.insert(token.text);
                if (token.opens()) {
                    const bool follows_name = before.is_name() && !before.is_one_of("in") &&
                                              before.touches(token) && !find_builtin(before.text);
                    indexed.push_back(!token.is("[")   ? ""
                                      : follows_name   ? before.text
                                      : before.is("]") ? closed
                                                       : "");
                }
                if (token.closes()) {
                    closed = indexed.back();
                    indexed.pop_back();
                }
                if (indexed.back().empty() || !(token.is_name() || token.is_number())) continue;
                const bool is_whole_index =
                    (before.is("[") || before.is(",")) && (next.is("]") || next.is(",") || next.is(".."));
                if (is_whole_index && (token.text == "0" || from_zero.contains(token.text)))
                    uses_index_zero_ = true;
                int index = 0;
                std::from_chars(token.text.data(), token.text.data() + token.text.size(), index);
                int& highest = uses_[indexed.back()].highest_index;
                highest = std::max(highest, is_whole_index && token.is_number() ? index : INT_MAX);
            }
            from_zero.clear();
        }
    }

    bool is_free(const Token& name) const {
        return name.is_name() && !name.qualified && !text_.declared.contains(name.text) &&
               !defined_.contains(name.text);
    }

    /// Adds tokens to the statement being made.
    void put(Tokens tokens) { making_.insert(making_.end(), tokens.begin(), tokens.end()); }
    void put(Kind kind, std::string_view text, Span span) { making_.push_back(implied(kind, text, span)); }
    void finish() { statements_.emplace_back(text_.new_statements.emplace_back(std::exchange(making_, {}))); }

    /// The arguments of "(x, y)" or of Mathematica's "[x_, y_]". Nothing unless all are names.
    static std::vector<Token> arguments_of(Tokens group) {
        std::vector<Token> arguments(group.begin(), group.end());
        for (std::size_t at = 1; at < arguments.size(); at += 2) {
            Token& name = arguments[at];
            const bool is_pattern = name.text.size() > 1 && name.text.ends_with('_');
            if (!name.is_name() || !(group[at + 1].is(",") || at + 2 == group.size()) ||
                (!group[0].is("(") && !is_pattern))
                return {};
            if (!group[0].is("(")) name.text.remove_suffix(1);
        }
        arguments.front().text = "(";
        arguments.back().text = ")";
        return arguments;
    }

    bool define_function(Tokens statement) {
        const bool has_let = kind_of(statement) == Statement::Kind::let;
        Tokens rest = statement.subspan(has_let);
        if (rest.size() < 6 || !rest[0].is_name() || !rest[1].opens()) return false;
        const Token& name = rest[0];
        // "fit (y) = ..." is a statement, though its right side may use y.
        if (kind_of(rest) != Statement::Kind::relation && !has_let && !name.touches(rest[1])) return false;
        rest = rest.subspan(1);
        const std::vector<Token> arguments = arguments_of(take_brackets(rest));
        if (arguments.empty() || rest.size() < 2 || !rest[0].is("=")) return false;
        rest = rest.subspan(1);
        const Tokens body = take_until(rest, find_symbol(rest, "="));
        const auto call = [&] {
            put({&name, 1});
            put(arguments);
        };
        if (has_let) {
            if (unanswered_.erase(name.text) == 0) return false;
            statements_.push_back(statement);
        } else {
            NameSet named;
            for (const Token& argument : arguments) named.insert(argument.is_name() ? argument.text : "");
            const bool uses_argument =
                std::ranges::any_of(body, [&](const Token& token) { return named.contains(token.text); });
            if (!is_free(name) || find_builtin(name.text) || name.is_one_of("pi") || name.text == "e" ||
                name.text == "i" || !uses_argument)
                return false;
            survey();
            if (uses_[name.text].bare > 0) return false;
            const std::string head = source_.quote(name.span.to(arguments.back().span));
            if (const Rows rows = rows_of(body); rows.size() == 1) return set_to_zero(name, rows[0]);
            defined_.insert(name.text);
            text_.symbols.erase(name.text);
            source_.note("function", name.span,
                         fmt::format("'{}' is read as the definition of a function", head));
            put(Kind::name, "let", name.span);
            call();
            put(Kind::symbol, "=", name.span);
            put(body);
            finish();
            if (unanswered_.erase(name.text) == 0 && rest.empty()) {
                std::string plain(name.text);
                for (const Token& token : arguments) plain += token.is(",") ? ", " : token.text;
                remember_if_unused(name, plain + " = 0");
                return true;
            }
        }
        // The function was given to a solver, or the line goes on as in f(x) = x^2 - 2 = 0.
        call();
        if (!rest.empty()) put(Kind::symbol, "=", name.span);
        put(rest);
        finish();
        return true;
    }

    /// A list that a solver is called on, or that a function returns, holds residuals.
    bool set_to_zero(const Token& name, const std::vector<Tokens>& entries) {
        if (uses_[name.text].all > 1) return false;
        unanswered_.erase(name.text);
        source_.note("residuals", name.span,
                     fmt::format("{}'{}' is read as equal to zero",
                                 entries.size() > 1 ? "each entry of " : "", name.text));
        statements_.insert(statements_.end(), entries.begin(), entries.end());
        return true;
    }

    void remember_if_unused(const Token& name, const std::string& line) {
        if (uses_[name.text].all > 1 || text_.unused_definition) return;
        text_.unused_definition.emplace(
            name.span,
            fmt::format("'{}' is defined, but no equation uses it. To find its zeros, add the line: {}",
                        name.text, line));
    }

    bool define_value(Tokens statement) {
        if (statement.size() < 3 || !is_free(statement[0]) || !statement[1].is("=")) return false;
        const Token& name = statement[0];
        const Tokens value = statement.subspan(2);
        const Rows rows = rows_of(value);
        const bool is_solved = unanswered_.contains(name.text);
        if (rows.empty() && !is_solved) return false;
        survey();
        if (is_solved && set_to_zero(name, rows.size() == 1 ? rows[0] : std::vector{value})) return true;
        if (!rows.empty()) define_list(name, rows, value);
        return !rows.empty();
    }

    /// NumPy and SymPy count from 0, and R and MATLAB from 1. Python and Julia share [1, 2, 3], so there the
    /// text must show it, by using the first entry or the last.
    std::size_t first_index(const Token& name, const Rows& rows, Tokens value) {
        if (value[0].qualified || uses_index_zero_) return 0;
        const std::size_t count = std::max(rows.size(), rows[0].size());
        const auto highest = static_cast<std::size_t>(uses_[name.text].highest_index);
        const bool is_of_matlab =
            value[0].is("[") && (!has_symbol(inside(value), ",") || has_symbol(inside(value), ";"));
        if (highest == 0 || highest >= count || is_of_matlab || value[0].is_word("c")) return 1;
        const auto ranges = [&](std::size_t first) {
            return (rows.size() > 1 ? fmt::format("{}..{}, ", first, first + rows.size() - 1) : "") +
                   fmt::format("{}..{}", first, first + rows[0].size() - 1);
        };
        fail(name.span,
             "'{0}' could count from 0, as in Python, or from 1, as in Julia. Declare it as 'let {0}[{1}] = "
             "[...]' or as 'let {0}[{2}] = [...]'",
             name.text, ranges(0), ranges(1));
    }

    void define_list(const Token& name, const Rows& rows, Tokens value) {
        const Span span = span_of(value);
        const std::size_t first = first_index(name, rows, value);
        if (value[0].text == "array" || value[0].is("{")) text_.has_elementwise_arrays = true;
        defined_.insert(name.text);
        std::string ranges;
        const auto put_range = [&](std::size_t count) {
            const std::string& last = text_.new_words.emplace_back(std::to_string(first + count - 1));
            put(Kind::symbol, ranges.empty() ? "[" : ",", name.span);
            put(Kind::number, first == 0 ? "0" : "1", name.span);
            put(Kind::symbol, "..", name.span);
            put(Kind::number, last, name.span);
            ranges += fmt::format("{}{}..{}", ranges.empty() ? "" : ", ", first, last);
        };
        put(Kind::name, "let", name.span);
        put({&name, 1});
        if (rows.size() > 1) put_range(rows.size());
        put_range(rows[0].size());
        for (const std::string_view sign : {"]", "=", "["})
            put(Kind::symbol, sign, sign == "[" ? span : name.span);
        bool has_names = false;
        for (const std::vector<Tokens>& row : rows) {
            if (row.size() != rows[0].size() || row.empty())
                fail(span, "the rows of '{}' differ in length. Give each as many entries", name.text);
            for (const Tokens entry : row) {
                has_names = has_names || (entry.size() > 1 && std::ranges::any_of(entry, &Token::is_name));
                put(entry);
                put(Kind::symbol, ",", span);
            }
        }
        put(Kind::symbol, "]", span);
        finish();
        source_.note(
            "list", name.span,
            fmt::format("'{0}' is read as the list {0}[{1}], counted from {2}", name.text, ranges, first));
        if (has_names && rows.size() == 1)
            remember_if_unused(name, fmt::format("for k in {}: {}[k] = 0", ranges, name.text));
    }

    std::vector<Tokens>& statements_;
    const std::vector<Token>& solved_;
    PastedText& text_;
    Source& source_;
    std::vector<Tokens> all_;
    NameSet unanswered_;  ///< Names that a solver was called on, and that have no equation yet.
    NameSet defined_;
    std::unordered_map<std::string_view, Uses> uses_;
    bool is_surveyed_ = false;
    bool uses_index_zero_ = false;
    std::vector<Token> making_;
};

}  // namespace

void read_definitions(std::vector<Tokens>& statements, const std::vector<Token>& solved, PastedText& text,
                      Source& source) {
    Definer(statements, solved, text, source).run();
}

}  // namespace rootsweep::language
