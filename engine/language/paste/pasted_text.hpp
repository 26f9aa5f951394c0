#pragma once

#include <deque>
#include <optional>
#include <unordered_set>

#include "language/syntax/brackets.hpp"

// People paste equations from programs and papers. Three passes over the tokens turn what has only one
// meaning into the language's own statements, and each token keeps its place in the text:
//
//     syms x y                          (skipped, with a note)
//     f(u) = \frac{u}{2}                let f(u) = ((u)/(2))
//     solve([f(x) == y, y == 3])        f(x) == y
//                                       y == 3
//
// What could mean two things is refused, and nothing that restricts the solutions is skipped.

namespace rootsweep::language {

using NameSet = std::unordered_set<std::string_view>;

/// It points into the text, and must not be copied.
struct PastedText {
    std::vector<Token> tokens;
    NameSet declared;  ///< By `var`, `param`, `let` or `complex`.
    NameSet symbols;   ///< Known to be values and no functions, as after `syms`, though not declared.
    /// What to say if the text turns out to ask for nothing: it defines something, but never sets it to zero.
    std::optional<Fault> unused_definition;
    /// What to say if the text has an equation to spare: a line may be the end of the one above.
    std::optional<Fault> doubtful_break;
    std::optional<Fault> refusal;  ///< The first fault that cleaning met.
    /// Statements for the ranges and assumptions of a program. They are not among `tokens`, which an editor
    /// may change in place.
    std::vector<Tokens> restrictions;
    bool has_elementwise_arrays = false;  ///< NumPy's or Mathematica's, where A*B is no matrix product.

    std::deque<std::string> new_words;
    std::deque<std::vector<Token>> new_statements;

    void refuse(Span span, const std::string& message) {
        if (!refusal) refusal.emplace(span, message);
    }
};

/// Spells LaTeX's commands in plain tokens, and drops its layout. A command that it does not know
/// becomes an invalid token.
void translate_latex(PastedText& pasted, std::string_view text);

/// Drops the "1.", "2." or "(1)", "(2)" before lines, if they count from one. Others become the `refusal`.
void drop_line_numbers(PastedText& text, const Source& source);

/// Throws Fault at a line whose leading sign could be a bullet, or go on from the line above.
void check_leading_signs(PastedText& text);

/// Stands before the bracket that holds what a solver was called on.
inline constexpr std::string_view solver_mark = "solve";

/// The tokens in plain spelling, without what a program or a page has around its equations: imports, prompts,
/// output, a solver's options. Never fails.
PastedText clean_text(std::string_view text, Source& source);

/// The statements of clean text, with lists of equations taken apart and definitions given their `let`.
/// Throws Fault.
std::vector<Tokens> plain_statements(PastedText& text, Source& source);

/// Takes the next statement from tokens whose brackets need not match, and with it what ends it.
Tokens take_rough_statement(Tokens& tokens);

bool is_relation_sign(const Token& token);

/// The position of a "<-" outside all brackets, with something on each side, or the size.
std::size_t find_arrow(Tokens statement);

/// The position of a "=", ":=" or "<-" outside all brackets, or the size.
std::size_t assignment_sign(Tokens statement);

/// What follows that sign. Empty for a statement that assigns nothing.
Tokens assigned_value(Tokens statement);

/// How many tokens the name or the element at the start takes. 0 if there is none.
std::size_t assigned_size(Tokens statement);

}  // namespace rootsweep::language
