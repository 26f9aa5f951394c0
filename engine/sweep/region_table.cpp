#include "sweep/region_table.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace rootsweep {
namespace {

/// Rounds start small, since until a point is known every start that reaches it comes back to the host.
constexpr std::uint64_t first_round = 256;
constexpr std::uint64_t first_round_with_known_points = 1 << 16;
constexpr std::uint64_t round_growth = 4;
constexpr std::uint64_t most_scouts = 1 << 16;
constexpr std::uint64_t starts_per_scout = 256;

/// One region that holds the whole box.
Region any_root(const Problem& problem) {
    Region region{.label = {Outcome::root, 0}};
    for (const Axis& axis : search_box(problem)) {
        region.centre.push_back(std::midpoint(axis.low, axis.high));
        region.radius.push_back(axis.high - axis.low + std::abs(axis.low));
    }
    return region;
}

}  // namespace

Job RegionTable::labelling_job(const Sweep& request) const {
    Job job = job_for(request.iteration);
    job.starts = request.starts;
    job.labels = true;
    job.may_stand_in = request.may_stand_in;
    return job;
}

Preparation RegionTable::prepare(Engine& engine, const Sweep& request, const Stop& stop) const {
    return engine.prepare(problem(), labelling_job(request), stop);
}

/// Ordered starts meet a new basin all at once, and would flood the host with its endpoints.
std::uint64_t RegionTable::scouts(const Sweep& request) const {
    const Starts& starts = request.starts;
    const bool is_ordered = starts.kind == Starts::Kind::plane || starts.kind == Starts::Kind::grid;
    if (!is_ordered || roots_move(problem(), starts)) return 0;
    return std::min(most_scouts, request.range.count / starts_per_scout);
}

EndpointTable::Round RegionTable::next_round(Engine& /*engine*/, const Sweep& request,
                                             std::uint64_t /*first*/, std::uint64_t previous,
                                             const Stop& /*stop*/) {
    frozen_.insert(frozen_.end(), regions().begin() + std::ssize(frozen_), regions().end());
    whole_box_.clear();
    if (roots_move(problem(), request.starts)) whole_box_.push_back(any_root(problem()));
    Round round{problem(), labelling_job(request), round_growth * previous};
    round.job.regions = whole_box_.empty() ? frozen_ : whole_box_;
    if (previous == 0) round.most_starts = frozen_.empty() ? first_round : first_round_with_known_points;
    return round;
}

std::uint64_t RegionTable::take(const LaunchResult& launch, bool counts_hits, OutcomeCounts& counts,
                                const Stop& stop) {
    const auto count = [&](const Label& label, std::uint64_t hits) {
        counts[static_cast<std::size_t>(label.outcome)] += hits;
        if (counts_hits && hits > 0) add_hits(label, hits);
    };
    const std::vector<Label> labels = absorb(launch.candidate_endpoints, stop);
    const std::vector<Region>& known = whole_box_.empty() ? frozen_ : whole_box_;
    for (std::size_t region = 0; region < known.size(); ++region)
        count(known[region].label, launch.region_hits[region]);
    for (std::size_t outcome = 0; outcome < outcome_count; ++outcome)
        counts[outcome] += launch.outcomes[outcome];
    for (std::size_t candidate = 0; candidate < labels.size(); ++candidate) {
        count(labels[candidate], 1);
        if (launch.fates.empty()) continue;
        Fate& fate = launch.fates[launch.candidates[candidate] - launch.range.first];
        fate.root = labels[candidate].root;
        fate.outcome = labels[candidate].outcome;
    }
    const bool all_judged = labels.size() == launch.candidates.size();
    return all_judged ? launch.range.count : launch.candidates[labels.size()] - launch.range.first;
}

bool roots_move(const Problem& problem, const Starts& starts) {
    const auto is_on_an_axis = [&starts](const Node& step) {
        return step.op == Op::parameter && std::ranges::count(starts.parameters, step.immediate) > 0;
    };
    if (starts.parameters.empty()) return false;
    return std::ranges::any_of(problem.residuals().steps, is_on_an_axis) ||
           std::ranges::any_of(problem.conditions().steps, is_on_an_axis);
}

}  // namespace rootsweep
