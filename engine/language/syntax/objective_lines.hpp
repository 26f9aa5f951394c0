#pragma once

#include "language/syntax/outline.hpp"

// The outline of `data`, `fit`, `loglik`, `minimize` and `maximize`.

namespace rootsweep::language {

/// Reads the tokens after the keyword. A `data` line gets one clause, with a target for each column. A `fit`
/// line's values are its two sides, sigma, the robust loss's threshold and the weight; the last three may be
/// empty.
void read_objective_line(Tokens tokens, Statement& statement);

/// The files that a text's `data` lines name, whether or not the rest of it can be read.
std::vector<std::string> data_paths(std::string_view text);

/// Where `omit` stands in the tokens of a `data` line; or their number.
std::size_t find_omit(Tokens tokens);

}  // namespace rootsweep::language
