#include "search/search.hpp"

#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "codegen/objective_text.hpp"
#include "expr/cost.hpp"

namespace rootsweep {
namespace {

/// The promise is 30 s, which leaves time to sort and print.
constexpr double default_seconds = 28;
/// In starts times `iteration_work`. Beyond this, compiling a kernel is quicker than doing without.
constexpr double most_builtin_work = 6e6;

}  // namespace

double iteration_work(const Problem& problem) {
    if (problem.system().objective) return descent_cost(problem);
    const double n = problem.unknown_count();
    return 20 + static_cast<double>(problem.linearization().steps.size()) +
           hidden_cost(problem.linearization()) + n * n * problem.equation_count() / 3;
}

Engine& engine_for_exactly(Engine& engine, const Problem& problem, const Iteration& iteration,
                           std::uint64_t starts) {
    // Sixteen cores do this much before CUDA could have started, and two before a compiler would be done.
    constexpr double most_short_work = 5e7;
    constexpr double iterations_of_an_orbit = 200;
    const bool follows_orbits =
        iteration.method == Method::flow || iteration.attractors || problem.system().is_map;
    const double work =
        static_cast<double>(starts) * iteration_work(problem) * (follows_orbits ? iterations_of_an_orbit : 1);
    return work <= most_short_work ? engine.for_short_job() : engine;
}

Stop within_budget(const Options& options, const Stop& stop) {
    return options.starts && !options.time_limit ? stop
                                                 : stop.within(options.time_limit.value_or(default_seconds));
}

void Search::run_stages(std::initializer_list<Stage> stages) try {
    for (const Stage& stage : stages) {
        if (!goes_on()) return;
        stage();
        report();
    }
} catch (const Cancelled&) {
    // What was found until then stands.
}

void Search::while_fruitful(int most_rounds, const std::function<bool(int)>& stage) {
    for (int round = 0; round < most_rounds && goes_on(); ++round) {
        const bool is_fruitful = stage(round);
        report();
        if (!is_fruitful) return;
    }
}

double Search::seconds_in_vain() const {
    constexpr double core_seconds = 8;
    constexpr double least_seconds = 0.6;
    return std::max(least_seconds, core_seconds / thread_count(threads()));
}

Engine& Search::engine_for(const Problem& problem, std::uint64_t starts) {
    if (static_cast<double>(starts) * iteration_work(problem) > most_builtin_work) return engine_;
    if (!builtin_) builtin_ = open_builtin_engine(engine_.threads());
    return *builtin_;
}

}  // namespace rootsweep
