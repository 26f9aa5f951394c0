#pragma once

#include <string>

#include "cli/command.hpp"
#include "cli/invocation.hpp"
#include "io/root_columns.hpp"

namespace rootsweep::cli {

/// `--digits N`, and its value: 0 when it is not given.
Flag digits_flag();
int wanted_digits(const Invocation& invocation);

/// "1.05 M starts, 48.0 M a second, 3 roots", for the progress line.
std::string progress_text(const Tally& tally, std::size_t roots);

Json root_json(const Problem& problem, const Root& root, std::uint64_t uniform_starts, int digits);
/// Prints the JSON of `solve` and `basins`, with the members of `more` at its end.
void print_summary_json(Invocation& invocation, const Summary& summary, const Json& more = {});

/// The roots as a table, or one under another when they have too many coordinates for a line.
std::string roots_text(const RootColumns& columns, std::span<const Root> roots);
/// The readable report of `solve` and `basins`.
std::string summary_text(Invocation& invocation, const Summary& summary);

}  // namespace rootsweep::cli
