#pragma once

#include "language/syntax/declarations.hpp"

namespace rootsweep::language {

using Locals = std::unordered_set<std::string_view>;

/// Spells out what people leave implied, and refuses what could be read in two ways. Throws Fault.
/// `locals` are the arguments and loop indices of the statement.
std::vector<Piece> spell_out(Tokens tokens, const Declarations& declarations, const Locals& locals,
                             Source& source);

/// The pieces as text, shortened when very long.
std::string text_of(const std::vector<Piece>& pieces);

}  // namespace rootsweep::language
