#pragma once

#include <functional>
#include <span>

#include "search/search.hpp"
#include "study/point.hpp"

namespace rootsweep {

/// Searches for roots at many sets of parameter values at once, which are a dimension of each launch.
/// `results` has one entry for each set, and its roots come out unsorted. All must outlive the search.
class PointSearch : public Search {
public:
    /// How hard to look when the options do not give the number of starts.
    struct Effort {
        int starts_per_unknown = 64;
        /// No neighbour will make up for a miss, so a set with few or no hits gets a second method too.
        bool stands_alone = false;
    };

    /// The same number of starts for each set.
    struct Pass {
        Iteration iteration;
        Starts starts;  ///< `given` and `plane` count on from set to set.
        std::uint64_t starts_per_set = 1;
        bool ignore_box = false;
        std::span<Fate> fates;  ///< If not empty, it receives those of all the starts.
    };

    PointSearch(Engine& engine, const Problem& problem, const Options& options, const ParameterSets& sets,
                std::span<PointResult> results, Stop stop);

    /// Samples the box for each set. Returns how many of the first sets are done: all, unless stopped.
    /// `progress` gets that number as it grows.
    std::size_t sample(Effort effort, const std::function<void(std::size_t)>& progress = {});

    /// Runs the pass on the listed sets. Returns how many of them are done.
    std::size_t run(const Pass& pass, std::span<const std::size_t> members);

    /// Takes the sets as a grid of lines of `length`, and tries each root as a guess at those neighbours
    /// that have fewer, until no more turn up.
    void seed_neighbours(std::size_t length);

    /// How many sets to take at a time, for prompt progress and bounded memory.
    std::size_t sets_at_a_time(std::uint64_t starts_per_set) const;

private:
    void sample_further(Effort effort, Pass pass, std::vector<std::size_t> members);
    bool seed_lines(std::size_t lines, std::size_t line_stride, std::size_t length, std::size_t stride);

    const Problem& problem_;
    const ParameterSets& sets_;
    std::span<PointResult> results_;
};

/// The `count` indices from `first` on.
std::vector<std::size_t> consecutive(std::size_t first, std::size_t count);

}  // namespace rootsweep
