#pragma once

#include "language/paste/pasted_text.hpp"

namespace rootsweep::language {

/// Gives `f(a, b) = ...` and `xs = [1, 2, 3]` their `let`, and sets to zero each name that a solver was
/// called on. Throws Fault.
void read_definitions(std::vector<Tokens>& statements, const std::vector<Token>& solved, PastedText& text,
                      Source& source);

}  // namespace rootsweep::language
