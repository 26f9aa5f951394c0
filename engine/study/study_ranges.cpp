#include "study/study_ranges.hpp"

#include <algorithm>
#include <cmath>

#include "arithmetic/box_evaluator.hpp"
#include "model/assumed_ranges.hpp"
#include "numeric/varied_problem.hpp"
#include "roots/beyond.hpp"
#include "roots/proof/infinity.hpp"
#include "roots/sparse/sparse_newton.hpp"
#include "study/dependents.hpp"
#include "study/point_search.hpp"
#include "sweep/settings.hpp"

namespace rootsweep {
namespace {

/// Besides those at which a parameter is least and greatest.
constexpr std::size_t sets_scouted = 5;
constexpr double scouting_seconds = 3;
constexpr std::uint64_t starts_per_set = 8;
constexpr double most_sets_of_a_grid = 1 << 14;

/// A large system's assumed ranges reach far beyond what its guess leads to, at the chosen sets.
Problem widened_around_guess(const Problem& problem, const ParameterSets& sets,
                             const std::vector<std::size_t>& chosen, const Stop& stop) {
    constexpr double room = 1000;
    constexpr std::size_t enough = 3;
    if (!has_assumed_range(problem.system())) return problem;
    std::vector<std::vector<double>> points{starting_guess(problem)};
    SparseNewton solver(problem, {.method = Method::damped, .max_iterations = 20}, stop);
    VariedProblem varied(problem);
    for (const std::size_t set : chosen) {
        varied.set_parameters(sets.varied, sets[set], false);
        solver.set_parameters(varied.values());
        std::vector<double> x = starting_point(problem, varied.values());
        if (points.size() < enough && solver.from_start(x) == Outcome::root) points.push_back(std::move(x));
    }
    return with_ranges_around(problem, points, room);
}

bool has_moving_ranges(const System& system) {
    return has_assumed_range(system) || !system.dependents.empty();
}

}  // namespace

Problem widened_for(const Problem& given, const ParameterSets& sets, const Stop& stop) {
    if (!has_moving_ranges(given.system()) || given.equation_count() == 0 || sets.count == 0) return given;
    std::vector<Bounds> hull = bounds_of(given.parameters());
    std::vector<std::size_t> chosen = coarse_to_fine(sets.count);
    const std::vector<std::size_t> all = consecutive(0, sets.count);
    chosen.resize(std::min(chosen.size(), sets_scouted));
    for (std::size_t k = 0; k < sets.varied.size(); ++k) {
        const auto [least, greatest] =
            std::ranges::minmax(all, {}, [&](std::size_t set) { return sets[set][k]; });
        const interval::Interval span = interval::outward(sets[least][k], sets[greatest][k]);
        hull[sets.varied[k]] = {span.low, span.high};
        for (const std::size_t set : {least, greatest}) {
            if (std::ranges::count(chosen, set) == 0) chosen.push_back(set);
        }
    }
    Problem problem = given.with_ranges(ranges_within(given, sets.varied, hull));
    if (problem.system().is_large) return widened_around_guess(problem, sets, chosen, stop);
    if (!has_assumed_range(problem.system()) || confining_ranges(problem, hull, 1)) return problem;

    const Stop limit = stop.within(scouting_seconds);
    for (const std::size_t set : chosen) {
        VariedProblem varied(problem);
        varied.set_parameters(sets.varied, sets[set], sets.as_decimals);
        const Scouting scouting = scout(varied.exact(), limit);
        problem = problem.with_ranges(scouting.ranges);
        if (!scouting.far_root.empty() || limit.due()) return problem;
    }
    if (confining_ranges(problem, hull, 1)) return problem;

    // A branch can run far out between the chosen sets, as 1/a does, so every set gets a few starts.
    std::vector<PointResult> results(sets.count);
    const Options options;
    const std::unique_ptr<Engine> builtin = open_builtin_engine(0);
    PointSearch search(*builtin, problem, options, sets, results, limit);
    search.run(
        {with_method_chosen({.precision = Precision::double_}, problem, Method::newton),
         Starts::sampled(Sampler::sobol, search_box(problem), 0, starts_per_set), starts_per_set, true},
        all);
    std::vector<Range> ranges = problem.ranges();
    const std::vector<Unknown>& unknowns = problem.system().unknowns;
    for (const PointResult& result : results) {
        for (const PointRoot& root : result.roots) {
            for (std::size_t i = 0; i < ranges.size(); ++i) {
                if (unknowns[i].range_is_assumed) widen(ranges[i], root.x[i]);
            }
        }
    }
    return problem.with_ranges(ranges);
}

Problem widened_along(const Problem& problem, std::span<const ParameterAxis> axes, int steps,
                      const Stop& stop) {
    if (!has_moving_ranges(problem.system())) return problem;
    const auto most = static_cast<int>(std::pow(most_sets_of_a_grid, 1.0 / static_cast<double>(axes.size())));
    steps = std::clamp(steps, 2, most);
    ParameterSets sets{.count = 1, .as_decimals = true};
    std::vector<std::vector<double>> lines;
    for (const ParameterAxis& axis : axes) {
        sets.varied.push_back(axis.parameter);
        lines.push_back(axis.values(steps, most));
        sets.count *= steps;
    }
    std::vector<double> values;
    for (std::size_t set = 0; set < sets.count; ++set) {
        for (std::size_t rest = set; const std::vector<double>& line : lines)
            values.push_back(line[std::exchange(rest, rest / steps) % steps]);
    }
    sets.values = values;
    return widened_for(problem, sets, stop);
}

}  // namespace rootsweep
