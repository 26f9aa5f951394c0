#pragma once

#include "language/paste/pasted_text.hpp"

namespace rootsweep::language {

/// Spells d²x/dt² and the like with primes, and then every dx/dt of such an x too. Nothing changes if `d` or
/// `dt` is declared.
std::vector<Tokens> with_primes(std::vector<Tokens> statements, PastedText& text);

}  // namespace rootsweep::language
