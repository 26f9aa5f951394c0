#pragma once

#include "minima/group_sums.hpp"
#include "minima/probe.hpp"
#include "sweep/engine.hpp"

namespace rootsweep {

/// Of a simulation, for telling basins apart.
inline constexpr double rough_tolerance = 1e-4;
/// At that tolerance, descents to one minimum end within this share of its loss.
inline constexpr double rough_share = 2e-3;

/// Descends on a global fit by variable projection. The host runs `kernel::Descent` on the shared unknowns.
/// At each of its points the engine fits every group's own unknowns, as one sweep of many fits that hold the
/// shared ones. Its methods throw Cancelled. `held` is a position in the point that stays as it is, or -1.
///
/// With a simulation, the groups' sums come from the kernel too, at the options' tolerance.
class GroupDescent {
public:
    /// The engine and the sums must outlive it.
    GroupDescent(Engine& engine, const GroupSums& sums, const Options& options, Stop stop);

    /// F at the point, as the descents see it. With a simulation, that fits the groups' own unknowns first.
    double value_at(std::vector<double> point) const;
    /// Moves the point to a local minimum. `is_final`: to the last digits that doubles or an integration
    /// give.
    Outcome descend(Probe& point, int held = -1, bool is_final = false) const;
    /// Gives each group so many starts in the box of its own unknowns, and keeps what is better. True if any
    /// is. With a simulation all groups move a little, to their best at the rough tolerance.
    /// `is_thorough`: the groups that fit far worse than the others get many more.
    bool search_groups(Probe& point, std::uint64_t starts, int held = -1, bool is_thorough = false);
    /// Descends and searches in turn, until no group finds a better place.
    Outcome settle(Probe& point, std::uint64_t starts, int held = -1, bool is_thorough = false);

private:
    class SharedModel;
    class SimulatedSharedModel;

    /// With no `count`, each group starts from the point's own values.
    struct Restarts {
        std::uint64_t count = 0;
        std::optional<std::size_t> group;  ///< Only this one runs,
        double share = 1;                  ///< in this share of each range, about where it is.
    };

    template <class Model>
    Outcome descend_with(const Job& job, Probe& point, int held) const;
    /// Fits each group's own unknowns from the point's values, and then reduces the sums as GroupSums does.
    Quadratic refit(std::vector<double>& point, int held, const Job& job,
                    std::vector<double>* values = nullptr) const;

    /// `known` has the value that each group must beat, and receives the new one. True if any did.
    /// `expansions` is empty, or receives the kernel's for each group that did.
    bool fit_groups(std::vector<double>& point, int held, const Job& job, Restarts restarts,
                    std::vector<double>& known, std::span<double> expansions = {}) const;

    Engine& engine_;
    const GroupSums& sums_;
    Stop stop_;
    Job job_;
    std::uint64_t seed_;
};

}  // namespace rootsweep
