#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "language/syntax/source.hpp"

namespace rootsweep::language {

struct Token {
    /// Only a `data` line has `quoted` text.
    enum class Kind : std::uint8_t { name, number, superscript, symbol, comment, line_end, invalid, quoted };

    Kind kind = Kind::invalid;
    bool qualified = false;    ///< A name such as np.pi, which is built in whatever the text declares.
    bool escaped = false;      ///< A LaTeX command such as \sigma, named without its backslash.
    bool is_declared = false;  ///< It begins a statement, but the text declares it, so it is no keyword.
    Span span;
    std::string_view text;  ///< A symbol's plain spelling ("^" for "**"), a name without its prefix.

    bool is(std::string_view symbol) const { return kind == Kind::symbol && text == symbol; }
    bool is_name() const { return kind == Kind::name; }
    /// Whether it is this lower-case word, in any case.
    bool is_word(std::string_view word) const;
    /// The same, for any of the words between the spaces of `words`.
    bool is_one_of(std::string_view words) const;
    bool is_number() const { return kind == Kind::number; }
    bool is_invalid(std::string_view character) const { return kind == Kind::invalid && text == character; }
    bool touches(const Token& next) const { return span.end == next.span.begin; }
    /// Whether a statement that has come this far goes on in the next line.
    bool wants_more() const { return kind == Kind::symbol && !closes() && !is("'") && !is(","); }
    bool opens() const { return is("(") || is("[") || is("{"); }
    bool closes() const { return is(")") || is("]") || is("}"); }
    bool starts_operand() const {
        return (is_name() && !is_word("in")) || kind == Kind::number || opens() || is("√") || is("∛");
    }
};

using Tokens = std::span<const Token>;

/// A token that the text implies at `span`.
inline Token implied(Token::Kind kind, std::string_view text, Span span) {
    return {.kind = kind, .span = span, .text = text};
}

/// An invalid token beyond either end.
inline const Token& token_at(Tokens tokens, std::size_t at) {
    static constexpr Token none;
    return at < tokens.size() ? tokens[at] : none;
}

/// Takes any bytes and never fails: what is not of the language becomes an `invalid` token.
/// The tokens point into `text`.
std::vector<Token> tokenize(std::string_view text);

/// What a quoted token holds.
std::string_view unquoted(const Token& token);

/// A number or a superscript as `Literal::parse` takes it.
std::string decimal_of(std::string_view token_text);

inline Span span_of(Tokens tokens) {
    return tokens.empty() ? Span{} : tokens.front().span.to(tokens.back().span);
}

}  // namespace rootsweep::language
