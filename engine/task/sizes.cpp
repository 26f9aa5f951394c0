#include "task/sizes.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "model/initial_values.hpp"

namespace rootsweep {
namespace {

/// Empty if the host can do it.
std::string work_for_kernels(const Request& request, const Task& task) {
    const Iteration& iteration = task.options.iteration;
    const auto* solve = std::get_if<SolveRequest>(&request);
    const auto* trace = std::get_if<TraceRequest>(&request);
    if (std::holds_alternative<BasinsRequest>(request)) return "a picture of basins";
    if (std::holds_alternative<MapRequest>(request)) return "a map over two parameters";
    if (std::holds_alternative<ExportRequest>(request)) return "standalone CUDA";
    if (std::holds_alternative<ProveRequest>(request) || task.options.prove)
        return "a proof that no root is missing";
    if ((solve != nullptr && solve->digits > 0) || (trace != nullptr && trace->digits > 0)) return "--digits";
    if (trace != nullptr && task.problem.system().boundary) return "trace";
    if (task.goal == Goal::attractors && task.problem.system().is_map) return "following a map";
    if (task.goal == Goal::attractors && trace != nullptr) return {};
    if (task.goal == Goal::attractors || iteration.attractors) return "a search for attractors";
    if (iteration.method != Method::automatic && iteration.method != Method::newton &&
        iteration.method != Method::damped)
        return "--method " + method_name(iteration);
    if (iteration.precision == Precision::single || iteration.precision == Precision::mixed)
        return fmt::format("--precision {}", name_of(iteration.precision));
    return iteration.relaxation != 1 ? "--relaxation" : iteration.keep_in_box ? "--keep-in-box" : "";
}

}  // namespace

void refuse_what_needs_kernels(const Request& request, const Task& task) {
    const System& system = task.problem.system();
    if (!system.is_large && !system.boundary) return;
    if (const std::string work = work_for_kernels(request, task); !work.empty())
        require_searchable(system, work);
    if (system.is_large && task.goal == Goal::roots && system.equations.size() != system.unknowns.size())
        throw InputError(
            fmt::format("a large system needs as many equations as unknowns, and there are {} and {}",
                        with_commas(system.equations.size()), with_commas(system.unknowns.size())));
}

}  // namespace rootsweep
