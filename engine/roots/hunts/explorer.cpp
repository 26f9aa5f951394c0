#include "roots/hunts/explorer.hpp"

#include <algorithm>

#include "sweep/settings.hpp"

namespace rootsweep {
namespace {

constexpr double work_of_one_effort = 2e5;

}  // namespace

std::vector<Root> certified(std::vector<Root> roots) {
    std::erase_if(roots, [](const Root& root) { return root.status != Status::certified; });
    return roots;
}

Explorer::Explorer(Engine& engine, RootTable& table, const Options& options, Stop stop)
    : BoxSearch(engine, table, options, std::move(stop)),
      table_(table),
      wanted_(options.iteration),
      iteration_work_(iteration_work(table.problem())) {}

Iteration Explorer::iteration(Method method) const {
    Iteration iteration = with_method_chosen(wanted_, problem(), method);
    iteration.precision = Precision::double_;
    if (wanted_.method == Method::automatic && method == Method::damped) iteration.keep_in_box = true;
    return iteration;
}

std::size_t Explorer::affordable(int effort) const {
    return effort * static_cast<std::size_t>(std::clamp(work_of_one_effort / iteration_work_, 16.0, 2048.0));
}

Ends Explorer::run(const Problem& problem, const Points& starts, const Iteration& iteration,
                   const ParameterPoints& parameters) {
    const std::size_t count = starts.size() / unknown_count();
    record_.aimed_starts += count;
    return run_to_ends(engine_for(problem, count), problem,
                       {.iteration = iteration,
                        .starts = Starts::listed(starts),
                        .points = parameters,
                        .may_stand_in = true},
                       {0, count}, stop());
}

}  // namespace rootsweep
