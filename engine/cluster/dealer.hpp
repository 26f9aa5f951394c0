#pragma once

#include "cluster/crew.hpp"
#include "study/set_sharer.hpp"
#include "sweep/engine.hpp"

// Each rank takes a new range as it finishes one, sized to its speed. Results are taken in index order, so
// they do not depend on who ran what.

namespace rootsweep::cluster {

/// `Engine::run` over all ranks.
std::uint64_t deal_starts(Crew& crew, const Problem& problem, const Job& job, IndexRange range,
                          const LaunchSink& sink, const Stop& stop);

/// `SetSharer::share` over all ranks.
std::size_t deal_sets(Crew& crew, const Problem& problem, const SetWork& work, std::span<PointResult> results,
                      const std::function<void(std::size_t)>& progress, const Stop& stop);

}  // namespace rootsweep::cluster
