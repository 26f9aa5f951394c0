#include "dynamics/census.hpp"

#include <algorithm>
#include <tuple>

#include "base/errors.hpp"
#include "base/pacer.hpp"

namespace rootsweep {
namespace {

/// These put a share within about a percent, and within a few for a large system.
constexpr std::uint64_t usual_starts = 1 << 14;
constexpr std::uint64_t starts_of_large_system = 1 << 10;
constexpr int largest_small_system = 16;

}  // namespace

Census::Census(const AttractorTable& table, const Tally& counted)
    : kind(table.dynamics().kind()),
      attractors(table.attractors()),
      tally(counted),
      is_stiff(table.watch().is_stiff),
      is_full(table.full()),
      has_families(table.dynamics().has_families()) {}

Census take_census(Engine& engine, const Problem& problem, const Options& options,
                   std::span<const Root> roots, const std::function<void(const Census&)>& progress,
                   const Stop& stop) {
    AttractorTable table(problem, options.iteration);
    for (const Root& root : roots) {
        if (table.dynamics().kind() != DynamicalSystem::Kind::forced && !stop.due())
            table.add_root(root.x, stop);
    }
    const std::uint64_t count = options.starts.value_or(
        problem.unknown_count() <= largest_small_system ? usual_starts : starts_of_large_system);
    Pacer pacer;
    const auto tell = [&](const Tally& tally) {
        if (progress) pacer.when_due([&] { progress({table, tally}); });
    };
    const Sweep request{.starts = Starts::sampled(options.sampler, search_box(problem), options.seed, count),
                        .range = {0, count}};
    const Tally tally = sweep(engine, table, request, {.progress = tell}, stop);
    return {table, tally};
}

}  // namespace rootsweep
