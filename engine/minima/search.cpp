// The stages of a search for minima: the guess, rounds of the sampler until new minima stop turning up,
// starts at all scales for the unknowns that have no range, a few long descents, variations of the best, and
// starts aimed at the rows that it fits worst. Long data are searched on a sample of their rows. The best
// fit's profiles, and a proof that it is global, come last.

#include "minima/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/interruption.hpp"
#include "base/parallel.hpp"
#include "codegen/objective_text.hpp"
#include "minima/conclusion.hpp"
#include "minima/global_proof.hpp"
#include "minima/goodness.hpp"
#include "minima/intervals.hpp"
#include "minima/judge.hpp"
#include "minima/misfits.hpp"
#include "minima/profile.hpp"
#include "minima/tournament.hpp"
#include "minima/waterfall.hpp"
#include "model/assumed_ranges.hpp"
#include "model/data.hpp"
#include "model/print.hpp"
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
/// Of a proof that nobody asked for.
constexpr double short_proof_seconds = 0.3;
/// Each look at the misfits that finds a better fit earns another, as with several lines in one spectrum.
constexpr int most_looks_at_misfits = 8;

class MinimaSearch final : public BoxSearch {
public:
    MinimaSearch(Engine& engine, MinimumTable& table, const Options& options, MinimaProgress progress,
                 const Stop& stop, const MinimaEffort& effort)
        : BoxSearch(engine, table, options, stop),
          table_(table),
          progress_(std::move(progress)),
          effort_(effort),
          on_gpu_(engine.info().backend == Backend::cuda) {}

    /// These two fill the table, and judge nothing.
    void search() {
        const Problem thin = with_few_rows(problem(), most_rows_searched());
        is_thinned_ = thin.data() != problem().data();
        if (is_thinned_)
            return run_stages(
                {[this] { prepare(); }, [&] { follow_from(thin, effort_); }, [&] { look_at_misfits(true); }});
        if (table_.sums().objective().simulation) return hold_tournament();
        if (options_.starts) {
            return run_stages({[this] { sample(*options_.starts); }, [this] { look_at_all_scales(); },
                               [this] {
                                   if (table_.size() == 0) descend_for_long();
                               }});
        }
        run_stages({[this] { prepare(); }, [this] { try_guesses(); }, [this] { sample_until_few_are_new(); },
                    [this] { look_at_all_scales(); }, [this] { descend_for_long(); },
                    [this] { vary_the_best(); }, [this] { look_at_misfits(false); }});
    }
    void try_alone(const Points& start) {
        run_stages({[&] {
            for (const Label& label : aim(start))
                ++record_.tally.outcomes[static_cast<std::size_t>(label.outcome)];
        }});
    }

    /// `request` is the caller's stop, which outlasts the budget. `limit` has that too, which the search
    /// shares with a proof.
    MinimaSummary concluded(const Stop& request, const Stop& limit) {
        MinimumJudging judging{.threads = threads(), .stop = request};
        judging.precise_work *= effort_.share;
        Ending ended = ending(limit);
        const bool is_simulated = table_.sums().objective().simulation != nullptr;
        if (is_simulated && is_still_finding_ && ended == Ending::finished) ended = Ending::time_limit;
        JudgedMinima judged = judge_minima(problem(), table_.found(), judging);
        Profiling profiling = profile_best(judged, judging, request, limit);
        const std::size_t known = table_.size();
        std::optional<Proof> proof = proof_for(judged.minima.empty() ? nullptr : judged.minima.data(), limit);
        if (table_.size() > known) {
            judged = judge_minima(problem(), table_.found(), judging);
            profiling = profile_best(judged, judging, request, limit);
        }
        if ((proof && proof->cut_short) || profiling == Profiling::cut_short)
            ended = request.requested() ? Ending::interrupted : Ending::time_limit;
        MinimaSummary summary{snapshot(), std::move(judged.minima), std::move(proof)};
        summary.ending = ended;
        summary.conclusion =
            conclusion(summary, table_, judged.collapsed, !options_.starts && is_still_finding_);
        if (!summary.minima.empty() && effort_.proves)
            summary.conclusion += about_profiles(summary.minima, profiling);
        if (effort_.is_for_plots && !is_thinned_ && !is_simulated) {
            constexpr std::uint64_t most_sampled = 512;
            Job job = descent_job(problem(), iteration_);
            const std::uint64_t count = std::min({most_sampled, least_starts() / 4, record_.tally.starts});
            job.starts = Starts::sampled(options_.sampler, box(), options_.seed, count);
            job.may_stand_in = may_stand_in();
            summary.stray_values = sample_strays(engine_, table_.sums(), job, count, summary.minima, limit);
        }
        return summary;
    }

private:
    enum class Profiling { needless, done, cut_short, wanted };

    /// Profiles that nobody asked for are walked where the standard errors may mislead, if that is quick. One
    /// that leads below the best fit has found a better one.
    Profiling profile_best(JudgedMinima& judged, const MinimumJudging& judging, const Stop& request,
                           const Stop& limit) try {
        constexpr int most_restarts = 4;
        constexpr double starts_an_unknown = 100;
        const Summation& sums = table_.sums();
        if (!effort_.proves || !sums.objective().is_fit() || sums.objective().texts.empty())
            return Profiling::needless;
        const Stop until = options_.profile && !options_.time_limit ? request : limit;
        const Interruptible interruptible(until);
        // The host's own simulation of each point would take longer than the whole search.
        const bool is_quick =
            (effort_.is_for_plots || !sums.objective().simulation) &&
            starts_an_unknown * static_cast<double>(unknown_count()) * descent_cost(problem()) <=
                least_cpu_work * (effort_.is_for_plots ? 4 : 1);
        for (int restart = 0; !judged.minima.empty() && judged.minima.front().intervals.rise > 0; ++restart) {
            Minimum& best = judged.minima.front();
            const ProfileOrigin origin = origin_of(sums, best);
            if (!options_.profile && !(effort_.is_for_plots && is_quick)) {
                if (sums.objective().is_linear_fit() || !is_far_from_quadratic(sums, best, origin.best.value))
                    return Profiling::needless;
                if (!is_quick) return Profiling::wanted;
            }
            Pacer pacer(0.15, 0.15);
            const auto show = [&](const std::vector<Profile>& so_far) {
                best.profiles = so_far;
                if (progress_) pacer.when_due([&] { progress_({snapshot(), judged.minima, {}, {}, true}); });
            };
            Profiles profiles = walk_profiles(
                origin, refit_by_sweep(engine_, sums, iteration_, judged.minima, random(), until), show);
            if (profiles.lower) {
                const double before = lowest();
                aim(profiles.lower->x, until);
                best.profiles.clear();
                if (!(lowest() < before)) return Profiling::wanted;
                const Interruptible unhurried({});
                judged = judge_minima(problem(), table_.found(), judging);
                if (restart == most_restarts) return Profiling::wanted;
                continue;
            }
            const Interruptible unhurried({});
            best.profiles = std::move(profiles.each);
            choose_intervals(problem().system(), best);
            FitFigures(problem().system()).add_shown_errors(problem(), best);
            return profiles.is_complete ? Profiling::done
                   : options_.profile   ? Profiling::cut_short
                                        : Profiling::wanted;
        }
        if (options_.profile && !judged.minima.empty())
            record_.notes.push_back(why_no_profiles(sums.objective()));
        return Profiling::needless;
    } catch (const Cancelled&) {
        return options_.profile ? Profiling::cut_short : Profiling::needless;
    }

    std::string about_profiles(const std::vector<Minimum>& minima, Profiling profiling) const {
        const Minimum& best = minima.front();
        std::vector<std::string> names;
        for (const Unknown& unknown : problem().system().unknowns) names.push_back(part_name(unknown));
        std::string text = about_intervals(best, names, options_.profile);
        if (profiling == Profiling::wanted)
            text += options_.profile ? " The profiles led to lower values at no minimum, so there are none, "
                                       "and the intervals may mislead."
                                     : " The loss is far from a parabola here, so the intervals may mislead: "
                                       "--profile checks them.";
        // The intervals are those around the best fit, and the data may allow quite other values as well.
        const auto is_rival = [&](const Minimum& other) {
            const double rise = (other.value - best.value) / table_.sums().objective().value_factor;
            if (other.twin_of == 0 || !(rise < best.intervals.rise)) return false;
            for (std::size_t i = 0; i < other.x.size(); ++i) {
                const Bounds ends = best.intervals.unknowns[i];
                if (other.x[i] < ends.low || other.x[i] > ends.high) return true;
            }
            return false;
        };
        if (const auto rival = std::ranges::find_if(minima, is_rival); rival != minima.end())
            text +=
                fmt::format(" Minimum {} lies outside the intervals, yet the data do not rule it out at 95%.",
                            rival - minima.begin() + 1);
        return text;
    }

    /// One that nobody asked for is kept only if it is complete.
    std::optional<Proof> proof_for(const Minimum* first, const Stop& limit) {
        if (auto proof = first != nullptr ? proof_by_convexity(table_.sums(), *first) : std::nullopt)
            return proof;
        if (!effort_.proves || (options_.starts && !options_.prove)) return std::nullopt;
        if (table_.sums().objective().simulation) {
            if (!options_.prove) return std::nullopt;
            return Proof{.obstacle = "no proof reaches through the integration of a model in time"};
        }
        const Stop until = options_.prove ? within_budget({.time_limit = options_.time_limit}, limit)
                                          : limit.within(short_proof_seconds);
        const auto show = [&](const Proof& so_far) {
            if (progress_ && options_.prove)
                progress_({snapshot(), unjudged(problem(), table_.found()), so_far});
        };
        const auto descend = [&](const Points& starts) { aim(starts, options_.prove ? until : limit); };
        Proof proof = prove_global(engine_, table_, first, {descend, show, options_.prove}, until);
        return proof.complete || options_.prove ? std::optional(std::move(proof)) : std::nullopt;
    }

    std::size_t most_rows_searched() const {
        return on_gpu_ ? most_rows_searched_on_gpu : most_rows_searched_on_cpu;
    }

    /// Only the sampler's whole rounds count, so that the number of starts does not depend on its launches.
    std::size_t found() const override { return regular_after_last_round_; }

    void show_progress() override {
        if (progress_)
            progress_(
                {snapshot(), unjudged(problem(), tournament_ ? tournament_->leaders() : table_.found())});
    }

    /// The finals have a share of the time to themselves.
    void hold_tournament() {
        constexpr double share_of_heats = 0.8;
        run_stages({[this] { prepare(); },
                    [this] {
                        tournament_.emplace(engine_, problem(), options_, random(), record_, effort_.share);
                    }});
        if (!tournament_) return;
        const Stop until = stop().within(share_of_heats * stop().seconds_left());
        tournament_->enter(effort_.seeds);
        if (has_guess(problem())) tournament_->enter(starting_guess(problem()));
        bool is_open = true;
        run_stages({[&] {
            while_fruitful(INT_MAX, [&](int /*heat*/) {
                return (is_open = tournament_->run_heat(until)) && !until.due();
            });
        }});
        is_still_finding_ = is_open;
        tournament_->hold_finals(table_, stop());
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

    /// Of those that the compiled kernel would run in the time for lesser minima, at the speed of the last
    /// round. The built-in one has twice the time, lest a slow compiler set the pace. Once the best is
    /// settled they get half, and many cores do not wait for a compiler.
    double starts_left(const Tally& before, bool is_best_settled) const {
        const Tally& now = record_.tally;
        const auto done = static_cast<double>(now.starts);
        const double speed = (done - static_cast<double>(before.starts)) /
                             std::max(now.sweep_seconds - before.sweep_seconds, 1e-9);
        const double seconds = (is_best_settled ? 0.5 : 1) * seconds_for_lesser_minima;
        const double left =
            compiled_seconds() > 0 ? speed * seconds - done : speed * (2 * seconds - now.sweep_seconds);
        return is_best_settled ? std::min(left, speed * (seconds_in_vain() - now.sweep_seconds)) : left;
    }

    bool has_rare_minimum() const {
        constexpr std::uint64_t rare_hits = 4;
        return std::ranges::any_of(table_.found(), [](const FoundMinimum& found) {
            return found.hits <= rare_hits && found.point.flat_directions() == 0;
        });
    }

    void try_guesses() {
        Points starts = effort_.seeds;
        if (has_guess(problem())) std::ranges::copy(starting_guess(problem()), back_inserter(starts));
        if (!starts.empty()) aim(starts);
    }

    void sample_until_few_are_new() {
        const Tally& tally = record_.tally;
        std::uint64_t least = least_starts();
        std::uint64_t starts_at_best = 0;
        std::uint64_t next = least / 16;
        while_fruitful(INT_MAX, [&](int round) {
            const double best = lowest();
            const Tally before = tally;
            sample(next);
            regular_after_last_round_ = std::ranges::count_if(table_.found(), [&](const FoundMinimum& found) {
                return found.point.flat_directions() == 0 &&
                       (found.is_smooth || table_.sums().objective().has_kinks);
            });
            report();
            if (is_clearly_lower(lowest(), best)) starts_at_best = tally.starts;
            if (round == 0 && 4 * tally.outcomes[static_cast<std::size_t>(Outcome::limit)] > tally.starts)
                iteration_.max_iterations =
                    std::max(iteration_.max_iterations, std::min(4 * iteration_.max_iterations, 1000));
            // Minima that few starts reach suggest others that none has, which is worth a GPU's effort.
            if (tally.starts >= least && !on_gpu_ && has_rare_minimum()) {
                const DeviceInfo* const device = engine_.best_device();
                on_gpu_ = device == nullptr || device->backend == Backend::cuda;
                least = least_starts();
            }
            const bool is_best_settled = tally.starts >= 4 * starts_at_best && 4 * tally.starts >= least;
            const double left = starts_left(before, is_best_settled);
            next =
                static_cast<std::uint64_t>(std::max(1.0, std::min(left, static_cast<double>(tally.starts))));
            return (tally.starts < least || tally.starts < 4 * starts_at_last_find_) &&
                   (16 * next >= tally.starts || tally.sweep_seconds < seconds_for_lesser_minima / 8);
        });
        is_still_finding_ = 2 * starts_at_last_find_ > tally.starts;
    }

    Ends descend(const Points& points, int most_iterations, const Stop& until) {
        Job job = descent_job(problem(), iteration_);
        job.starts = Starts::listed(points);
        job.iteration.max_iterations = most_iterations;
        job.may_stand_in = may_stand_in();
        Ends ends = run_to_ends(engine_, problem(), job, {0, points.size() / unknown_count()}, until);
        record_.aimed_starts += ends.fates.size();
        return ends;
    }

    /// Runs these starts for long, and has the table judge where each one ends, converged or not.
    std::vector<Label> aim(const Points& points) { return aim(points, stop()); }
    std::vector<Label> aim(const Points& points, const Stop& until) {
        const int most_iterations = table_.sums().objective().simulation ? 0 : 1000;
        return table_.absorb(
            descend(points, std::max(iteration_.max_iterations, most_iterations), until).endpoints, until);
    }

    /// Far away, a formula that repeats has endless copies of its minima, and a fit has aliases and plateaus.
    /// So of those only what beats all that is known is kept, and of equals the nearest.
    void look_at_all_scales() {
        constexpr std::uint64_t most_starts = 8192;
        constexpr double tie = 1e-7;
        if (!has_assumed_range(problem().system())) return;
        const Objective& objective = table_.sums().objective();
        const Points starts =
            suggested_.draw(std::min(options_.starts.value_or(least_starts()), most_starts), random());
        if (!objective.is_fit() && !may_repeat(objective.summands.front()[Sum::value].tape))
            return void(sweep_from(starts, iteration_));

        const Ends ends = descend(starts, iteration_.max_iterations, stop());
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
        const Points starts = uniform_points(static_cast<std::size_t>(std::max(4.0, 32 * effort_.share)));
        aim(starts);
        // Nor does it know conditions with `||`, so it passes a minimum on their edge. The table's descents
        // do not.
        const Objective& objective = table_.sums().objective();
        if (!objective.has_residuals && objective.allowed[Sum::value].tape.steps.size() > 1)
            table_.absorb(starts, stop());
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

    /// Long data get a new sample, half of which are the rows that fit badly.
    void look_at_misfits(bool is_long) {
        const Objective& objective = table_.sums().objective();
        if (!problem().data() || objective.is_linear_fit() || objective.simulation) return;
        while_fruitful(most_looks_at_misfits, [&](int /*round*/) {
            const Interruptible interruptible(stop());
            const double before = lowest();
            const std::vector<double> best =
                table_.size() > 0 ? table_.basins().front().x : starting_guess(problem());
            Misfits misfits = misfits_at(problem(), best, most_rows_searched() / 2, random());
            if (misfits.rows.empty()) return false;
            if (is_long) {
                RowChoice rows = sample_of(chosen_rows(problem()), most_rows_searched() / 2);
                for (std::size_t table = 0; table < rows.size(); ++table) {
                    const std::vector<std::size_t> usual = std::exchange(rows[table], {});
                    std::ranges::set_union(usual, misfits.rows[table], back_inserter(rows[table]));
                }
                follow_from(with_rows(problem(), rows), {effort_.share / 4, std::move(misfits.starts)});
            } else {
                sweep_from(misfits.starts, iteration_);
            }
            return is_clearly_lower(lowest(), before);
        });
    }

    static bool is_clearly_lower(double value, double other) {
        return value + 1e-9 * std::abs(value) < other;
    }

    void follow_from(const Problem& thin, const MinimaEffort& effort) {
        // The minima of a sample rank as those of the whole, but for about this share of their depth.
        constexpr double sampling_error = 0.25;
        MinimumTable sampled(thin, threads());
        MinimaSearch search(engine_, sampled, options_, {}, stop().within(stop().seconds_left() / 2), effort);
        search.search();
        const bool is_first = record_.tally.starts == 0;
        record_.aimed_starts += search.record_.aimed_starts + (is_first ? 0 : search.record_.tally.starts);

        const std::vector<Minimum> minima = unjudged(thin, sampled.found());
        const std::size_t affordable = most_rows_followed / problem().data()->rows();
        // A likelihood's zero means nothing, and each row adds about as much as half a square would.
        const double depth = table_.sums().objective().is_likelihood
                                 ? static_cast<double>(thin.data()->rows()) / 2
                             : minima.empty() ? 0
                                              : std::abs(minima[0].value);
        Points points;
        std::size_t count = 0;
        for (; count < minima.size(); ++count) {
            const bool may_be_best =
                std::abs(minima[count].value - minima[0].value) <= sampling_error * depth;
            if (count >= std::max<std::size_t>(affordable, may_be_best ? 8 : 1)) break;
            points.insert(points.end(), minima[count].x.begin(), minima[count].x.end());
        }
        const std::vector<Label> labels = aim(points);
        if (!is_first) return;
        is_still_finding_ = search.is_still_finding_;
        record_.tally += search.record_.tally;
        for (std::size_t at = 0; const Label& label : labels) table_.add_hits(label, minima[at++].hits);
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
    std::optional<Tournament> tournament_;
    std::size_t regular_after_last_round_ = 0;
    bool is_thinned_ = false;        // The starts ran on a sample of the rows.
    bool is_still_finding_ = false;  // The last minimum turned up in the second half of the starts.
};

}  // namespace

std::string why_no_profiles(const Objective& objective) {
    return objective.mixes_errors ? "there are no profiles, since only some lines state their noise. Give "
                                    "the others 'sigma' with a new unknown"
                                  : "there are no profiles, since the best fit is exact, lies on a kink of "
                                    "its likelihood, or leaves no "
                                    "degree of freedom";
}

Problem with_few_rows(const Problem& problem, std::size_t most_rows) {
    // Thinning out little would only blur the minima.
    if (!problem.data() || problem.data()->fits > 0 || problem.data()->rows() <= 2 * most_rows)
        return problem;
    const RowChoice chosen = chosen_rows(problem);
    std::size_t count = 0;
    for (const std::vector<std::size_t>& rows : chosen) count += rows.size();
    const Problem thin = with_rows(problem, count <= 2 * most_rows ? chosen : sample_of(chosen, most_rows));
    return thin.data()->rows() == problem.data()->rows() ? problem : thin;
}

MinimaSummary find_minima(Engine& engine, const Problem& problem, const Options& options,
                          const MinimaProgress& progress, const Stop& stop, const MinimaEffort& effort) {
    options.validate();
    MinimumTable table(problem, engine.threads());
    const Stop limit = within_budget(options, stop);
    // A proof finds a lower minimum by itself, and so do profiles. They get most of the time.
    const bool will_prove = options.prove && !problem.system().objective->simulation;
    const bool shares_time =
        effort.proves && !options.starts && (will_prove || (options.profile && options.time_limit));
    MinimaSearch search(engine, table, options, progress,
                        shares_time ? limit.within(limit.seconds_left() / 3) : limit, effort);
    search.search();
    return search.concluded(stop, limit);
}

MinimaSummary descend_from(Engine& engine, const Problem& problem, const Options& options,
                           const Points& start, const Stop& stop, double share) {
    const MinimaEffort effort{.share = share, .proves = false};
    MinimumTable table(problem, engine.threads());
    MinimaSearch search(engine, table, options, {}, stop, effort);
    search.try_alone(start);
    return search.concluded(stop, stop);
}

}  // namespace rootsweep
