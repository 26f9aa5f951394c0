#include <algorithm>
#include <array>
#include <unordered_set>

#include "formats/decode.hpp"
#include "language/editing.hpp"
#include "language/syntax/builtins.hpp"
#include "language/syntax/outline.hpp"

namespace rootsweep {
namespace {

using namespace language;

using Usage = std::pair<std::string_view, std::string_view>;

constexpr auto keywords = std::to_array<Usage>({
    {"var", "var x = guess in [low, high]"},
    {"complex", "complex z in [low, high] x [low, high]"},
    {"param", "param a = value in [low, high]"},
    {"let", "let s = expression, or let f(u) = expression"},
    {"show", "show expression"},
    {"next", "next x = expression, or next name: x = expression"},
    {"start", "start x = formula of the parameters, or start from steady state with dose = 0"},
    {"data", "data t, y from \"file.csv\", or from [[0, 1.2], [1, 0.7]]"},
    {"fit", "fit y = model, and then perhaps sigma dy, weight w, robust s or poisson"},
    {"loglik", "loglik expression: one row's log-likelihood"},
    {"shared", "shared k1, k2: the unknowns that all groups of 'by' have in common"},
    {"minimize", "minimize expression, or minimize sum(expression) over the rows of data"},
    {"maximize", "maximize expression"},
    {"time", "time t, time t in [0, 100], or time t period 2*pi/w"},
    {"when", "when condition: x = new value, y = new value"},
    {"for", "for k in 1..n: statement"},
    {"in", "in [low, high]"},
    {"periodic", "var a in [-pi, pi] periodic"},
});

TokenKind kind_of_name(Tokens tokens, std::size_t at) {
    const Token& token = tokens[at];
    const Token& before = token_at(tokens, at - 1);
    const Token& after = token_at(tokens, at + 1);
    const bool starts = at == 0 || before.kind == Token::Kind::line_end || before.is(";") || before.is(":");
    if (starts &&
        (starts_loop(tokens.subspan(at)) || kind_of(tokens.subspan(at)) != Statement::Kind::relation))
        return TokenKind::keyword;
    if (after.is("(") && find_builtin(token.text)) return TokenKind::function;
    const bool follows_operand = before.closes() || before.is_name() || before.kind == Token::Kind::number;
    if (follows_operand && (token.is_word("in") || token.is_word("log") || token.is_word("periodic")))
        return TokenKind::keyword;
    if (follows_operand && token.is_one_of("from omit sigma weight poisson robust"))
        return TokenKind::keyword;
    if ((follows_operand || before.is("->")) && token.text == "at") return TokenKind::keyword;
    if ((before.is_word("from") && token.is_word("steady")) ||
        (before.is_word("steady") && token.is_word("state")) ||
        (follows_operand && token.is_one_of("if with")))
        return TokenKind::keyword;
    if (before.is(",") && token.is_one_of("initially jointly revocable")) return TokenKind::keyword;
    if (before.kind == Token::Kind::quoted && token.is_one_of("from by")) return TokenKind::keyword;
    if (before.is("]") && token.is_word("x") && after.is("[")) return TokenKind::keyword;
    return token.text == "pi" || token.qualified ? TokenKind::constant : TokenKind::name;
}

TokenKind kind_of_token(Tokens tokens, std::size_t at) {
    const Token& token = tokens[at];
    if (token.is_name()) return kind_of_name(tokens, at);
    if (token.opens() || token.closes()) return TokenKind::bracket;
    if (token.kind == Token::Kind::number || token.kind == Token::Kind::superscript) return TokenKind::number;
    if (token.kind == Token::Kind::quoted) return TokenKind::constant;
    if (token.kind == Token::Kind::comment) return TokenKind::comment;
    return token.kind == Token::Kind::symbol ? TokenKind::symbol : TokenKind::invalid;
}

/// The functions whose names the text seems to have taken: it gives them a value or a range.
std::unordered_set<std::string_view> hidden_functions(Tokens tokens) {
    std::unordered_set<std::string_view> names;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        const Builtin* builtin = tokens[at].is_name() ? find_builtin(tokens[at].text) : nullptr;
        const bool is_taken = token_at(tokens, at - 1).is_word("let") || token_at(tokens, at + 1).is("=") ||
                              token_at(tokens, at + 1).is_word("in");
        if (builtin && is_taken) names.insert(tokens[at].text);
    }
    return names;
}

}  // namespace

std::vector<HighlightToken> highlight_tokens(std::string_view text) {
    const std::vector<Token> tokens = tokenize(text);
    std::size_t byte = 0;
    int unit = 0;
    const auto advance_to = [&](std::size_t wanted) {
        while (byte < wanted) {
            const Character character = first_character(text.substr(byte));
            byte += character.bytes;
            unit += character.code > 0xFFFF ? 2 : 1;
        }
        return unit;
    };
    const std::unordered_set<std::string_view> hidden = hidden_functions(tokens);
    std::vector<HighlightToken> highlights;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        if (tokens[at].kind == Token::Kind::line_end) continue;
        const int start = advance_to(tokens[at].span.begin);
        const bool is_hidden = !tokens[at].qualified && hidden.contains(tokens[at].text);
        highlights.push_back({is_hidden ? TokenKind::name : kind_of_token(tokens, at), start,
                              advance_to(tokens[at].span.end) - start});
    }
    return highlights;
}

std::vector<Completion> completions(std::string_view text) {
    std::vector<Completion> list;
    std::unordered_set<std::string_view> listed;
    const auto add = [&](std::string_view word, TokenKind kind, std::string_view usage) {
        const std::size_t end = kind == TokenKind::function ? usage.find(": ") : usage.npos;
        const std::string help(end == usage.npos ? "" : usage.substr(end + 2));
        if (listed.insert(word).second)
            list.push_back({std::string(word), kind, std::string(usage.substr(0, end)), help});
    };
    for (const auto& [word, usage] : keywords) add(word, TokenKind::keyword, usage);
    for (const Builtin& builtin : builtins()) add(builtin.name, TokenKind::function, builtin.help);
    add("pi", TokenKind::constant, "3.14159…");
    add("e", TokenKind::constant, "2.71828…");
    const std::vector<Token> tokens = tokenize(text);
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        if (kind_of_token(tokens, at) == TokenKind::name) add(tokens[at].text, TokenKind::name, "");
    }
    return list;
}

}  // namespace rootsweep
