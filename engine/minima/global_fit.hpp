#pragma once

#include "minima/minimum.hpp"
#include "search/box_search.hpp"

namespace rootsweep {

/// A minimum of a global fit.
struct GlobalMinimum {
    /// The figures of the whole fit. Its `x`, errors, intervals and profiles are those of the shared unknowns
    /// and then of each group's own. Its covariance is that of the shared ones, and it has no `show` values.
    Minimum whole;
    /// Each group as a fit of the text's unknowns, with its own part of the loss. Its errors allow for all
    /// groups.
    std::vector<Minimum> groups;
};

struct GlobalSummary : SearchRecord {
    std::vector<GlobalMinimum> minima;  ///< Best first.
    std::vector<double> stray_values;   ///< As for `waterfall_of`.
};

/// Called a few times a second at most. It has minima once they are described, while their profiles grow. For
/// the plots of a simulation it has the best so far before that.
using GlobalProgress = std::function<void(const GlobalSummary&)>;

/// The names of a point's coordinates: "k", and then "A[450]" for each group's key.
std::vector<std::string> global_names(const System& system, std::span<const std::string> keys);

/// Fits all the groups in the problem's data at once, with its objective's `shared` unknowns in common. A
/// stop returns what was found so far. `is_for_plots` is as in MinimaEffort. Throws InputError.
GlobalSummary fit_globally(Engine& engine, const Problem& problem, std::span<const std::string> keys,
                           const Options& options, bool is_for_plots, const GlobalProgress& progress = {},
                           const Stop& stop = {});

}  // namespace rootsweep
