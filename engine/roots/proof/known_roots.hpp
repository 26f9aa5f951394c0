#pragma once

#include <string>

#include "proof/prover.hpp"
#include "roots/root_table.hpp"

namespace rootsweep {

/// The proof's view of the root table: it has small boxes judged, and clears those that a certified root
/// accounts for. The table must outlive it.
class KnownRoots final : public KnownPoints {
public:
    explicit KnownRoots(RootTable& table);

    /// Removes from `boxes` those that hold no root but a certified one. The smallest go to the table first,
    /// since a box that closes in on a simple root shrinks far below the rest. It gives up after `budget`
    /// of them in a row have led nowhere.
    void settle(Records& boxes, std::size_t budget, const Stop& stop) override;

    /// The certified roots' regions of uniqueness.
    Records regions() const override { return regions_; }
    std::string obstacle() const override { return obstacle_; }
    bool has_solution_sets() const override { return has_solution_sets_; }
    std::string_view limit_reached(bool has_many_unsettled) const override;
    std::string_view why_boxes_remain() const override;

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
