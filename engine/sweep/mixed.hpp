#pragma once

// The two parts of mixed precision that the host plays.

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

/// Whether floats can search this problem. It tries a few starts in both precisions on `builtin`, since no
/// rule on the text could foresee every overflow and every root that is too ill-conditioned for a float.
bool floats_suffice(Engine& builtin, const Problem& problem, Iteration iteration, double iteration_cost);

/// Iterates the candidates of a search in floats on in doubles, and passes the mended launch to `sink`.
void finish_in_doubles(Engine& engine, const Problem& problem, Iteration iteration,
                       const LaunchResult& launch, const LaunchSink& sink);

}  // namespace rootsweep
