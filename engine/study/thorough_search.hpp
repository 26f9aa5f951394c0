#pragma once

#include <functional>

#include "study/point_search.hpp"

namespace rootsweep {

class PointJudge;
struct Proof;

std::size_t root_count(std::span<const PointResult> results);

/// What a scan did to find every root, and how that went.
struct Assurance {
    std::size_t full_searches = 0;
    std::size_t roots = 0;
    std::size_t missed = 0;    ///< Certified roots that none of their own set's starts reached.
    std::size_t unjudged = 0;  ///< Sets with endpoints that high precision had no time for.
    std::uint64_t fewest_starts = UINT64_MAX;  ///< Of any set.
    std::size_t sets = 0;
    std::size_t proved = 0;
    std::string obstacle;  ///< Why the first proof that failed did.

    void count(std::span<const PointResult> results);
};

/// The few starts that a scan can give each set miss the roots with small basins. These are the ways to find
/// such a root at *some* set, from where the scan spreads it to the others. All must outlive the search.
class ThoroughSearch : public Search {
public:
    /// Some sets of the scan, with a result for each.
    struct Part {
        const ParameterSets& sets;
        std::span<PointResult> results;
        /// Carries the roots that are new to the other sets. Empty where the sets are unrelated.
        std::function<void()> spread;
    };

    struct Effort {
        double seconds = 0;  ///< For full searches that find nothing new. The very first always runs.
        double usual_misses =
            0;  ///< A larger share of roots missed by their own sets' starts calls for more.
        bool always_aims = false;
    };

    ThoroughSearch(Engine& engine, const Problem& problem, const Options& options, Assurance& assurance,
                   Stop stop);

    /// Runs the text's guess at each of these sets, on the built-in kernel.
    void try_guess(const Part& part, std::span<const std::size_t> members);
    /// Tries the guess, full searches as `solve` makes them, and starts that are aimed to meet the
    /// conditions. With `options.starts`, only a guess that the text gives.
    void look_further(const Part& part, Effort effort);
    /// Points on the curves of a problem with one unknown more than equations, one after another.
    std::vector<double> points_on_curves(const Problem& curves);
    /// Sets `complete` for each set, within `seconds`. With `adopts`, roots that turn up join the results.
    void prove(const Part& part, double seconds, bool adopts = true);

    /// For sets that stand alone: each tries a quick proof, gets a full search where that fails, and has
    /// `complete`. With `options.starts` there is neither.
    void complete_each(const Part& part);

private:
    Proof prove_at(const Part& part, std::size_t set, PointJudge& judge, Engine& engine, const Stop& stop,
                   bool adopts) const;
    void prove_quickly(const Part& part, std::span<const std::size_t> members) const;
    std::size_t nearest_to_text(const ParameterSets& sets) const;
    bool search_fully(const Part& part, std::size_t set, const Stop& stop);
    void search_some_fully(const Part& part, std::vector<std::size_t> order, double seconds);
    void aim_in_rounds(const Part& part, const std::vector<std::size_t>& order, Effort effort);
    void aim(const Part& part, std::vector<std::size_t> order, int round, const Stop& stop);

    const Problem& problem_;
    Assurance& assurance_;
    double searching_seconds_ = 0;
    double earned_seconds_ = 0;
};

/// The time for all of a scan's proofs: what the time limit leaves, less a little to join their roots.
double proof_seconds(const Stop& stop);

}  // namespace rootsweep
