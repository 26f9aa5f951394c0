#pragma once

#include <string_view>

#include "proof/escalating_pruner.hpp"
#include "proof/proof.hpp"

namespace rootsweep {

/// The host's side of a proof: what it knows, and what it makes of the boxes that are too small to split.
class KnownPoints {
public:
    virtual ~KnownPoints() = default;

    /// Removes from `boxes` those that it can account for. It gives up after about `budget` have led nowhere.
    virtual void settle(Records& boxes, std::size_t budget, const Stop& stop) = 0;

    /// Boxes that need no look, as `interval::ProofArguments` wants them.
    virtual Records regions() const { return {}; }
    /// Why no proof can be complete with what is known, or nothing.
    virtual std::string obstacle() const = 0;
    virtual bool has_solution_sets() const { return false; }
    /// Why the proof must end, with so many boxes unsettled or not; or nothing.
    virtual std::string_view limit_reached(bool has_many_unsettled) const = 0;
    /// Why some boxes may be left at the finest resolution.
    virtual std::string_view why_boxes_remain() const = 0;
};

/// The unknowns' ranges, rounded outwards.
Box outer_box(const System& system);

/// Interval branch and prune over `domain`, for roots and minima alike. All that it is given must outlive it.
class Prover {
public:
    static constexpr double seconds_between_reports = 0.25;

    Prover(Engine& engine, const System& system, const Constraints& constraints, Box domain,
           KnownPoints& known, Stop stop);

    /// Does a few milliseconds of work. False when the proof is over.
    bool step();
    /// Without `undecided`.
    Proof progress() const;
    Proof conclusion() const;

    const BoxPool& waiting() const { return pool_; }
    /// All that is not cleared.
    Records open_boxes() const;

private:
    PruneSettings settings() const;
    bool begin_next_pass();
    std::string_view limit_reached() const;
    std::string obstacle(bool cut_short) const;

    Stopwatch watch_;
    const System& system_;
    const Constraints& constraints_;
    Box domain_;
    KnownPoints& known_;
    Stop stop_;
    std::size_t record_size_;
    EscalatingPruner pruner_;
    BoxPool pool_;
    Records unsettled_;  ///< Too small for this pass, and not cleared.
    std::size_t pass_ = 0;
    bool finished_ = false;
    std::uint64_t boxes_ = 0;
};

}  // namespace rootsweep
