#pragma once

#include <optional>

#include "roots/judge/refine.hpp"

namespace rootsweep {

/// What surrounds a root or a hole, at distances too small for starts in doubles to be of use.
struct ClusterSearch {
    std::vector<Limit> neighbours;
    double clear_radius =
        0;  ///< Against the scales. Newton's method returns from all that was tried within it.
};

/// At a distance t from a root of multiplicity m, Newton's step is t/m long, and the roots of a cluster add
/// up when seen from outside it. So neighbours lie at just those distances where the apparent multiplicity
/// changes. This finds them by bisection, from 2^-8 down to 2^log2_nearest.
ClusterSearch search_cluster(const Problem& problem, const Limit& centre, const RefineOptions& options,
                             double log2_nearest);

/// The apparent multiplicity very close to a root, if it is a whole number.
std::optional<int> multiplicity_of(const Problem& problem, const Limit& root, const RefineOptions& options);

}  // namespace rootsweep
