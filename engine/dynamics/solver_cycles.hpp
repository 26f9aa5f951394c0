#pragma once

#include "dynamics/attractor_table.hpp"
#include "roots/root_table.hpp"

namespace rootsweep {

/// Whether an iteration is a map of the point alone, which can have cycles. The other methods lower the
/// residual at every step.
bool can_cycle(const Iteration& iteration);

/// A table of roots, in which a start that runs out of iterations on a cycle gets that cycle's id for its
/// root. Each band of starts is first followed as orbits, and then solved. Both tables must outlive it.
class RootsAndCycles final : public EndpointTable {
public:
    RootsAndCycles(RootTable& roots, AttractorTable& cycles) : roots_(roots), cycles_(cycles) {}

    const Problem& problem() const override { return roots_.problem(); }
    Preparation prepare(Engine& engine, const Sweep& request, const Stop& stop) const override;
    /// The band's own sweep of orbits has its scouts.
    std::uint64_t scouts(const Sweep& /*request*/) const override { return 0; }
    Round next_round(Engine& engine, const Sweep& request, std::uint64_t first, std::uint64_t previous,
                     const Stop& stop) override;
    std::uint64_t take(const LaunchResult& launch, bool counts_hits, OutcomeCounts& counts,
                       const Stop& stop) override;
    bool full() const override { return roots_.full(); }
    std::size_t size() const override { return roots_.size(); }
    std::vector<Basin> basins() const override { return roots_.basins(); }
    std::vector<Basin> cycles() const override { return cycles_.basins(); }

private:
    RootTable& roots_;
    AttractorTable& cycles_;
    std::uint64_t band_first_ = 0;
    std::vector<int> caught_by_;  // For each start of the band.
};

}  // namespace rootsweep
