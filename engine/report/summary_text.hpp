#pragma once

#include <string>

#include "roots/solve.hpp"

namespace rootsweep {

/// "48.0 M a second".
std::string speed_text(const Tally& tally);

/// The roots and the conclusion alone.
std::string findings_text(const Problem& problem, const Summary& summary, int digits);

/// A search's roots, conclusion and starts, to be read. `digits` is as for RootColumns.
std::string summary_text(const Problem& problem, const Summary& summary, int digits, double seconds);

}  // namespace rootsweep
