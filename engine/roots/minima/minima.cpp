#include "roots/minima/minima.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <random>

#include "base/errors.hpp"
#include "base/pacer.hpp"
#include "codegen/objective_text.hpp"
#include "model/data.hpp"
#include "roots/minima/estimate.hpp"
#include "roots/minima/minima_conclusion.hpp"

namespace rootsweep {
namespace {

constexpr double default_seconds = 28;
/// The sampler goes on this long for the sake of minima that are worse than the best.
constexpr double seconds_for_lesser_minima = 2.5;
/// The tests of all but the best minimum end after this long.
constexpr double seconds_to_judge = 3;
/// In starts times `descent_cost`. It takes a CPU core about a second.
constexpr double least_cpu_work = 2e8;
constexpr double gpu_speedup = 16;
/// Longer data are searched on this many of their rows.
constexpr std::size_t most_rows_searched_on_cpu = 2048;
constexpr std::size_t most_rows_searched_on_gpu = 8192;
/// In rows: how many minima of the thinned data are followed to the whole.
constexpr std::size_t most_rows_followed = 2'000'000;

class MinimaSearch {
public:
    MinimaSearch(Engine& engine, RootTable& table, const Options& options, const SolveProgress& progress,
                 const Stop& stop)
        : engine_(engine),
          table_(table),
          minima_(*table.minimum_table()),
          problem_(table.problem()),
          options_(options),
          progress_(progress),
          stop_(stop),
          on_gpu_(engine.device().info().backend == Backend::cuda),
          iteration_(options.iteration) {
        summary_.backend = engine.device().info().backend;
    }

    /// Fills the table, and judges nothing.
    Summary run() {
        try {
            const Preparation preparation = engine_.prepare(problem_, {.iteration = iteration_}, stop_);
            summary_.tally.compile_seconds = preparation.compile_seconds;
            summary_.notes = preparation.notes;
            clock_ = {};
            const Problem thin =
                with_few_rows(problem_, on_gpu_ ? most_rows_searched_on_gpu : most_rows_searched_on_cpu);
            if (thin.data() != problem_.data()) {
                follow_from(thin);
            } else if (options_.starts) {
                sample(*options_.starts);
                if (minima_.found().empty()) take_every_endpoint();
            } else {
                adapt();
            }
        } catch (const Cancelled&) {
            // A stop during a compile is a stop like any other.
        }
        summary_.uniform_starts = summary_.tally.starts;
        summary_.ending = table_.full()       ? Ending::table_full
                          : stop_.requested() ? Ending::interrupted
                          : stop_.due()       ? Ending::time_limit
                                              : Ending::finished;
        return summary_;
    }

    /// The last minimum turned up in the second half of the starts.
    bool is_still_finding() const {
        return is_still_finding_ || 2 * starts_at_last_find_ > summary_.tally.starts;
    }

private:
    void adapt() {
        const double work = least_cpu_work * (on_gpu_ ? gpu_speedup : 1);
        const std::uint64_t least = std::bit_floor(static_cast<std::uint64_t>(
            std::clamp(work / descent_cost(problem_), 256.0, on_gpu_ ? 0x1p18 : 0x1p14)));
        if (std::ranges::any_of(problem_.system().unknowns,
                                [](const Unknown& unknown) { return unknown.guess.has_value(); }))
            aim(starting_guess(problem_));
        sample(least / 16);
        const Tally& tally = summary_.tally;
        if (4 * tally.outcomes[static_cast<std::size_t>(Outcome::limit)] > tally.starts)
            iteration_.max_iterations =
                std::max(iteration_.max_iterations, std::min(4 * iteration_.max_iterations, 1000));
        while (goes_on() && (tally.starts < least || tally.starts < 4 * starts_at_last_find_)) {
            const bool is_best_settled = tally.starts >= 4 * starts_at_best_ && 4 * tally.starts >= least;
            if (clock_.seconds() > (is_best_settled ? 0.5 : 1) * seconds_for_lesser_minima) break;
            sample(tally.starts);
        }
        take_every_endpoint();
        for (double best = HUGE_VAL; goes_on() && lowest() < best;) {
            best = lowest();
            shuffle_the_best(least / 8);
        }
    }

    double lowest() const {
        double value = HUGE_VAL;
        for (const FoundMinimum& found : minima_.found()) value = std::min(value, found.point.value);
        return value;
    }
    bool goes_on() const { return !stop_.due() && !table_.full(); }

    void sample(std::uint64_t count) {
        const Tally before = summary_.tally;
        const std::size_t known = minima_.found().size();
        const double best = lowest();
        const std::uint64_t first = options_.sampler == Sampler::grid ? 0 : before.starts;
        const auto count_so_far = [&](const Tally& tally) {
            summary_.tally = before;
            summary_.tally += tally;
            report();
        };
        const Starts starts = Starts::sampled(options_.sampler, search_box(problem_), options_.seed, count);
        count_so_far(sweep(engine_, table_, {iteration_, starts, {first, count}}, {count_so_far}, stop_));
        const bool has_found =
            std::any_of(minima_.found().begin() + static_cast<std::ptrdiff_t>(known), minima_.found().end(),
                        [&](const FoundMinimum& found) {
                            return found.point.flat_directions() == 0 &&
                                   (found.is_smooth || minima_.sums().objective().has_kinks);
                        });
        if (has_found) starts_at_last_find_ = summary_.tally.starts;
        if (lowest() < best - 1e-9 * std::abs(lowest())) starts_at_best_ = summary_.tally.starts;
        summary_.discoveries.push_back({summary_.tally.starts, minima_.found().size()});
    }

    /// Runs these starts for long, and has the table judge where each one ends, converged or not.
    std::vector<Label> aim(const std::vector<double>& points) {
        Job job{.iteration = iteration_, .starts = Starts::listed(points), .wants_endpoints = true};
        job.iteration.max_iterations = std::max(iteration_.max_iterations, 1000);
        std::vector<double> ends;
        const auto keep = [&](const LaunchResult& launch) {
            ends.insert(ends.end(), launch.endpoints.begin(), launch.endpoints.end());
        };
        summary_.aimed_starts +=
            engine_.run(problem_, job, {0, points.size() / problem_.unknown_count()}, keep, stop_);
        return table_.absorb(ends, stop_);
    }

    double random_share() { return static_cast<double>(random_() >> 11) * 0x1p-53; }

    /// A kernel keeps to itself the starts that crawl, or that end where an unknown has no effect. The best
    /// fit may be such a place.
    void take_every_endpoint() {
        constexpr int count = 32;
        std::vector<double> points;
        for (int start = 0; start < count; ++start) {
            for (const Axis& axis : search_box(problem_)) points.push_back(axis.at(random_share()));
        }
        if (goes_on()) aim(points);
    }

    /// A good minimum often has most unknowns right, as when one peak of three is misplaced. So these starts
    /// keep most of one, and draw the rest afresh.
    void shuffle_the_best(std::uint64_t count) {
        constexpr std::size_t most_parents = 8;
        const std::vector<Root> best = table_.roots();
        const std::vector<Axis> box = search_box(problem_);
        if (box.size() < 3 || best.size() < 2) return;
        std::vector<double> points;
        for (std::uint64_t start = 0; start < count; ++start) {
            std::vector<double> x = best[random_() % std::min(best.size(), most_parents)].x;
            for (auto changes = 1 + random_() % 3; changes > 0; --changes) {
                const std::size_t i = random_() % box.size();
                x[i] = box[i].at(random_share());
            }
            points.insert(points.end(), x.begin(), x.end());
        }
        const Sweep request{iteration_, Starts::listed(points), {0, count}, false};
        summary_.aimed_starts += sweep(engine_, table_, request, {}, stop_).starts;
    }

    void follow_from(const Problem& thin) {
        // The minima of a sample rank as those of the whole, but for about this share of their depth.
        constexpr double sampling_error = 0.25;
        RootTable sampled(thin, engine_.threads());
        const SolveProgress quiet;
        MinimaSearch search(engine_, sampled, options_, quiet, stop_.within(stop_.seconds_left() / 2));
        const Summary found = search.run();
        is_still_finding_ = search.is_still_finding();
        summary_.tally += found.tally;
        summary_.aimed_starts = found.aimed_starts;
        const std::vector<Root> roots = sampled.roots();
        const std::size_t affordable = most_rows_followed / problem_.data()->rows();
        std::vector<double> points;
        std::size_t count = 0;
        for (; count < roots.size(); ++count) {
            const bool may_be_best = roots[count].residual <= roots[0].residual * (1 + sampling_error);
            if (count >= std::max<std::size_t>(affordable, may_be_best ? 8 : 1)) break;
            points.insert(points.end(), roots[count].x.begin(), roots[count].x.end());
        }
        for (std::size_t at = 0; const Label& label : aim(points)) table_.add_hits(label, roots[at++].hits);
        summary_.notes.push_back(fmt::format(
            "the box was searched on {} of the {} rows, and {} of the {} found there then fitted to them all",
            with_commas(thin.data()->rows()), with_commas(problem_.data()->rows()),
            count == roots.size() ? "each" : fmt::format("the best {}", count),
            counted(roots.size(), "minimum", "minima")));
    }

    void report() {
        if (!progress_) return;
        pacer_.when_due([&] {
            Summary so_far = summary_;
            so_far.uniform_starts = so_far.tally.starts;
            for (const Root& root : table_.roots()) {
                const Estimate estimate{.value = root.residual, .on_boundary = root.on_boundary};
                so_far.minima.push_back({root.x, 0, root.hits, std::make_shared<const Estimate>(estimate)});
            }
            progress_(so_far);
        });
    }

    Stopwatch clock_;
    Engine& engine_;
    RootTable& table_;
    const MinimumTable& minima_;
    const Problem& problem_;
    const Options& options_;
    const SolveProgress& progress_;
    Stop stop_;
    bool on_gpu_;
    Iteration iteration_;
    Summary summary_;
    std::mt19937_64 random_{options_.seed};
    std::uint64_t starts_at_last_find_ = 0;
    std::uint64_t starts_at_best_ = 0;
    bool is_still_finding_ = false;
    Pacer pacer_{0.25, 0.25};
};

}  // namespace

Problem with_few_rows(const Problem& problem, std::size_t most_rows) {
    // Thinning out little would only blur the minima.
    if (!problem.data() || problem.data()->rows() <= 2 * most_rows) return problem;
    Data thin = thinned(*problem.data(), most_rows);
    return thin.rows() == problem.data()->rows()
               ? problem
               : problem.with_data(std::make_shared<const Data>(std::move(thin)));
}

Summary find_minima(Engine& engine, RootTable& table, const Options& options, const SolveProgress& progress,
                    const Stop& stop) {
    const Stopwatch clock;
    const Stop limited = options.starts && !options.time_limit
                             ? stop
                             : stop.within(options.time_limit.value_or(default_seconds));
    MinimaSearch search(engine, table, options, progress, limited);
    Summary summary = search.run();
    JudgedMinima judged = judge_minima(*table.minimum_table(), engine.threads(), stop, seconds_to_judge);
    summary.minima = std::move(judged.minima);
    if (options.prove) summary.notes.emplace_back("there is no proof for minima, so --prove has no effect");
    summary.conclusion = minima_conclusion(summary, *table.minimum_table(), judged.collapsed,
                                           !options.starts && search.is_still_finding());
    summary.total_seconds = clock.seconds();
    return summary;
}

}  // namespace rootsweep
