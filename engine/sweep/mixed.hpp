#pragma once

// The parts of mixed precision that the host plays.

#include <vector>

#include "sweep/engine.hpp"

namespace rootsweep {

/// What became of each start of a job that labels nothing.
struct Ends {
    std::vector<Fate> fates;
    std::vector<double> endpoints;
};

/// Runs all of `range`, unless `stop` falls due.
Ends run_to_ends(Engine& engine, const Problem& problem, Job job, IndexRange range, const Stop& stop = {});

/// Whether floats can search this problem as `job` would. It tries a few starts in doubles on the wide engine
/// and in floats on the narrow one, since no rule on the text could foresee every overflow and every root or
/// minimum that is too ill-conditioned for a float.
bool floats_suffice(Engine& wide_engine, Engine& narrow_engine, const Problem& problem, const Job& job,
                    double iteration_cost);

/// Whether floats can follow these orbits. Stiffness, forcing, switches and events all need the digits.
bool floats_can_follow(const Job& job);

/// Iterates the candidates of a search in floats on in doubles, and passes the mended launch to `sink`.
void finish_in_doubles(Engine& engine, const Problem& problem, const Job& job, const LaunchResult& launch,
                       const LaunchSink& sink);

/// The same for orbits: each that floats brought to no attractor is followed again from its start. False,
/// with nothing passed on, if `stop` falls due first.
bool follow_again_in_doubles(Engine& engine, const Problem& problem, const Job& job,
                             const LaunchResult& launch, const LaunchSink& sink, const Stop& stop);

}  // namespace rootsweep
