#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "roots/proof/prove.hpp"
#include "roots/sweep.hpp"

namespace rootsweep {

struct Discovery {
    std::uint64_t starts = 0;
    std::size_t roots = 0;
};

/// What a search found, and why it stopped.
struct Summary {
    std::vector<Root> roots;  ///< Sorted by their coordinates.
    std::vector<Minimum> minima;
    std::vector<SolutionSet> solution_sets;
    Tally tally;  ///< Of the starts from the sampler.
    std::uint64_t aimed_starts =
        0;  ///< Further starts, aimed at what the sampler misses. They count as no hits.
    std::uint64_t uniform_starts = 0;    ///< A root's share of the starts is its hits over these.
    std::vector<Discovery> discoveries;  ///< Roots found against starts tried.
    std::optional<Proof> proof;
    Ending ending = Ending::interrupted;
    /// In words: proved complete, or how large a basin could have gone unseen, or what happened instead of a
    /// root.
    std::string conclusion;
    std::vector<std::string> notes;
    Backend backend = Backend::cpu;
    double total_seconds = 0;

    bool non_isolated() const { return !solution_sets.empty(); }
    bool complete() const { return proof && proof->complete; }
};

/// Called on the solving thread, a few times a second at most, with what is known so far.
using SolveProgress = std::function<void(const Summary&)>;

/// Finds the roots in the box. A stop returns what was found so far. `options.device` is not read.
Summary solve(Engine& engine, const Problem& problem, const Options& options,
              const SolveProgress& progress = {}, const Stop& stop = {});

/// The same, adding to a table that the caller keeps.
Summary solve(Engine& engine, RootTable& table, const Options& options, const SolveProgress& progress = {},
              const Stop& stop = {});

/// Goes on from an `earlier` search of this table with a proof, for as long as the time limit allows.
Summary prove_further(Engine& engine, RootTable& table, Options options, const Summary& earlier,
                      const SolveProgress& progress, const Stop& stop);

/// The summary of a sweep that the caller ran, such as a picture's.
Summary summarise(Engine& engine, const RootTable& table, const Tally& tally, Ending ending);

}  // namespace rootsweep
