#pragma once

#include "cluster/crew.hpp"
#include "sweep/engine.hpp"

namespace rootsweep::cluster {

/// `Engine::run` over all ranks. Each takes a new range of starts as it finishes one, sized to its speed.
/// Launches reach `sink` in index order, so the result does not depend on who ran what.
std::uint64_t deal(Crew& crew, const Problem& problem, const Job& job, IndexRange range,
                   const LaunchSink& sink, const Stop& stop);

}  // namespace rootsweep::cluster
