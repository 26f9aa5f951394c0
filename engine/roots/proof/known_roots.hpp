#pragma once

#include <string>

#include "roots/proof/box_pool.hpp"
#include "roots/root_table.hpp"

namespace rootsweep {

/// The proof's view of the root table: it has small boxes judged, and clears those that a certified root
/// accounts for. The table must outlive it.
class KnownRoots {
public:
    explicit KnownRoots(RootTable& table);

    /// Removes from `boxes` those that hold no root but a certified one. The smallest go to the table first,
    /// since a box that closes in on a simple root shrinks far below the rest. It gives up after `budget`
    /// of them in a row have led nowhere.
    void settle(Records& boxes, std::size_t budget, const Stop& stop);

    /// The certified roots' regions of uniqueness, as `interval::ProofArguments` wants them.
    const Records& regions() const { return regions_; }
    /// Why no proof can be complete with this table, or nothing.
    const std::string& obstacle() const { return obstacle_; }
    bool has_solution_sets() const { return has_solution_sets_; }

private:
    void refresh();
    bool in_a_region(std::span<const double> record) const;
    bool holds_only(const Root& root, Box box) const;

    RootTable& table_;
    std::uint64_t revision_ = 0;
    std::vector<Root> roots_;  ///< Sorted by id.
    Records regions_;
    std::string obstacle_;
    bool has_solution_sets_ = false;
};

}  // namespace rootsweep
