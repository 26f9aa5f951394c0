#pragma once

#include <memory>

#include "arithmetic/bounds.hpp"
#include "roots/homotopy/path_tally.hpp"
#include "search/random.hpp"
#include "sweep/homotopy.hpp"
#include "sweep/mixed.hpp"

namespace rootsweep {

/// What homotopy has shown of a system of polynomials. None of it depends on the ranges.
struct TrackedPaths {
    PathTally tally;
    /// Proved: with this many simple complex roots the system has no other root at all. 0 if none is known.
    std::uint64_t bound = 0;
    bool is_mixed_volume = false;  ///< Otherwise the bound is the product of the degrees.
    bool is_settled = false;       ///< A second look has borne out that the regular ends are all the roots.
    /// Where paths ended, as points of the problem. Of a real system, only the ends that may be real.
    Points simple;
    Points doubtful;
    /// Of a real system: enclosures of certified roots that are not real, which count towards the bound.
    std::vector<Box> not_real;
};

/// A given number of starts are the sampler's alone, and `lm` is after minima too.
inline bool suits_homotopy(const Options& options) {
    return !options.starts && options.iteration.method != Method::lm;
}

/// Tracks a path to each isolated root, from the cheaper of two start systems. It has no paths if the
/// equations are no polynomials, or if that would take longer than sampling is likely to.
std::shared_ptr<const TrackedPaths> track_paths(Engine& engine, const Problem& problem,
                                                const Options& options, const Stop& stop);

enum class Care {
    usual,
    /// With shorter steps, and further towards infinity.
    extra,
};

/// Where these paths end. `problem` is in complex unknowns. Errors count against each coordinate's size, but
/// against no less than a small share of `unit`.
Ends follow_paths(Engine& engine, const Problem& problem, Homotopy homotopy, const Points& starts,
                  double unit, Care care, const Stop& stop);

}  // namespace rootsweep
