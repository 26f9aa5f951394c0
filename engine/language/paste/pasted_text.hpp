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
// They change only forms that the language itself would refuse.

namespace rootsweep::language {

using NameSet = std::unordered_set<std::string_view>;

/// It points into the text, and must not be copied.
struct PastedText {
    std::vector<Token> tokens;
    NameSet declared;  ///< By `var`, `param`, `let` or `complex`.
    NameSet symbols;   ///< Known to be values and no functions, as after `syms`, though not declared.
    /// What to say if the text turns out to ask for nothing: it defines something, but never sets it to zero.
    std::optional<Fault> unused_definition;

    std::deque<std::string> new_words;
    std::deque<std::vector<Token>> new_statements;
};

/// Spells LaTeX's commands in plain tokens, and drops its layout. A command that it does not know
/// becomes an invalid token.
void translate_latex(PastedText& pasted, std::string_view text);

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

}  // namespace rootsweep::language
