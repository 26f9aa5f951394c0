#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sweep/engine.hpp"

namespace rootsweep {

/// Some starts to run.
struct Sweep {
    Iteration iteration;
    Starts starts;
    IndexRange range;
    /// Add each start to its basin's hits. Off for starts that would bias the shares.
    bool counts_hits = true;
    bool may_stand_in = false;  ///< As for a Job.
};

/// What a picture needs to know of a root, a minimum or an attractor.
struct Basin {
    int id = 0;             ///< What the fates of its starts name.
    std::vector<double> x;  ///< Its place, or the middle of its range.
    std::uint64_t hits = 0;
    std::optional<Status> status;  ///< Absent for what is no single point.
};

/// Of roots or of minima.
template <class Points>
std::vector<Basin> basins_of(const Points& points) {
    std::vector<Basin> basins;
    basins.reserve(points.size());
    for (const auto& point : points) basins.push_back({point.id, point.x, point.hits, point.status});
    return basins;
}

/// Where starts end: the roots, the minima or the attractors that are known so far. It tells a kernel how to
/// recognise those, and judges the endpoints that the kernel could not place. `sweep` needs no more than
/// this, so it serves every kind of answer. Use a table from one thread at a time.
class EndpointTable {
public:
    /// Consecutive starts that all meet the table as it is now.
    struct Round {
        Problem problem;  ///< What the kernel runs.
        Job job;          ///< Valid until the next round.
        std::uint64_t most_starts = UINT64_MAX;
    };

    virtual ~EndpointTable() = default;

    virtual const Problem& problem() const = 0;
    /// As `Engine::prepare`, for the kernel of this sweep.
    virtual Preparation prepare(Engine& engine, const Sweep& request, const Stop& stop) const = 0;
    /// How many starts to try first, spread thinly and not counted, to find most basins while that is cheap.
    virtual std::uint64_t scouts(const Sweep& request) const = 0;
    /// The round from `first` on. `previous` is the last one's `most_starts`, or 0.
    virtual Round next_round(Engine& engine, const Sweep& request, std::uint64_t first,
                             std::uint64_t previous, const Stop& stop) = 0;
    /// Judges a launch's candidates, corrects their fates, and adds its starts to `counts`. Returns how many
    /// of the first starts are final. The others are run again in a new round, unless `stop` is due.
    virtual std::uint64_t take(const LaunchResult& launch, bool counts_hits, OutcomeCounts& counts,
                               const Stop& stop) = 0;
    /// It takes no more, so a sweep ends.
    virtual bool full() const { return false; }

    /// Of `basins`, perhaps with some that are not listed.
    virtual std::size_t size() const = 0;
    /// What a fate's `root` names where its outcome is `root`, in the order that lists have.
    virtual std::vector<Basin> basins() const = 0;
    /// The same where its outcome is `limit`: the cycles that catch a solver's starts.
    virtual std::vector<Basin> cycles() const { return {}; }
    /// The iterations that a start usually takes, if those may be hundreds. Otherwise 0.
    virtual int usual_iterations() const { return 0; }

    /// How files name a basin, and each Outcome.
    virtual std::string_view basin_title() const { return "root"; }
    virtual std::span<const std::string_view> outcome_names() const { return names_of<Outcome>(); }
};

}  // namespace rootsweep
