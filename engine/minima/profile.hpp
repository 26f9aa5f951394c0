#pragma once

#include <functional>
#include <optional>

#include "minima/minimum.hpp"
#include "minima/probe.hpp"
#include "search/random.hpp"
#include "sweep/engine.hpp"

namespace rootsweep {

/// A fit of all unknowns but one.
struct HeldFit {
    int unknown = 0;
    std::vector<std::vector<double>> starts;  ///< All have the held value. The likeliest comes first.
    bool searches = false;                    ///< Other basins should be looked for too.
};

/// Returns the lowest point of each, whose value is infinite if none was defined and allowed. Throws
/// Cancelled.
using Refit = std::function<std::vector<Probe>(std::span<const HeldFit>)>;

/// Where profiles begin.
struct ProfileOrigin {
    std::vector<const Unknown*> unknowns;
    std::vector<char> is_linear;
    Probe best;
    std::vector<double> errors;
    double rise = 0;            ///< As in Intervals.
    std::vector<Reach> own;     ///< Likewise.
    std::vector<int> wanted;    ///< The others get an empty profile.
    bool is_simulated = false;  ///< Its losses are known only as well as an integration gives them.
};

struct Profiles {
    std::vector<Profile> each;
    std::optional<Probe> lower;  ///< A point that is clearly below the best. The walk ends there.
    bool is_complete = false;
};

using ProfileProgress = std::function<void(const std::vector<Profile>&)>;

/// Walks all the profiles at once, with one call of `refit` for each step. A stop leaves some ends unknown.
Profiles walk_profiles(const ProfileOrigin& origin, const Refit& refit, const ProfileProgress& progress = {});

/// Of a single fit, with all its unknowns wanted.
ProfileOrigin origin_of(const Summation& sums, const Minimum& best);

/// Fits by one sweep of the engine, and values from the sums in doubles. `minima` are the judged ones, best
/// first. All that it is given must outlive it.
Refit refit_by_sweep(Engine& engine, const Summation& sums, const Iteration& iteration,
                     std::span<const Minimum> minima, Random& random, const Stop& stop);

}  // namespace rootsweep
