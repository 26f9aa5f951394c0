// The one rule for keywords: a word that begins a statement is a keyword, unless the text declares that name.

#include <array>
#include <unordered_set>
#include <utility>

#include "language/syntax/outline.hpp"

namespace rootsweep::language {
namespace {

using Kind = Statement::Kind;

// clang-format off
constexpr auto keywords = std::to_array<std::pair<std::string_view, Kind>>({
    {"var", Kind::var}, {"complex", Kind::complex}, {"param", Kind::param}, {"let", Kind::let},
    {"show", Kind::show}, {"next", Kind::next}, {"start", Kind::start}, {"time", Kind::time},
    {"data", Kind::data}, {"fit", Kind::fit}, {"minimize", Kind::minimize}, {"minimise", Kind::minimize},
    {"maximize", Kind::maximize}, {"maximise", Kind::maximize}, {"when", Kind::event},
    {"loglik", Kind::loglik}, {"shared", Kind::shared}});
// clang-format on

bool may_be_keyword(const Token& word) {
    return word.is_name() && !word.escaped && !word.is_declared;
}

bool begins_statement(Tokens tokens, std::size_t at) {
    const Token& before = token_at(tokens, at - 1);
    return at == 0 || before.kind == Token::Kind::line_end || before.is(";") || before.is(":") ||
           before.is(">");
}

}  // namespace

bool starts_loop(Tokens statement) {
    return statement.size() > 1 && statement[0].is_word("for") && may_be_keyword(statement[0]) &&
           statement[1].is_name();
}

Kind kind_of(Tokens statement) {
    if (!may_be_keyword(token_at(statement, 0))) return Kind::relation;
    for (const auto& [word, kind] : keywords) {
        if (statement[0].is_word(word)) return kind;
    }
    return Kind::relation;
}

void mark_declared_names(std::span<Token> tokens) {
    std::unordered_set<std::string_view> declared;
    // Each statement's first word, and whether it declares names. That word is a keyword even in `var var`.
    std::vector<std::pair<std::size_t, bool>> openings;
    for (std::size_t at = 0, depth = 0; at < tokens.size(); ++at) {
        const Token& token = tokens[at];
        depth += token.opens() ? 1 : token.closes() && depth > 0 ? -1 : 0;
        if (depth > 0 || !token.is_name()) continue;
        if (!begins_statement(tokens, at)) {
            if (!openings.empty() && openings.back().second &&
                (openings.back().first == at - 1 || tokens[at - 1].is(",")))
                declared.insert(token.text);
            continue;
        }
        const Kind kind = kind_of(tokens.subspan(at));
        const Token& next = token_at(tokens, at + 1);
        openings.emplace_back(at, next.is_name() && (Statement{kind}.declares() || kind == Kind::time));
        // A line such as `start = 5` gives a name its meaning too.
        if (next.is("=") || next.is(":=") || (next.is("<") && token_at(tokens, at + 2).is("-")))
            declared.insert(token.text);
    }
    for (const auto& [at, declares] : openings)
        tokens[at].is_declared = !declares && declared.contains(tokens[at].text);
}

}  // namespace rootsweep::language
