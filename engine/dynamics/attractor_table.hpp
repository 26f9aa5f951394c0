#pragma once

#include "dynamics/attractor.hpp"
#include "dynamics/dynamical_system.hpp"
#include "roots/sweep.hpp"

namespace rootsweep {

struct Sighting;

/// The attractors of one dynamical system that are known so far, with their traps and with what has been
/// learnt of how to follow its starts. Use it from one thread at a time.
class AttractorTable {
public:
    static constexpr std::size_t most_attractors = 256;

    /// Throws InputError, as DynamicalSystem does.
    AttractorTable(const Problem& problem, const Iteration& iteration);

    /// Adds a steady state or a fixed point, if it attracts.
    void add_root(std::span<const double> x, const Stop& stop = {});
    /// Looks into the end of a start that no trap caught. True if such a start would now end otherwise: there
    /// is a new attractor, the stiff integrator has taken over, or starts are followed for longer.
    bool learn_from(std::span<const double> end, Outcome outcome, const Stop& stop = {});
    void add_hits(int id, std::uint64_t hits) { attractors_[id].hits += hits; }

    /// Widens the traps of the attractors that are new.
    void widen(Engine& engine, const Stop& stop);
    /// For sampled or plane starts of the problem's unknowns, with what is known now.
    Job job(const Starts& starts) const;

    /// Those that caught a start or are points in the box: points first, then by place.
    std::vector<Attractor> attractors() const;
    const Attractor& operator[](int id) const { return attractors_[id]; }
    std::size_t size() const { return attractors_.size(); }
    bool full() const { return size() == most_attractors; }
    const DynamicalSystem& dynamics() const { return *dynamics_; }
    const Watch& watch() const { return watch_; }
    /// The most that a start is followed for. One of a flow is four steps.
    int most_iterations() const { return most_iterations_; }
    /// The median over the first starts that were caught, or 0.
    int usual_iterations = 0;

private:
    void seed(const Stop& stop);
    void add(Sighting sighting);
    bool is_known(const State& x) const;

    std::shared_ptr<const DynamicalSystem> dynamics_;
    Watch watch_;
    std::vector<Attractor> attractors_;
    std::size_t widened_ = 0;
    int most_iterations_;
};

/// As the sweep of roots. A start that is caught has `Outcome::root` and its attractor's id. Of the others,
/// one that escapes has `diverged`, one at rest on no attractor `stalled`, and an undecided one `limit`.
/// `outside` is a point that a conservation law's total moves out of the box, and for a solver any start that
/// converges.
Tally sweep(Engine& engine, AttractorTable& table, const Sweep& request, const SweepObserver& observer = {},
            const Stop& stop = {});

/// Whether an iteration is a map of the point alone, which can have cycles. The other methods lower the
/// residual at every step.
bool can_cycle(const Iteration& iteration);

/// The sweep of roots, in which a start that runs out of iterations on a cycle gets that cycle's id for its
/// root.
Tally sweep(Engine& engine, RootTable& roots, AttractorTable& cycles, const Sweep& request,
            const SweepObserver& observer = {}, const Stop& stop = {});

}  // namespace rootsweep
