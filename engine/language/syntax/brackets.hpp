#pragma once

#include "language/syntax/lexer.hpp"

// Finding one's way in a run of tokens by its brackets.

namespace rootsweep::language {

/// The position of the first token outside all brackets that is `wanted`, or the size.
template <typename Predicate>
std::size_t find_outside(Tokens tokens, Predicate wanted) {
    int depth = 0;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        depth -= tokens[at].closes();
        if (depth == 0 && wanted(tokens[at])) return at;
        depth += tokens[at].opens();
    }
    return tokens.size();
}

std::size_t find_symbol(Tokens tokens, std::string_view symbol);

inline bool has_symbol(Tokens tokens, std::string_view symbol) {
    return find_symbol(tokens, symbol) < tokens.size();
}

/// Removes and returns what lies before position `at`, and removes the separator there.
Tokens take_until(Tokens& tokens, std::size_t at);

/// Removes a leading pair of brackets, and returns it with what it holds. One left open takes all.
Tokens take_brackets(Tokens& tokens);

Tokens inside(Tokens group);

/// Whether one pair of brackets holds all the rest.
bool is_bracketed(Tokens tokens);

/// The parts between commas (or the semicolons that end a matrix's rows). A last comma is allowed. Throws
/// Fault.
std::vector<Tokens> split_list(Tokens tokens);

}  // namespace rootsweep::language
