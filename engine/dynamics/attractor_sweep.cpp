#include <algorithm>
#include <bit>

#include "base/errors.hpp"
#include "dynamics/attractor_table.hpp"

namespace rootsweep {
namespace {

/// A thin sample of the starts, which is not counted, finds most attractors while a launch is still short.
constexpr std::uint64_t scouts = 256;
/// So many undecided starts in a row are examined in vain before only one in ever more is.
constexpr std::uint64_t patience_with_moving = 4;
constexpr std::uint64_t patience_with_resting = 64;
/// Widening the traps takes some thousand trial starts.
constexpr std::uint64_t fewest_starts_to_widen = 4096;
constexpr std::uint64_t starts_in_band = 1 << 20;

/// Counts starts in the order of their indices. Where an undecided one teaches the table something, the
/// launches begin again at that start. So the result does not depend on their sizes.
class Following {
public:
    Following(Engine& engine, AttractorTable& table, const Sweep& request, const SweepObserver& observer,
              const Stop& stop)
        : engine_(engine), table_(table), request_(request), observer_(observer), stop_(stop) {}

    const Tally& tally() const { return tally_; }

    void run() {
        if (!request_.starts.parameters.empty())
            throw InputError(
                "attractors are found in a plane of unknowns, not of parameters. 'scan' follows them along "
                "one");
        prepare();
        const IndexRange range = request_.range;
        if (range.count >= 4 * scouts && table_.usual_iterations == 0) {
            Starts thin = request_.starts;
            const std::uint64_t stride =
                range.count / scouts + 1 + range.count / scouts % 2;  // Odd: it avoids columns.
            const std::uint64_t first = (range.first + stride - 1) / stride;
            thin.stride *= stride;
            std::vector<Fate> sample;
            follow(thin, {first, (range.end() - 1) / stride + 1 - first},
                   [&](std::uint64_t, std::span<const Fate> fates) {
                       sample.insert(sample.end(), fates.begin(), fates.end());
                   });
            note_usual_iterations(sample);
        }
        follow(request_.starts, range,
               [this](std::uint64_t first, std::span<const Fate> fates) { count(first, fates); });
    }

private:
    using Sink = std::function<void(std::uint64_t, std::span<const Fate>)>;

    void prepare() {
        tally_.compile_seconds +=
            engine_.prepare(table_.dynamics().moving(), table_.job(request_.starts), stop_).compile_seconds;
    }

    void note_usual_iterations(std::span<const Fate> fates) {
        std::vector<int> iterations;
        for (const Fate& fate : fates) {
            if (fate.outcome == Outcome::root) iterations.push_back(fate.iterations);
        }
        std::ranges::sort(iterations);
        if (!iterations.empty()) table_.usual_iterations = iterations[iterations.size() / 2];
    }

    void follow(const Starts& starts, IndexRange range, const Sink& sink) {
        for (bool is_first = true; range.count > 0 && !stop_.due(); is_first = false) {
            if (!is_first) prepare();
            std::stop_source enough;
            const auto take = [&](const LaunchResult& launch) {
                if (enough.stop_requested()) return;
                const std::uint64_t settled = settled_until(launch) - range.first;
                sink(range.first, launch.fates.first(settled));
                range = {range.first + settled, range.count - settled};
                if (settled < launch.range.count) enough.request_stop();
            };
            if (request_.range.count >= fewest_starts_to_widen) table_.widen(engine_, stop_);
            engine_.run(table_.dynamics().moving(), table_.job(starts), range, take,
                        stop_.until(enough.get_token()));
        }
    }

    /// The index of the first start that must be followed again.
    std::uint64_t settled_until(const LaunchResult& launch) {
        const std::size_t size = table_.dynamics().size();
        for (std::size_t k = 0; k < launch.candidates.size(); ++k) {
            const Outcome outcome = launch.fates[launch.candidates[k] - launch.range.first].outcome;
            const bool is_resting = outcome == Outcome::stalled;
            const std::uint64_t in_vain = ++(is_resting ? resting_ : moving_);
            const bool is_power_of_four = std::has_single_bit(in_vain) && std::countr_zero(in_vain) % 2 == 0;
            if (in_vain > (is_resting ? patience_with_resting : patience_with_moving) && !is_power_of_four)
                continue;
            if (!table_.learn_from(launch.candidate_endpoints.subspan(k * size, size), outcome, stop_) &&
                !stop_.due())
                continue;
            moving_ = resting_ = 0;
            return launch.candidates[k];
        }
        return launch.range.end();
    }

    void count(std::uint64_t first, std::span<const Fate> fates) {
        for (auto run = fates.begin(); run != fates.end();) {
            const Fate fate = *run;
            const auto end = std::find_if(run, fates.end(), [&](const Fate& next) {
                return next.root != fate.root || next.outcome != fate.outcome;
            });
            tally_.outcomes[static_cast<std::size_t>(fate.outcome)] += end - run;
            if (fate.outcome == Outcome::root && request_.counts_hits) table_.add_hits(fate.root, end - run);
            run = end;
        }
        if (table_.usual_iterations == 0) note_usual_iterations(fates);
        tally_.starts += fates.size();
        tally_.sweep_seconds = clock_.seconds() - tally_.compile_seconds;
        if (observer_.fates) observer_.fates(first, fates);
        if (observer_.progress) observer_.progress(tally_);
    }

    Engine& engine_;
    AttractorTable& table_;
    const Sweep& request_;
    const SweepObserver& observer_;
    const Stop& stop_;
    Stopwatch clock_;
    Tally tally_;
    std::uint64_t moving_ = 0;
    std::uint64_t resting_ = 0;
};

}  // namespace

Tally sweep(Engine& engine, AttractorTable& table, const Sweep& request, const SweepObserver& observer,
            const Stop& stop) {
    Following following(engine, table, request, observer, stop);
    try {
        following.run();
    } catch (const Cancelled&) {
        // A stop during a compile is a stop like any other.
    }
    return following.tally();
}

bool can_cycle(const Iteration& iteration) {
    return iteration.method == Method::newton || iteration.method == Method::halley ||
           iteration.method == Method::custom;
}

Tally sweep(Engine& engine, RootTable& roots, AttractorTable& cycles, const Sweep& request,
            const SweepObserver& observer, const Stop& stop) {
    Tally total;
    Sweep band = request;
    for (band.range.count = 0; band.range.end() < request.range.end() && !stop.due() && !roots.full();) {
        band.range = {band.range.end(), std::min(starts_in_band, request.range.end() - band.range.end())};
        std::vector<int> ids;
        const auto keep = [&](std::uint64_t, std::span<const Fate> fates) {
            for (const Fate& fate : fates) ids.push_back(fate.root);
        };
        Sweep uncounted = band;
        uncounted.counts_hits = false;
        const Tally watched = sweep(engine, cycles, uncounted, {.fates = keep}, stop);
        if (watched.starts < band.range.count) break;
        total += {.compile_seconds = watched.compile_seconds, .sweep_seconds = watched.sweep_seconds};

        const auto progress = [&](Tally tally) {
            if (observer.progress) observer.progress(tally += total);
        };
        const auto label = [&](std::uint64_t first, std::span<const Fate> plain) {
            std::vector<Fate> fates(plain.begin(), plain.end());
            for (std::size_t k = 0; k < fates.size(); ++k) {
                if (fates[k].outcome != Outcome::limit) continue;
                fates[k].root = ids[first - band.range.first + k];
                if (fates[k].root != no_root && request.counts_hits) cycles.add_hits(fates[k].root, 1);
            }
            if (observer.fates) observer.fates(first, fates);
        };
        total += sweep(engine, roots, band, {progress, label}, stop);
    }
    return total;
}

}  // namespace rootsweep
