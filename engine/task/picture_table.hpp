#pragma once

#include <optional>

#include "dynamics/solver_cycles.hpp"
#include "minima/minimum_table.hpp"
#include "roots/solve.hpp"
#include "task/goal.hpp"

namespace rootsweep {

/// The table that the starts of a picture go into, chosen by its goal. It serves every view of the same
/// problem and iteration.
class PictureTable {
public:
    /// Throws InputError when a flow cannot be followed.
    PictureTable(const Problem& problem, const Iteration& iteration, int threads);
    PictureTable(const PictureTable&) = delete;
    PictureTable& operator=(const PictureTable&) = delete;

    Goal goal() const { return goal_; }
    EndpointTable& endpoints() { return *endpoints_; }
    const EndpointTable& endpoints() const { return *endpoints_; }
    /// Null unless the goal is roots.
    RootTable* roots() { return roots_ ? &*roots_ : nullptr; }
    /// A flow's or a map's, or the cycles of a solver if those are wanted. Otherwise null.
    const AttractorTable* attractors() const { return attractors_ ? &*attractors_ : nullptr; }

    /// What a sweep has found. Minima are judged until `judge_until`, and keep the numbers of their basins.
    Summary summary(const SearchRecord& record, const Stop& judge_until) const;

private:
    Goal goal_;
    int threads_;
    std::optional<RootTable> roots_;
    std::optional<MinimumTable> minima_;
    std::optional<AttractorTable> attractors_;
    std::optional<RootsAndCycles> roots_and_cycles_;
    EndpointTable* endpoints_ = nullptr;
};

}  // namespace rootsweep
