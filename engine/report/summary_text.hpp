#pragma once

#include <string>

#include "base/names.hpp"
#include "roots/solve.hpp"

namespace rootsweep {

/// "48.0 M a second".
std::string speed_text(const Tally& tally);
/// ": 2 certified, 1 singular", for the counts that are not zero.
std::string counts_text(std::span<const std::uint64_t> counts, std::span<const std::string_view> names);

/// The same for the statuses of roots or minima.
std::string verdicts_text(const auto& found) {
    std::vector<std::uint64_t> counts(names_of<Status>().size());
    for (const auto& one : found) ++counts[static_cast<std::size_t>(one.status)];
    return counts_text(counts, names_of<Status>());
}

/// A search's roots, then this text of its `minima`, and its conclusion. `digits` is as in RootDetail.
std::string findings_text(const Problem& problem, const Summary& summary, int digits,
                          const std::string& minima);
/// How its starts ended. `success` is the word for those that found something.
std::string tally_text(const Summary& summary, std::string_view success, double seconds);

}  // namespace rootsweep
