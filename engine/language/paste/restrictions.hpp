#pragma once

#include <unordered_map>

#include "language/paste/pasted_text.hpp"

namespace rootsweep::language {

/// What a pasted program says of its unknowns outside the equations. Each part becomes one of the text's
/// `restrictions`, is known to change no solution, or is refused:
///
///     fzero(f, [0 100])                     var x in [0, 100]
///     x = symbols('x', positive=True)       x > 0
///     fsolve(f, 1, xtol=1e-9)               (nothing)
///     Solve[x^2 == 4, x, Integers]          (refused)
class Restrictions {
public:
    Restrictions(PastedText& text, Source& source) : text_(text), source_(source) {}

    /// Call it first with each ordinary line, since a solver's arguments may be names from any of them.
    void learn(Tokens line);
    /// `options` are the arguments after the equations.
    void add_call(const Token& solver, Tokens equations, Tokens options);
    /// `word`, such as "positive", is said of each of the `symbols`.
    void add_assumption(const Token& word, const std::vector<Token>& symbols);
    /// Call it last, once the text has its clean tokens.
    void finish();

private:
    struct Call;

    void learn_assignment(Tokens line);
    bool take_option(Call& call, Tokens option);
    bool take_keyword(Call& call, const Token& key, Tokens value);
    bool take_range(Call& call, Tokens range);
    Tokens value_of(Tokens tokens) const;
    const Token* only_unknown(Tokens equations) const;
    void add_range(const Token& name, Tokens low, Tokens high);

    PastedText& text_;
    Source& source_;
    std::unordered_map<std::string_view, Tokens> values_;
    std::unordered_map<std::string_view, Tokens> first_arguments_;  ///< Of the text's functions.
    std::vector<std::vector<Token>> conditions_;
};

}  // namespace rootsweep::language
