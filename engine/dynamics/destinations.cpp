#include "dynamics/destinations.hpp"

namespace rootsweep {

std::optional<AttractorTable> attractor_table_for(const Problem& problem, const Iteration& iteration) {
    const bool is_wanted = iteration.method == Method::flow || (iteration.attractors && can_cycle(iteration));
    return is_wanted ? std::optional(AttractorTable(problem, iteration)) : std::nullopt;
}

Preparation Destinations::prepare(Engine& engine, const Iteration& iteration, const Starts& starts,
                                  const Stop& stop) const {
    if (!are_attractors())
        return engine.prepare(roots.problem(),
                              {.iteration = iteration, .starts = starts, .labels = true, .wants_fates = true},
                              stop);
    Preparation preparation = engine.prepare(attractors->dynamics().moving(), attractors->job(starts), stop);
    preparation.iteration = iteration;
    preparation.iteration.precision = Precision::double_;
    return preparation;
}

Tally Destinations::sweep(Engine& engine, const Sweep& request, const SweepObserver& observer,
                          const Stop& stop) const {
    if (attractors == nullptr) return rootsweep::sweep(engine, roots, request, observer, stop);
    if (are_attractors()) return rootsweep::sweep(engine, *attractors, request, observer, stop);
    return rootsweep::sweep(engine, roots, *attractors, request, observer, stop);
}

}  // namespace rootsweep
