#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "roots/homotopy/path_tally.hpp"
#include "roots/proof/prove.hpp"
#include "search/box_search.hpp"

namespace rootsweep {

/// What a search found, and why it stopped.
struct Summary : SearchRecord {
    std::vector<Root> roots;  ///< Sorted by their coordinates.
    std::vector<Minimum> minima;
    std::vector<SolutionSet> solution_sets;
    std::optional<Proof> proof;
    /// If the roots go on beyond any list: one that lies far outside the assumed ranges.
    std::vector<double> far_root;
    PathTally paths;
    std::uint64_t root_bound =
        0;  ///< Of polynomials: the most isolated complex roots, if paths were tracked.

    bool non_isolated() const { return !solution_sets.empty(); }
    bool complete() const { return proof && proof->covers_all(); }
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
Summary summarise(const RootTable& table, SearchRecord record, const Stop& stop);

}  // namespace rootsweep
