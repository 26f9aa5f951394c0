#include "task/goal.hpp"

#include "codegen/objective_text.hpp"
#include "sweep/engine.hpp"

namespace rootsweep {

Goal goal_of(const System& system, const Iteration& iteration) {
    if (system.objective) return Goal::minima;
    return iteration.method == Method::flow ? Goal::attractors : Goal::roots;
}

std::string kernel_source(const Problem& problem, const Iteration& iteration) {
    return goal_of(problem.system(), iteration) == Goal::minima ? objective_kernel(problem, false).text
                                                                : generated_source(problem, iteration);
}

}  // namespace rootsweep
