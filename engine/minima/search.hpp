#pragma once

#include "minima/minimum.hpp"
#include "proof/proof.hpp"
#include "search/box_search.hpp"

namespace rootsweep {

struct MinimaSummary : SearchRecord {
    std::vector<Minimum> minima;       ///< Best first.
    std::optional<Proof> proof;        ///< That the first is the global one.
    std::vector<double> stray_values;  ///< As for `waterfall_of`.
    bool is_profiling = false;  ///< Of progress: the minima are judged, and the best one's profiles grow.
};

/// Called on the working thread, a few times a second at most. The minima are not judged yet.
using MinimaProgress = std::function<void(const MinimaSummary&)>;

/// How hard to look, when the options do not give the number of starts.
struct MinimaEffort {
    double share = 1;    ///< Of the starts and the high precision that a search by itself gets.
    Points seeds;        ///< Further starts, such as the minima at nearby values of the parameters.
    bool proves = true;  ///< A short proof is tried, or the one that the options ask for. So are profiles.
    bool is_for_plots = false;  ///< The waterfall is wanted, and profiles unless they would take long.
};

/// Finds and judges the local minima in the box. A stop returns what was found so far.
MinimaSummary find_minima(Engine& engine, const Problem& problem, const Options& options,
                          const MinimaProgress& progress = {}, const Stop& stop = {},
                          const MinimaEffort& effort = {});

/// The judged minimum that one descent from `start` leads to, if any.
MinimaSummary descend_from(Engine& engine, const Problem& problem, const Options& options,
                           const Points& start, const Stop& stop, double share);

/// Why a fit that has been asked for its profiles has none.
std::string why_no_profiles(const Objective& objective);

/// A fit with few enough rows to be swept from many starts, and otherwise the problem itself.
Problem with_few_rows(const Problem& problem, std::size_t most_rows);

}  // namespace rootsweep
