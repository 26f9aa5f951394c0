#pragma once

#include "minima/minimum.hpp"
#include "minima/sums.hpp"
#include "sweep/engine.hpp"

// The losses at which all starts ended, in order. A long first step shows that the best fit was reached
// often, and so that a better one is unlikely to have been missed (Raue and others 2013).

namespace rootsweep {

struct WaterfallStep {
    double value = 0;  ///< As it is reported. NaN for the starts that have none, or whose value is not known.
    double starts = 0;  ///< An estimate, unless they reached a minimum.
    int minimum = -1;   ///< Its position, or -1.
};

/// Best first. The starts that reached a listed minimum are counted exactly. The others are shared out among
/// the `stray_values`, which are a sample of theirs.
std::vector<WaterfallStep> waterfall_of(const Objective& objective, std::span<const Minimum> minima,
                                        std::span<const double> stray_values, std::uint64_t starts);

/// The same for a search that has kept each start's F, as in `SearchRecord::losses`.
std::vector<WaterfallStep> waterfall_of(const Objective& objective, std::span<const Minimum> minima,
                                        std::span<const std::pair<double, std::uint64_t>> losses,
                                        std::uint64_t starts);

/// Runs the job's first `count` starts again, and returns the values of those that reach none of the minima.
std::vector<double> sample_strays(Engine& engine, const Summation& sums, const Job& job, std::uint64_t count,
                                  std::span<const Minimum> minima, const Stop& stop);

}  // namespace rootsweep
