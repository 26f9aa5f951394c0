#pragma once

#include "dynamics/attractor_table.hpp"

namespace rootsweep {

/// A table for the attractors that this iteration asks for, or none. Throws InputError.
std::optional<AttractorTable> attractor_table_for(const Problem& problem, const Iteration& iteration);

/// What the starts of a picture lead to: roots, a flow's or a map's attractors, or roots and a solver's
/// cycles. It refers to the tables.
struct Destinations {
    RootTable& roots;
    AttractorTable* attractors = nullptr;

    Destinations(RootTable& root_table) : roots(root_table) {}
    Destinations(RootTable& root_table, std::optional<AttractorTable>& attractor_table)
        : roots(root_table), attractors(attractor_table ? &*attractor_table : nullptr) {}

    /// The basins are those of attractors, and the table of roots stays empty.
    bool are_attractors() const {
        return attractors != nullptr && attractors->dynamics().kind() != DynamicalSystem::Kind::solver;
    }
    /// What the `root` of a fate names, in their order: where its outcome is `root`, and where it is `limit`.
    std::vector<Root> basins() const {
        return are_attractors() ? as_roots(attractors->attractors()) : roots.roots();
    }
    std::vector<Root> cycles() const {
        return attractors == nullptr || are_attractors() ? std::vector<Root>()
                                                         : as_roots(attractors->attractors());
    }

    Preparation prepare(Engine& engine, const Iteration& iteration, const Starts& starts,
                        const Stop& stop) const;
    Tally sweep(Engine& engine, const Sweep& request, const SweepObserver& observer, const Stop& stop) const;
};

}  // namespace rootsweep
