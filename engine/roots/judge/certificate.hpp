#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "roots/judge/refine.hpp"

namespace rootsweep {

struct Certificate {
    IntervalVector enclosure;
    IntervalVector unique_in;
};

/// Krawczyk's test in MPFI at the limit's own precision, with about the widest box that passes. With more
/// equations than unknowns it speaks of the most independent ones only.
std::optional<Certificate> certify(const Problem& problem, const Limit& limit,
                                   std::span<const double> scales);

/// The same test on the narrowest box that the limit allows, which gives the tightest enclosure of a root.
std::optional<IntervalVector> enclose_tightly(const Problem& problem, const Limit& limit,
                                              std::span<const double> scales);

inline bool holds(const IntervalVector& outer, const IntervalVector& inner) {
    return std::ranges::equal(outer, inner,
                              [](const Interval& a, const Interval& b) { return a.contains(b); });
}

}  // namespace rootsweep
