#pragma once

#include "dynamics/dynamical_system.hpp"
#include "sweep/mixed.hpp"

namespace rootsweep::testing {

/// The states of the kernel's starts at time `until`.
inline std::vector<double> ends_in_kernel(Engine& engine, const Problem& problem,
                                          const std::vector<double>& start, double until, bool is_stiff) {
    const DynamicalSystem dynamics(
        problem, {.method = Method::flow, .tolerance = 1e-9, .max_iterations = 60'000, .until = until},
        start);
    const auto watch = std::make_shared<Watch>(dynamics.watch());
    watch->is_stiff = is_stiff || watch->rules.has_algebraic;
    watch->rules.until = until;
    watch->rules.blind_until = 0;
    watch->rules.fires_at_start = watch->rules.has_events;
    const State state = dynamics.state_at(start);
    return run_to_ends(engine, dynamics.moving(),
                       {.iteration = dynamics.iteration(), .starts = Starts::listed(state), .watch = watch},
                       {0, 1})
        .endpoints;
}

}  // namespace rootsweep::testing
