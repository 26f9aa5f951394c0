#pragma once

#include "sweep/endpoint_table.hpp"

namespace rootsweep {

/// A table of points, whose endpoints a kernel recognises by small boxes around them. The host sees only the
/// endpoints that lie in none.
class RegionTable : public EndpointTable {
public:
    /// Labels each endpoint (`unknown_count` doubles each), judging those that lie in no region. It counts
    /// no hits. The result is that of taking them one at a time, whatever the threads or the split into
    /// calls. When `stop` falls due, the labels of the endpoints done so far come back.
    virtual std::vector<Label> absorb(std::span<const double> endpoints, const Stop& stop) = 0;
    virtual void add_hits(const Label& label, std::uint64_t hits) = 0;
    /// They are only ever appended. Where they overlap, the smallest decides.
    virtual const std::vector<Region>& regions() const = 0;

    Preparation prepare(Engine& engine, const Sweep& request, const Stop& stop) const final;
    std::uint64_t scouts(const Sweep& request) const final;
    Round next_round(Engine& engine, const Sweep& request, std::uint64_t first, std::uint64_t previous,
                     const Stop& stop) final;
    std::uint64_t take(const LaunchResult& launch, bool counts_hits, OutcomeCounts& counts,
                       const Stop& stop) final;

protected:
    /// A job with no starts, for the kernel that leads to these points.
    virtual Job job_for(const Iteration& iteration) const = 0;

private:
    Job labelling_job(const Sweep& request) const;

    std::vector<Region> frozen_;     // The regions as they were when the round began.
    std::vector<Region> whole_box_;  // In their place, while the roots move.
};

/// Whether these starts are a parameter plane over which the roots move. No table can then tell them apart:
/// every start that reaches a root in the box gets the id 0, and the table stays empty.
bool roots_move(const Problem& problem, const Starts& starts);

}  // namespace rootsweep
