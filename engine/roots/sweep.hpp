#pragma once

#include <functional>
#include <span>

#include "roots/root_table.hpp"
#include "sweep/engine.hpp"

namespace rootsweep {

struct Tally {
    std::uint64_t starts = 0;
    OutcomeCounts outcomes{};  ///< They add up to `starts`.
    double compile_seconds = 0;
    double sweep_seconds = 0;  ///< From the first launch until every start is counted.

    Tally& operator+=(const Tally& other);
};

struct SweepObserver {
    /// Called after each launch, with the totals of this sweep so far. It may read the table.
    std::function<void(const Tally&)> progress;
    /// Receives every start's final fate, in index order.
    std::function<void(std::uint64_t first_index, std::span<const Fate>)> fates;
};

struct Sweep {
    Iteration iteration;
    Starts starts;
    IndexRange range;
    /// Add each start to its root's hits. Off for starts that would bias the shares.
    bool counts_hits = true;
    bool may_stand_in = false;  ///< As for a Job.
};

/// Whether these starts are a parameter plane over which the roots move. No table can then tell them apart:
/// every start that reaches a root in the box gets the id 0, and the table stays empty.
bool roots_move(const Problem& problem, const Starts& starts);

/// Runs the starts, has the table judge every endpoint that it does not know, and counts the outcomes.
/// It goes in rounds of fixed index ranges, so on one kind of device the result does not depend on threads or
/// timing. It ends early, with what is counted so far, when `stop` falls due or the table is full.
Tally sweep(Engine& engine, RootTable& table, const Sweep& request, const SweepObserver& observer = {},
            const Stop& stop = {});

}  // namespace rootsweep
