#pragma once

#include <optional>

#include "arithmetic/bounds.hpp"
#include "model/problem.hpp"

namespace rootsweep {

/// Ranges that are proved to hold every root, for all values of the parameters in these bounds. They are the
/// problem's own, with each assumed one made up to `most_growth` times as large. Nothing if none could be
/// proved.
std::optional<std::vector<Range>> confining_ranges(const Problem& problem, std::span<const Bounds> parameters,
                                                   double most_growth);

/// Whether it is proved that no root lies beyond the assumed ranges.
bool is_confined(const Problem& problem);

}  // namespace rootsweep
