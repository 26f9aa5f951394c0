#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/stop.hpp"
#include "model/problem.hpp"
#include "roots/root.hpp"
#include "sweep/region.hpp"

namespace rootsweep {

class MinimumTable;

/// Judges endpoints and merges them into distinct roots. Use it from one thread at a time.
/// For a text that asks for minima, those are its roots.
class RootTable {
public:
    static constexpr std::size_t most_roots = 1'000'000;

    /// It takes no root beyond `capacity`: endpoints at further roots count as roots without an id.
    explicit RootTable(const Problem& problem, int threads = 0, std::size_t capacity = most_roots);
    RootTable(RootTable&&) noexcept;
    RootTable& operator=(RootTable&&) noexcept;
    ~RootTable();

    /// Labels each endpoint (`unknown_count` doubles each), judging those that lie in no region. It counts
    /// no hits. The result is that of taking them one at a time, whatever the threads or the split into
    /// calls. When `stop` falls due, the labels of the endpoints done so far come back.
    std::vector<Label> absorb(std::span<const double> endpoints, const Stop& stop = {});
    /// Like `absorb`, for points that are only suspected to lie near a root. It trusts no region but the
    /// uniqueness boxes, so nothing that the table has seen before can hide a regular root.
    std::vector<Label> examine(std::span<const double> points, const Stop& stop = {});
    /// High precision takes seconds for an endpoint of a large system. From now on `absorb` sets a bounded
    /// number of those aside, labelled as stalled, so that they cannot keep the simple roots waiting.
    void postpone_hard_cases();
    std::size_t postponed_count() const;
    /// Ends the postponing, and labels those endpoints as `absorb` does.
    std::vector<Label> judge_postponed(const Stop& stop);
    void add_hits(const Label& label, std::uint64_t hits);

    /// Where regions overlap, the smallest decides.
    const std::vector<Region>& regions() const;
    /// Changes whenever `regions()` does.
    std::uint64_t revision() const;

    /// The isolated roots in the box, sorted by their coordinates.
    std::vector<Root> roots() const;
    std::size_t root_count() const;
    /// The isolated roots that were met beyond the box or against a condition.
    std::vector<Root> outside_roots() const;
    /// Lowest residual first.
    std::vector<Minimum> minima() const;
    std::vector<SolutionSet> solution_sets() const;
    bool full() const;
    const Problem& problem() const;
    /// Null unless the text asks for minima.
    const MinimumTable* minimum_table() const { return minima_.get(); }

private:
    class State;
    std::unique_ptr<State> state_;  // One of these two is null.
    std::unique_ptr<MinimumTable> minima_;
};

}  // namespace rootsweep
