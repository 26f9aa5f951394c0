#pragma once

#include "minima/group_sums.hpp"
#include "minima/probe.hpp"
#include "sweep/engine.hpp"

namespace rootsweep {

/// Descends on a global fit by variable projection. The host runs `kernel::Descent` on the shared unknowns.
/// At each of its points the engine fits every group's own unknowns, as one sweep of many fits that hold the
/// shared ones. Its methods throw Cancelled. `held` is a position in the point that stays as it is, or -1.
class GroupDescent {
public:
    /// The engine and the sums must outlive it.
    GroupDescent(Engine& engine, const GroupSums& sums, const Options& options, Stop stop);

    /// Moves the point to a local minimum. `is_final`: to the last digits that doubles give.
    Outcome descend(Probe& point, int held = -1, bool is_final = false) const;
    /// Gives each group so many starts in the box of its own unknowns, and keeps what is better. True if any
    /// is.
    bool search_groups(Probe& point, std::uint64_t starts, int held = -1);
    /// Descends and searches in turn, until no group finds a better place.
    Outcome settle(Probe& point, std::uint64_t starts, int held = -1);

private:
    class SharedModel;

    /// From the point's own values, or with `starts` from that many in the box. `known` has the value that
    /// each group must beat, and receives the new one. True if any did.
    bool fit_groups(std::vector<double>& point, int held, const Job& job, std::uint64_t starts,
                    std::vector<double>& known) const;

    Engine& engine_;
    const GroupSums& sums_;
    Stop stop_;
    Job job_;
    std::uint64_t seed_;
};

}  // namespace rootsweep
