#pragma once

#include <functional>
#include <span>

#include "sweep/endpoint_table.hpp"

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

/// Runs the starts, has the table judge every endpoint that it does not know, and counts the outcomes.
/// It goes in rounds of fixed index ranges, so on one kind of device the result does not depend on threads or
/// timing. It ends early, with what is counted so far, when `stop` falls due or the table is full.
Tally sweep(Engine& engine, EndpointTable& table, const Sweep& request, const SweepObserver& observer = {},
            const Stop& stop = {});

}  // namespace rootsweep
