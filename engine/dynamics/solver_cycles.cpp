#include "dynamics/solver_cycles.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "sweep/sweep.hpp"

namespace rootsweep {

bool can_cycle(const Iteration& iteration) {
    return iteration.method == Method::newton || iteration.method == Method::halley ||
           iteration.method == Method::custom;
}

Preparation RootsAndCycles::prepare(Engine& engine, const Sweep& request, const Stop& stop) const {
    const double seconds = cycles_.prepare(engine, request, stop).compile_seconds;
    Preparation preparation = roots_.prepare(engine, request, stop);
    preparation.compile_seconds += seconds;
    return preparation;
}

EndpointTable::Round RootsAndCycles::next_round(Engine& engine, const Sweep& request, std::uint64_t first,
                                                std::uint64_t previous, const Stop& stop) {
    constexpr std::uint64_t starts_in_band = 1 << 20;
    if (previous == 0 || first == band_first_ + caught_by_.size()) {
        const Sweep band{request.iteration,
                         request.starts,
                         {first, std::min(starts_in_band, request.range.end() - first)},
                         false};
        band_first_ = first;
        caught_by_.clear();
        const auto keep = [this](std::uint64_t /*first*/, std::span<const Fate> fates) {
            for (const Fate& fate : fates) caught_by_.push_back(fate.root);
        };
        if (sweep(engine, cycles_, band, {.fates = keep}, stop).starts < band.range.count) throw Cancelled();
    }
    Round round = roots_.next_round(engine, request, first, previous, stop);
    round.job.wants_fates = true;
    round.most_starts = std::min(round.most_starts, band_first_ + caught_by_.size() - first);
    return round;
}

std::uint64_t RootsAndCycles::take(const LaunchResult& launch, bool counts_hits, OutcomeCounts& counts,
                                   const Stop& stop) {
    const std::uint64_t done = roots_.take(launch, counts_hits, counts, stop);
    for (std::uint64_t k = 0; k < done; ++k) {
        Fate& fate = launch.fates[k];
        if (fate.outcome != Outcome::limit) continue;
        fate.root = caught_by_[launch.range.first - band_first_ + k];
        if (fate.root != no_root && counts_hits) cycles_.add_hits(fate.root, 1);
    }
    return done;
}

}  // namespace rootsweep
