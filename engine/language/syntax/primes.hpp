#pragma once

#include "language/paste/pasted_text.hpp"

namespace rootsweep::language {

/// Rewrites each `x'' = f` as two rates, of x and of a new name x', and joins that name's tokens wherever it
/// stands. Higher orders go the same way. The new tokens and names are kept in `text`. Throws Fault.
std::vector<Tokens> in_first_order(std::vector<Tokens> statements, PastedText& text);

}  // namespace rootsweep::language
