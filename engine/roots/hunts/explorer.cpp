#include "roots/hunts/explorer.hpp"

#include <algorithm>

#include "expr/cost.hpp"
#include "sweep/settings.hpp"

namespace rootsweep {
namespace {

constexpr double work_of_one_effort = 2e5;
/// Beyond this, compiling a kernel is quicker than doing without.
constexpr double most_builtin_work = 6e6;

}  // namespace

double iteration_work(const Problem& problem) {
    const double n = problem.unknown_count();
    return 20 + static_cast<double>(problem.linearization().steps.size()) +
           hidden_cost(problem.linearization()) + n * n * problem.equation_count() / 3;
}

std::vector<Root> certified(std::vector<Root> roots) {
    std::erase_if(roots, [](const Root& root) { return root.status != Status::certified; });
    return roots;
}

Explorer::Explorer(Engine& engine, RootTable& table, const Options& options, Stop stop)
    : engine_(engine),
      builtin_(open_builtin_engine(engine.threads())),
      table_(table),
      wanted_(options.iteration),
      stop_(std::move(stop)),
      box_(search_box(table.problem())),
      iteration_work_(iteration_work(table.problem())),
      random_(options.seed) {}

Iteration Explorer::iteration(Method method) const {
    Iteration iteration = with_method_chosen(wanted_, problem(), method);
    iteration.precision = Precision::double_;
    if (wanted_.method == Method::automatic && method == Method::damped) iteration.keep_in_box = true;
    return iteration;
}

std::size_t Explorer::affordable(int effort) const {
    return effort * static_cast<std::size_t>(std::clamp(work_of_one_effort / iteration_work_, 16.0, 2048.0));
}

double Explorer::random() {
    return static_cast<double>(random_() >> 11) * 0x1p-53;
}

std::size_t Explorer::random_below(std::size_t count) {
    return random_() % count;
}

Points Explorer::uniform_points(std::size_t count) {
    Points points;
    points.reserve(count * box_.size());
    for (std::size_t k = 0; k < count; ++k) {
        for (const Axis& axis : box_) points.push_back(axis.at(random()));
    }
    return points;
}

Engine& Explorer::engine_for(const Problem& problem, std::size_t starts) {
    starts_ += starts;
    return static_cast<double>(starts) * iteration_work(problem) <= most_builtin_work ? *builtin_ : engine_;
}

Tally Explorer::sweep_from(const Points& starts, const Iteration& iteration) {
    const std::size_t count = starts.size() / box_.size();
    if (count == 0) return {};
    const Sweep request{iteration, Starts::listed(starts), {0, count}, false, true};
    const Tally tally = sweep(engine_for(problem(), count), table_, request, {}, stop_);
    compile_seconds_ += tally.compile_seconds;
    return tally;
}

Ends Explorer::run(const Problem& problem, const Points& starts, const Iteration& iteration,
                   const ParameterPoints& parameters) {
    const std::size_t count = starts.size() / box_.size();
    return run_to_ends(engine_for(problem, count), problem,
                       {.iteration = iteration,
                        .starts = Starts::listed(starts),
                        .points = parameters,
                        .may_stand_in = true},
                       {0, count}, stop_);
}

}  // namespace rootsweep
