#include <algorithm>
#include <cmath>

#include "roots/hunts/hunts.hpp"
#include "search/feasible_walk.hpp"

namespace rootsweep {
namespace {

/// Some seconds on a CPU core.
constexpr int most_effort = 1 << 12;

}  // namespace

void hunt_within_conditions(Explorer& explorer) {
    constexpr int trials = 256;
    constexpr int most_steps_to_enter = 4096;
    const std::span<const double> parameters = explorer.problem().parameter_values();
    FeasibleWalk walk(explorer.problem(), explorer.random());
    int met = 0;
    for (int trial = 0; trial < trials; ++trial)
        met += walk.broken_at(explorer.uniform_points(1), parameters) == 0 ? 1 : 0;
    if (16 * met > trials) return;
    for (int steps = 0; !walk.step(parameters); ++steps) {
        if (steps == most_steps_to_enter || explorer.stop().due()) return;
    }

    // Once there are roots, it goes on to eight times the effort at which the last appeared.
    const RootTable& table = explorer.table();
    int last_effort = table.size() > 0 ? 8 : most_effort;
    for (int effort = 1; effort <= last_effort && !explorer.stop().due(); effort *= 2) {
        const std::size_t known = table.size();
        Points starts;
        for (std::size_t k = 0; k < explorer.affordable(effort) && !explorer.stop().due(); ++k)
            walk.append(starts, 1, parameters);
        // Short steps have the best chance of staying where the conditions hold.
        explorer.sweep_from(starts, explorer.iteration(Method::lm));
        if (table.size() > known) last_effort = std::min(most_effort, 8 * effort);
    }
}

}  // namespace rootsweep
