#include <array>

#include "formats/decode.hpp"
#include "language/syntax/outline.hpp"
#include "model/limits.hpp"

namespace rootsweep::language {
namespace {

// clang-format off
constexpr auto foreign_signs = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"%", "'%' could be a remainder, a percentage or a comment. Start a comment with '#', write a percentage as /100, "
          "and a remainder as mod(x, y)"},
    {"//", "'//' could be a division or a comment. Write '/' or '#'"},
    {"|", "'|' is not an operator. Write abs(x) for |x|, and '||' for 'or'"},
    {"!", "'!' is not an operator. Start a comment with '#', and write n! as prod(k in 1..n, k)"},
    {"∞", "a value or a range cannot be infinite. Write a large number"},
    {"°", "angles are in radians. Write 30° as 30*pi/180"},
    {".", "this '.' belongs to no number. Write '_' within a name, '*' for a product, and no prefix before a function"},
    {"~", "'~' is not an operator. For an equation, as in Julia's Symbolics, write '='"},
    {"≈", "'≈' is not an operator. For an equation write '='"},
    {"±", "'±' stands for two equations. Solve once with each sign, or write x = ±a as x^2 = a^2"},
    {"∑", "a sum is written as in sum(k in 1..n, u[k])"},
    {"∏", "a product is written as in prod(k in 1..n, u[k])"},
    {"∂", "a derivative is written as in diff(f, x), and a rate as x' = ..."},
    {"\\sum", "LaTeX's sum is written as in sum(k in 1..n, u[k])"},
    {"\\prod", "LaTeX's product is written as in prod(k in 1..n, u[k])"},
    {"\\log_", "for the base b write log(x)/log(b)"},
    {"\\partial", "a derivative is written as in diff(f, x), and a rate as x' = ..."},
    {"\\ddot", "only first-order rates are read. Write x' = v, and v' for the second derivative"},
    {"\\pm", "'\\pm' stands for two equations. Solve once with each sign, or write x = ±a as x^2 = a^2"},
    {"\\infty", "a value or a range cannot be infinite. Write a large number"},
    {"½", "write this fraction as (1/2)"}, {"¼", "write this fraction as (1/4)"}, {"¾", "write this fraction as (3/4)"},
    {"\"", "an equation holds no quoted text. Write it without the quotes, or start a comment with '#'"}});
// clang-format on

[[noreturn]] void refuse(const Token& token) {
    const std::string_view text = token.text;
    for (const auto& [sign, advice] : foreign_signs) {
        if (text == sign) fail(token.span, "{}", advice);
    }
    if (text.starts_with('\\'))
        fail(token.span,
             "this part of LaTeX is not read. Write it as a formula, with a plain name for a symbol");
    const auto code = static_cast<unsigned>(first_character(text).code);
    const bool visible = code > ' ' && (code < 0x7F || code > 0xA0);
    fail(token.span,
         "the character {}U+{:04X} has no meaning in an equation. Write what it stands for in plain signs, "
         "or start a comment with '#'",
         visible ? fmt::format("'{}' ", text) : "", code);
}

void match(std::vector<Token>& open, const Token& token) {
    if (token.opens()) open.push_back(token);
    if (std::ssize(open) > limits::nesting) {
        fail(token.span, "brackets are nested more than {} deep. Name some inner parts with 'let'",
             limits::nesting);
    }
    if (!token.closes()) return;
    if (open.empty())
        fail(token.span, "this '{}' closes no bracket. Remove it, or add the opening one", token.text);
    const std::string_view wanted = open.back().is("(") ? ")" : open.back().is("[") ? "]" : "}";
    if (!token.is(wanted)) {
        fail(token.span, "this '{}' does not match the '{}' before it. Write '{}'", token.text,
             open.back().text, wanted);
    }
    open.pop_back();
}

}  // namespace

std::vector<Tokens> split_statements(std::vector<Token>& tokens) {
    std::vector<Tokens> statements;
    std::vector<Token> open;
    std::size_t first = 0;
    std::size_t kept = 0;
    bool runs_on = false;
    bool follows_loop = false;
    const auto finish = [&] {
        if (kept > first) statements.emplace_back(tokens.data() + first, kept - first);
        first = kept;
    };
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        const Token token = tokens[at];
        if (token.kind == Token::Kind::invalid) refuse(token);
        if (token.kind == Token::Kind::quoted &&
            kind_of({tokens.data() + first, kept - first}) != Statement::Kind::data)
            refuse(implied(Token::Kind::invalid, "\"", token.span));
        if (token.kind == Token::Kind::comment) continue;
        if (token.kind == Token::Kind::line_end) {
            follows_loop = false;
            if (open.empty() && !runs_on) finish();
        } else if (token.is("\\")) {
            const Token::Kind after = at + 1 < tokens.size() ? tokens[at + 1].kind : Token::Kind::line_end;
            if (after != Token::Kind::line_end && after != Token::Kind::comment) {
                fail(token.span,
                     "this sign only continues a statement from the end of a line. Write '&&' for "
                     "'and', '..' in an index range, and A*x = b for A\\b");
            }
            runs_on = true;
        } else if (token.is(";") && open.empty()) {
            follows_loop = follows_loop || starts_loop({tokens.data() + first, kept - first});
            runs_on = false;
            finish();
        } else {
            if (follows_loop)
                fail(token.span, "a loop repeats only one statement. Put this one on a line of its own");
            if (token.is_name() && token.text.size() > limits::name_bytes) {
                fail(token.span, "this name is longer than {} bytes. Shorten it", limits::name_bytes);
            }
            match(open, token);
            runs_on = token.wants_more();
            tokens[kept++] = token;
        }
    }
    if (!open.empty())
        fail(open.back().span, "this '{}' is never closed. Add the closing bracket", open.back().text);
    finish();
    return statements;
}

}  // namespace rootsweep::language
