#include "roots/sparse/sparse_sweep.hpp"

#include "sweep/sparse_program.hpp"

namespace rootsweep {

Engine* engine_for_sparse(Engine& engine, const Problem& problem, std::uint64_t solves) {
    // Laying out the tapes and the elimination takes about as long as these take on the host.
    constexpr std::uint64_t fewest_solves = 24;
    // Of one step of each solve. A desktop's cores do this much while CUDA starts and compiles.
    constexpr double most_short_work = 4e9;
    const std::optional<double> cost = solves < fewest_solves ? std::nullopt : sparse_step_cost(problem);
    if (!cost) return nullptr;
    return *cost * static_cast<double>(solves) <= most_short_work ? &engine.for_short_job() : &engine;
}

Job sparse_job(const Iteration& iteration, Starts starts, SparseSolves solves) {
    // The last step reuses the factors before it, so it leaves an error of about its length to the power 3/2.
    constexpr double leaves_rounding = 0x1p-36;
    return {.iteration = {.method = iteration.method == Method::newton ? Method::newton : Method::damped,
                          .precision = Precision::double_,
                          .tolerance = std::min(iteration.tolerance.value_or(1), leaves_rounding),
                          .max_iterations = iteration.max_iterations},
            .starts = std::move(starts),
            .wants_fates = true,
            .wants_endpoints = true,
            .sparse = std::move(solves)};
}

}  // namespace rootsweep
