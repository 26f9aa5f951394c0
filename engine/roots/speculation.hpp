#pragma once

#include <optional>
#include <vector>

#include "roots/findings.hpp"
#include "roots/judge/cluster_search.hpp"

namespace rootsweep {

/// At a time, one on each thread. The first waits for the slowest, and what it finds makes many of the others
/// needless.
inline constexpr std::size_t most_speculated = 16;

/// The work in high precision on one point. It may be done before the point's turn and on any thread, since
/// `path` tells later where the table's new regions would have ended it.
struct SpeculativeResult {
    std::vector<std::vector<double>> path;
    bool met_a_region = false;  ///< At the end of the path. The judgement then means nothing.
    Judgement judgement;
    std::optional<ClusterSearch> cluster;  ///< Of a new root or hole that must have one.
};

/// Nothing may change `known` meanwhile. It may be null.
SpeculativeResult speculate(const Problem& problem, const std::vector<double>& x, double reach,
                            const Findings* known, const JudgeOptions& options, bool seeks_cluster = true);

/// The region whose root or hole Newton's method is known to reach from a point.
std::optional<int> destination_of(const Findings& known, std::span<const double> x);

}  // namespace rootsweep
