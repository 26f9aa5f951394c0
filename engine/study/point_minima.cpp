#include "study/point_minima.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "minima/search.hpp"
#include "numeric/varied_problem.hpp"
#include "study/set_sharer.hpp"

namespace rootsweep {
namespace {

/// Of a search by itself.
constexpr double effort_at_a_set = 1.0 / 16;
constexpr std::size_t most_seeds = 64;
/// Seeds pass along runs of this many sets. The length is fixed, so that no result depends on the threads.
constexpr std::size_t sets_in_a_run = 16;

}  // namespace

std::vector<PointResult> minima_at_sets(Engine& engine, const Problem& problem, const Options& options,
                                        const ParameterSets& sets, std::span<const double> guesses,
                                        const std::function<void(std::span<const PointResult>)>& progress,
                                        const Stop& stop) {
    const std::size_t size = problem.unknown_count();
    std::vector<PointResult> results(sets.count, PointResult{.is_searched = false});
    const auto search_run = [&](std::size_t first) {
        VariedProblem varied(problem);
        MinimaEffort effort{.share = effort_at_a_set, .proves = false};
        for (std::size_t set = first; set < std::min(first + sets_in_a_run, sets.count); ++set) {
            varied.set_parameters(sets.varied, sets[set], sets.as_decimals);
            const std::span<const double> guess =
                guesses.empty() ? guesses : guesses.subspan(set * size, size);
            MinimaSummary found = guess.empty()
                                      ? find_minima(engine, varied.exact(), options, {}, stop, effort)
                                      : descend_from(engine, varied.exact(), options,
                                                     {guess.begin(), guess.end()}, stop, effort.share);
            if (stop.due()) return;
            effort.seeds.clear();
            for (const Minimum& minimum :
                 std::span(found.minima).first(std::min(found.minima.size(), most_seeds)))
                effort.seeds.insert(effort.seeds.end(), minimum.x.begin(), minimum.x.end());
            results[set] = {.minima = std::move(found.minima), .outcomes = found.tally.outcomes};
        }
    };
    // Only one thread may speak to the other ranks of a cluster.
    const int threads = dynamic_cast<SetSharer*>(&engine) != nullptr ? 1 : engine.threads();
    const std::size_t at_a_time = 2 * thread_count(threads);
    for (std::size_t done = 0; done < sets.count && !stop.due();) {
        parallel_for(at_a_time, threads, [&](std::size_t run) { search_run(done + run * sets_in_a_run); });
        done = std::min(done + at_a_time * sets_in_a_run, sets.count);
        if (progress && !stop.due()) progress(std::span(results).first(done));
    }
    results.erase(std::ranges::find(results, false, &PointResult::is_searched), results.end());
    return results;
}

}  // namespace rootsweep
