#pragma once

#include <deque>

#include "roots/findings.hpp"
#include "roots/judge/cluster_search.hpp"

namespace rootsweep {

/// The cluster search of a precise root or hole that may be one of a tight cluster, which no budget spares
/// it.
std::optional<ClusterSearch> cluster_search_if_required(const Problem& problem, const Root& root,
                                                        const Stop& stop);

/// Adds judgements to a table's findings, and with each the roots that hide in the same cluster.
class Recorder {
public:
    /// It takes `capacity` roots. `allowance` is the unit of its budgets of cluster searches.
    Recorder(const Problem& problem, Findings& findings, std::size_t capacity, int allowance)
        : problem_(problem), findings_(findings), capacity_(capacity), allowance_(allowance) {}

    /// `ready` is its `cluster_search_if_required`, if that has been made.
    Label record(Judgement judgement, const Stop& stop, std::optional<ClusterSearch> ready = {});
    bool full() const { return findings_.root_count() >= capacity_; }

private:
    Label record_one(Judgement judgement, std::deque<Limit>& neighbours, const Stop& stop,
                     std::optional<ClusterSearch> ready = {});
    ClusterSearch search_around(const Judgement& judgement, const Stop& stop);

    const Problem& problem_;
    Findings& findings_;
    std::size_t capacity_;
    int allowance_;
    int optional_searches_ = 0;
    int regular_searches_ = 0;
};

}  // namespace rootsweep
