#pragma once

#include <span>
#include <vector>

#include "study/point.hpp"
#include "sweep/engine.hpp"

// Both functions compile once, run many sets in each launch, and judge every root that they return.
// They return one result for each set, in order; when `stop` falls due, those of the first sets only.
// Memory grows with the sets of one call, so feed a long table in pieces of some 10,000 rows.
// `options.device`, `options.time_limit` and `options.prove` are not read.

namespace rootsweep {

/// All the roots in the box for each set. `options.starts` is the number of starts for one set; without it,
/// sets get more starts for as long as those turn up rare roots, and then a proof or a full search.
std::vector<PointResult> solve_batch(Engine& engine, const Problem& problem, const Options& options,
                                     const ParameterSets& sets, const Stop& stop = {});

/// One solve for each set, ignoring the box as `trace` does. The automatic method is `hybrid`, or `lm` when
/// the system is not square. `guesses` holds every unknown, set after set; when empty, all sets start from
/// the problem's own guess. A result has one root, or none and the reason in `outcome()`. A large
/// system's root does not keep its boxes.
std::vector<PointResult> solve_batch_from_guesses(Engine& engine, const Problem& problem,
                                                  const Options& options, const ParameterSets& sets,
                                                  std::span<const double> guesses, const Stop& stop = {});

}  // namespace rootsweep
