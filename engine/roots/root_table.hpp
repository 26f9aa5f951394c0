#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "minima/minimum.hpp"
#include "roots/root.hpp"
#include "sweep/region_table.hpp"

namespace rootsweep {

class Ladder;
struct TrackedPaths;

/// Judges endpoints and merges them into distinct roots.
class RootTable final : public RegionTable {
public:
    static constexpr std::size_t most_roots = 1'000'000;

    /// It takes no root beyond `capacity`: endpoints at further roots count as roots without an id. `screens`
    /// is as in JudgeOptions.
    explicit RootTable(const Problem& problem, int threads = 0, std::size_t capacity = most_roots,
                       bool screens = false);
    RootTable(RootTable&&) noexcept;
    ~RootTable() override;

    std::vector<Label> absorb(std::span<const double> endpoints, const Stop& stop) override;
    void add_hits(const Label& label, std::uint64_t hits) override;
    const std::vector<Region>& regions() const override;
    const Problem& problem() const override;
    bool full() const override;
    /// Of `roots`.
    std::size_t size() const override;
    std::vector<Basin> basins() const override { return basins_of(roots()); }

    /// Like `absorb`, for points that are only suspected to lie near a root. It trusts no region but the
    /// uniqueness boxes, so nothing that the table has seen before can hide a regular root.
    std::vector<Label> examine(std::span<const double> points, const Stop& stop = {});
    /// High precision takes seconds for an endpoint of a large system. From now on `absorb` sets a bounded
    /// number of those aside, labelled as stalled, so that they cannot keep the simple roots waiting.
    void postpone_hard_cases();
    std::size_t postponed_count() const;
    /// Ends the postponing, and labels those endpoints as `absorb` does.
    std::vector<Label> judge_postponed(const Stop& stop);
    /// The isolated roots in the box, sorted by their coordinates.
    std::vector<Root> roots() const;
    /// The isolated roots that were met beyond the box or against a condition.
    std::vector<Root> outside_roots() const;
    /// Of the sum of squares, lowest first. With `judge_until` they are tested and described, as a fit's are.
    std::vector<Minimum> minima(const std::optional<Stop>& judge_until = {}) const;
    std::size_t minimum_count() const;
    std::vector<SolutionSet> solution_sets() const;

    /// What homotopy has shown of these equations. Null until that has been tried.
    const std::shared_ptr<const TrackedPaths>& paths() const { return paths_; }
    void set_paths(std::shared_ptr<const TrackedPaths> paths) { paths_ = std::move(paths); }

    /// Calls `visit` for each of `roots` and `outside_roots`, in no order and with no copy.
    void visit_isolated(const std::function<void(const Root&)>& visit) const;

private:
    Job job_for(const Iteration& iteration) const override { return {iteration}; }

    std::unique_ptr<Ladder> ladder_;
    std::shared_ptr<const TrackedPaths> paths_;
};

}  // namespace rootsweep
