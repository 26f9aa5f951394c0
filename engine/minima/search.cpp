// The stages of a search for minima: the guess, rounds of the sampler until new minima stop turning up,
// starts at all scales for the unknowns that have no range, a few long descents, and then variations of the
// best. Long data are searched on a sample of their rows.

#include "minima/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <cmath>
#include <numeric>

#include "base/parallel.hpp"
#include "codegen/objective_text.hpp"
#include "minima/conclusion.hpp"
#include "minima/judge.hpp"
#include "model/assumed_ranges.hpp"
#include "model/data.hpp"
#include "search/suggested_starts.hpp"
#include "sweep/mixed.hpp"

namespace rootsweep {
namespace {

/// The sampler goes on this long for the sake of minima that are worse than the best.
constexpr double seconds_for_lesser_minima = 2.5;
/// In starts times `descent_cost`. It takes a CPU core about a second.
constexpr double least_cpu_work = 2e8;
constexpr double gpu_speedup = 16;
/// Longer data are searched on this many of their rows.
constexpr std::size_t most_rows_searched_on_cpu = 2048;
constexpr std::size_t most_rows_searched_on_gpu = 8192;
/// In rows: how many minima of the thinned data are followed to the whole.
constexpr std::size_t most_rows_followed = 2'000'000;

class MinimaSearch final : public BoxSearch {
public:
    MinimaSearch(Engine& engine, MinimumTable& table, const Options& options, MinimaProgress progress,
                 const Stop& stop, const MinimaEffort& effort)
        : BoxSearch(engine, table, options, stop, false),
          table_(table),
          progress_(std::move(progress)),
          effort_(effort),
          on_gpu_(engine.device().info().backend == Backend::cuda) {}

    /// These two fill the table, and judge nothing.
    void search() {
        const Problem thin =
            with_few_rows(problem(), on_gpu_ ? most_rows_searched_on_gpu : most_rows_searched_on_cpu);
        if (thin.data() != problem().data())
            return run_stages({[this] { prepare(); }, [&] { follow_from(thin); }});
        if (options_.starts) {
            return run_stages({[this] { sample(*options_.starts); }, [this] { look_at_all_scales(); },
                               [this] {
                                   if (table_.size() == 0) descend_for_long();
                               }});
        }
        run_stages({[this] { prepare(); }, [this] { try_guesses(); }, [this] { sample_until_few_are_new(); },
                    [this] { look_at_all_scales(); }, [this] { descend_for_long(); },
                    [this] { vary_the_best(); }});
    }
    void try_alone(const Points& start) {
        run_stages({[&] {
            for (const Label& label : aim(start))
                ++record_.tally.outcomes[static_cast<std::size_t>(label.outcome)];
        }});
    }

    /// `limit` is the caller's stop, which outlasts the search's budget.
    MinimaSummary judged(const Stop& limit) const {
        MinimumJudging judging{.threads = threads(), .stop = limit};
        judging.precise_work *= effort_.share;
        const Ending ended = ending(stop());
        JudgedMinima judged = judge_minima(problem(), table_.found(), judging);
        MinimaSummary summary{snapshot(), std::move(judged.minima)};
        summary.ending = ended;
        summary.conclusion =
            conclusion(summary, table_, judged.collapsed, !options_.starts && is_still_finding_);
        return summary;
    }

private:
    /// Only the sampler's whole rounds count, so that the number of starts does not depend on its launches.
    std::size_t found() const override { return regular_after_last_round_; }

    void show_progress() override {
        if (progress_) progress_({snapshot(), unjudged(problem(), table_.found())});
    }

    double lowest() const {
        double value = HUGE_VAL;
        for (const FoundMinimum& found : table_.found()) value = std::min(value, found.point.value);
        return value;
    }

    std::uint64_t least_starts() const {
        const double affordable = least_cpu_work * (on_gpu_ ? gpu_speedup : 1) / descent_cost(problem());
        const double wanted = effort_.share * std::min(affordable, on_gpu_ ? 0x1p18 : 0x1p14);
        return std::bit_floor(static_cast<std::uint64_t>(std::max(wanted, 256.0)));
    }

    void try_guesses() {
        Points starts = effort_.seeds;
        if (has_guess(problem())) std::ranges::copy(starting_guess(problem()), back_inserter(starts));
        if (!starts.empty()) aim(starts);
    }

    void sample_until_few_are_new() {
        const Stopwatch clock;
        const Tally& tally = record_.tally;
        const std::uint64_t least = least_starts();
        std::uint64_t starts_at_best = 0;
        while_fruitful(INT_MAX, [&](int round) {
            const double best = lowest();
            sample(round == 0 ? least / 16 : tally.starts);
            regular_after_last_round_ = std::ranges::count_if(table_.found(), [&](const FoundMinimum& found) {
                return found.point.flat_directions() == 0 &&
                       (found.is_smooth || table_.sums().objective().has_kinks);
            });
            report();
            if (lowest() < best - 1e-9 * std::abs(lowest())) starts_at_best = tally.starts;
            if (round == 0 && 4 * tally.outcomes[static_cast<std::size_t>(Outcome::limit)] > tally.starts)
                iteration_.max_iterations =
                    std::max(iteration_.max_iterations, std::min(4 * iteration_.max_iterations, 1000));
            const bool is_best_settled = tally.starts >= 4 * starts_at_best && 4 * tally.starts >= least;
            return (tally.starts < least || tally.starts < 4 * starts_at_last_find_) &&
                   clock.seconds() <= (is_best_settled ? 0.5 : 1) * seconds_for_lesser_minima;
        });
        is_still_finding_ = 2 * starts_at_last_find_ > tally.starts;
    }

    Ends descend(const Points& points, int most_iterations) {
        Job job = descent_job(problem(), iteration_);
        job.starts = Starts::listed(points);
        job.iteration.max_iterations = most_iterations;
        Ends ends = run_to_ends(engine_, problem(), job, {0, points.size() / unknown_count()}, stop());
        record_.aimed_starts += ends.fates.size();
        return ends;
    }

    /// Runs these starts for long, and has the table judge where each one ends, converged or not.
    std::vector<Label> aim(const Points& points) {
        return table_.absorb(descend(points, std::max(iteration_.max_iterations, 1000)).endpoints, stop());
    }

    /// Far away, a formula that repeats has endless copies of its minima, and a fit has aliases and plateaus.
    /// So of those only what beats all that is known is kept, and of equals the nearest.
    void look_at_all_scales() {
        constexpr std::uint64_t most_starts = 8192;
        constexpr double tie = 1e-7;
        if (!has_assumed_range(problem().system())) return;
        const Objective& objective = table_.sums().objective();
        const Points starts = suggested_.draw(std::min(options_.starts.value_or(least_starts()), most_starts), random());
        if (!objective.is_fit() && !may_repeat(objective.summands.front()[Sum::value].tape))
            return void(sweep_from(starts, iteration_));

        const Ends ends = descend(starts, iteration_.max_iterations);
        const auto end = [&](std::size_t k) {
            return std::span(ends.endpoints).subspan(k * unknown_count(), unknown_count());
        };
        std::vector<double> values(ends.fates.size());
        const Summation alone(problem(), 1);
        parallel_for(values.size(), threads(), [&](std::size_t k) {
            values[k] = is_feasible(alone, end(k)) ? alone.value(end(k)) : HUGE_VAL;
        });
        const auto distance = [&](std::size_t k) {
            return std::transform_reduce(box().begin(), box().end(), end(k).begin(), 0.0, std::plus(),
                                         [](const Axis& axis, double x) {
                                             return std::abs(x - axis.at(0.5)) / (axis.high - axis.low);
                                         });
        };
        // The lowest may lie on an endless slope, and so lead to no minimum.
        for (int turn = 0; turn < 8 && !values.empty() && goes_on(); ++turn) {
            const double least = std::ranges::min(values);
            const double level = least + tie * std::abs(least);
            if (!(level < lowest())) return;
            std::size_t nearest = std::ranges::min_element(values) - values.begin();
            for (std::size_t k = 0; k < values.size(); ++k) {
                if (values[k] > level) continue;
                values[k] = HUGE_VAL;
                if (distance(k) < distance(nearest)) nearest = k;
            }
            aim({end(nearest).begin(), end(nearest).end()});
        }
    }

    /// A kernel keeps to itself the starts that crawl, or that end where an unknown has no effect. The best
    /// fit may be such a place.
    void descend_for_long() {
        aim(uniform_points(static_cast<std::size_t>(std::max(4.0, 32 * effort_.share))));
    }

    /// A good minimum often has most unknowns right, as when one peak of three is misplaced. So these starts
    /// keep most of one, and draw the rest afresh.
    void vary_the_best() {
        constexpr std::size_t most_parents = 8;
        if (unknown_count() < 3 || table_.size() < 2) return;
        while_fruitful(INT_MAX, [&](int /*round*/) {
            const double before = lowest();
            const std::vector<Basin> best = table_.basins();
            Points points;
            for (std::uint64_t start = least_starts() / 8; start > 0; --start) {
                std::vector<double> x = best[random().below(std::min(best.size(), most_parents))].x;
                for (std::size_t changes = 1 + random().below(3); changes > 0; --changes) {
                    const std::size_t i = random().below(x.size());
                    x[i] = box()[i].at(random().share());
                }
                points.insert(points.end(), x.begin(), x.end());
            }
            sweep_from(points, iteration_);
            return lowest() < before;
        });
    }

    void follow_from(const Problem& thin) {
        // The minima of a sample rank as those of the whole, but for about this share of their depth.
        constexpr double sampling_error = 0.25;
        MinimumTable sampled(thin, threads());
        MinimaSearch search(engine_, sampled, options_, {}, stop().within(stop().seconds_left() / 2),
                            effort_);
        search.search();
        is_still_finding_ = search.is_still_finding_;
        record_.tally += search.record_.tally;
        record_.aimed_starts = search.record_.aimed_starts;

        const std::vector<Minimum> minima = unjudged(thin, sampled.found());
        const std::size_t affordable = most_rows_followed / problem().data()->rows();
        Points points;
        std::size_t count = 0;
        for (; count < minima.size(); ++count) {
            const bool may_be_best = minima[count].value <= minima[0].value * (1 + sampling_error);
            if (count >= std::max<std::size_t>(affordable, may_be_best ? 8 : 1)) break;
            points.insert(points.end(), minima[count].x.begin(), minima[count].x.end());
        }
        for (std::size_t at = 0; const Label& label : aim(points)) table_.add_hits(label, minima[at++].hits);
        record_.notes.push_back(fmt::format(
            "the box was searched on {} of the {} rows, and {} of the {} found there then fitted to them all",
            with_commas(thin.data()->rows()), with_commas(problem().data()->rows()),
            count == minima.size() ? "each" : fmt::format("the best {}", count),
            counted(minima.size(), "minimum", "minima")));
    }

    MinimumTable& table_;
    MinimaProgress progress_;
    const MinimaEffort& effort_;
    bool on_gpu_;
    SuggestedStarts suggested_{problem()};
    std::size_t regular_after_last_round_ = 0;
    bool is_still_finding_ = false;  // The last minimum turned up in the second half of the starts.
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

MinimaSummary find_minima(Engine& engine, const Problem& problem, const Options& options,
                          const MinimaProgress& progress, const Stop& stop, const MinimaEffort& effort) {
    options.validate();
    MinimumTable table(problem, engine.threads());
    MinimaSearch search(engine, table, options, progress, within_budget(options, stop), effort);
    search.search();
    return search.judged(stop);
}

MinimaSummary descend_from(Engine& engine, const Problem& problem, const Options& options,
                           const Points& start, const Stop& stop, double share) {
    const MinimaEffort effort{share};
    MinimumTable table(problem, engine.threads());
    MinimaSearch search(engine, table, options, {}, stop, effort);
    search.try_alone(start);
    return search.judged(stop);
}

}  // namespace rootsweep
