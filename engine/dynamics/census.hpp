#pragma once

#include "dynamics/attractor_table.hpp"
#include "roots/root.hpp"
#include "sweep/sweep.hpp"

namespace rootsweep {

/// Where some starts went.
struct Census {
    DynamicalSystem::Kind kind = DynamicalSystem::Kind::flow;
    std::vector<Attractor> attractors;
    Tally tally;  ///< Its outcomes are those of a sweep of attractors, or for a solver that of roots.
    bool is_stiff = false;
    bool is_full = false;
    bool has_families = false;

    Census() = default;
    Census(const AttractorTable& table, const Tally& counted);

    /// The points that break a condition, or that a total moved out of the box, are no starts.
    std::uint64_t starts() const;
    double share(const Attractor& attractor) const { return share_of(attractor.hits, starts()); }
};

/// Follows starts from all over the box. `roots` are steady states or fixed points that are known. A stop
/// gives what was counted so far. Throws InputError.
Census take_census(Engine& engine, const Problem& problem, const Options& options,
                   std::span<const Root> roots, const std::function<void(const Census&)>& progress = {},
                   const Stop& stop = {});

}  // namespace rootsweep
