#include "dynamics/census.hpp"

#include <algorithm>
#include <tuple>

#include "base/errors.hpp"
#include "search/box_search.hpp"

namespace rootsweep {
namespace {

/// These put a share within about a percent, and within a few for a large system.
constexpr std::uint64_t usual_starts = 1 << 14;
constexpr std::uint64_t starts_of_large_system = 1 << 10;
constexpr int largest_small_system = 16;

class AttractorSearch final : public BoxSearch {
public:
    AttractorSearch(Engine& engine, AttractorTable& table, const Options& options,
                    const std::function<void(const Census&)>& progress, const Stop& stop)
        : BoxSearch(engine, table, options, stop), table_(table), progress_(progress) {}

    Census search(std::span<const Root> roots) {
        const bool is_small = problem().unknown_count() <= largest_small_system;
        run_stages(
            {[&] { add_stable(roots); },
             [&] { sample(options_.starts.value_or(is_small ? usual_starts : starts_of_large_system)); }});
        return {table_, record_.tally};
    }

private:
    void add_stable(std::span<const Root> roots) {
        if (table_.dynamics().kind() == DynamicalSystem::Kind::forced) return;
        for (const Root& root : roots) {
            if (!stop().due()) table_.add_root(root.x, stop());
        }
    }

    void show_progress() override {
        if (progress_) progress_({table_, record_.tally});
    }

    AttractorTable& table_;
    const std::function<void(const Census&)>& progress_;
};

}  // namespace

Census::Census(const AttractorTable& table, const Tally& counted)
    : kind(table.dynamics().kind()),
      attractors(table.attractors()),
      tally(counted),
      is_stiff(table.watch().is_stiff),
      is_full(table.has_no_room()),
      has_families(table.dynamics().has_families()) {}

Census take_census(Engine& engine, const Problem& problem, const Options& options,
                   std::span<const Root> roots, const std::function<void(const Census&)>& progress,
                   const Stop& stop) {
    AttractorTable table(problem, options.iteration);
    return AttractorSearch(engine, table, options, progress, stop).search(roots);
}

}  // namespace rootsweep
