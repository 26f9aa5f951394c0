#pragma once

#include <unordered_map>
#include <unordered_set>

#include "model/syntax/lexer.hpp"
#include "model/syntax/syntax.hpp"

namespace rootsweep::language {

struct Clause;

/// What the text declares. It decides whether `a(x + 1)` is a call or a product.
struct Declarations {
    struct Entry {
        const Clause* function = nullptr;
        std::size_t indices = 0;
        Span span;
    };

    std::unordered_map<std::string_view, Entry> names;
    bool has_complex = false;

    const Entry* find(std::string_view name) const {
        const auto found = names.find(name);
        return found == names.end() ? nullptr : &found->second;
    }
};

using Locals = std::unordered_set<std::string_view>;

/// Spells out what people leave implied, and refuses what could be read in two ways. Throws Fault.
/// `locals` are the arguments and loop indices of the statement.
std::vector<Piece> tidy(Tokens tokens, const Declarations& declarations, const Locals& locals,
                        Source& source);

/// The pieces as text, shortened when very long.
std::string spell(const std::vector<Piece>& pieces);

}  // namespace rootsweep::language
