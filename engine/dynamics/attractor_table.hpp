#pragma once

#include "dynamics/attractor.hpp"
#include "dynamics/dynamical_system.hpp"
#include "sweep/endpoint_table.hpp"

namespace rootsweep {

struct Sighting;

/// The attractors of one dynamical system that are known so far, with their traps and with what has been
/// learnt of how to follow its starts. A start that a trap catches has `Outcome::root` and its attractor's
/// id; for a solver taken as a map, one that converges has `outside`. The host follows a few of the others
/// on. Where that teaches the table something, the sweep begins again at that start.
class AttractorTable final : public EndpointTable {
public:
    static constexpr std::size_t most_attractors = 256;

    /// Throws InputError, as DynamicalSystem does.
    AttractorTable(const Problem& problem, const Iteration& iteration);

    /// Adds a steady state or a fixed point, if it attracts.
    void add_root(std::span<const double> x, const Stop& stop = {});
    /// Looks into the end of a start that no trap caught. True if such a start would now end otherwise: there
    /// is a new attractor, the stiff integrator has taken over, or starts are followed for longer.
    bool learn_from(std::span<const double> end, Outcome outcome, const Stop& stop);
    void add_hits(int id, std::uint64_t hits) { attractors_[id].hits += hits; }

    const Problem& problem() const override { return dynamics_->problem(); }
    Preparation prepare(Engine& engine, const Sweep& request, const Stop& stop) const override;
    std::uint64_t scouts(const Sweep& request) const override;
    Round next_round(Engine& engine, const Sweep& request, std::uint64_t first, std::uint64_t previous,
                     const Stop& stop) override;
    std::uint64_t take(const LaunchResult& launch, bool counts_hits, OutcomeCounts& counts,
                       const Stop& stop) override;
    std::size_t size() const override { return attractors_.size(); }
    std::vector<Basin> basins() const override { return basins_of(attractors()); }
    /// The median over the first starts that were caught.
    int usual_iterations() const override;
    std::string_view basin_title() const override { return "attractor"; }
    std::span<const std::string_view> outcome_names() const override { return orbit_outcomes; }

    /// For sampled or plane starts of the problem's unknowns, with what is known now.
    Job job(const Sweep& request) const;

    /// Those that caught a start or are points in the box: points first, then by place.
    std::vector<Attractor> attractors() const;
    const Attractor& operator[](int id) const { return attractors_[id]; }
    /// A sweep goes on all the same, since starts are still counted at those that are known.
    bool has_no_room() const { return size() == most_attractors; }
    const DynamicalSystem& dynamics() const { return *dynamics_; }
    const Watch& watch() const { return watch_; }
    /// The most that a start is followed for. One of a flow is four steps.
    int most_iterations() const { return most_iterations_; }

private:
    void seed(const Stop& stop);
    std::uint64_t final_starts(const LaunchResult& launch, const Stop& stop);
    void add(Sighting sighting);
    bool is_known(const State& x) const;

    std::shared_ptr<const DynamicalSystem> dynamics_;
    Watch watch_;
    std::vector<Attractor> attractors_;
    std::size_t widened_ = 0;
    int most_iterations_;
    std::vector<int> first_iterations_;  // Of the first starts that were caught, sorted.
    // Starts in a row that no trap caught, and that taught nothing.
    std::uint64_t moving_in_vain_ = 0;
    std::uint64_t resting_in_vain_ = 0;
};

}  // namespace rootsweep
