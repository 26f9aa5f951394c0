// The search of a global fit. Its starts are values of the shared unknowns, since each group's own are
// searched by themselves at any such values. A few dozen groups tell the basins apart about as well as
// thousands do. So the starts run on a sample of the groups, and only the best that they find go on to all.
//
// With a simulation the starts run at a rough tolerance, and begin with seeds from single groups.

#include "minima/global_fit.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "base/interruption.hpp"
#include "minima/group_descent.hpp"
#include "minima/group_errors.hpp"
#include "minima/group_profiles.hpp"
#include "minima/group_sample.hpp"
#include "minima/intervals.hpp"
#include "minima/minimum_table.hpp"
#include "minima/search.hpp"
#include "minima/stationary.hpp"
#include "model/data.hpp"
#include "model/print.hpp"
#include "search/suggested_starts.hpp"
#include "sweep/simulator.hpp"

namespace rootsweep {
namespace {

struct Effort {
    /// The search goes on until it has had so many starts, and so many have reached the best minimum.
    std::uint64_t fewest_starts;
    std::uint64_t fewest_hits;
    /// For each group: at a start, after a descent, and at the best minimum.
    std::uint64_t first_own_starts;
    std::uint64_t later_own_starts;
    std::uint64_t final_own_starts;
};
constexpr Effort usual_effort{48, 4, 4, 16, 64};
constexpr Effort simulated_effort{24, 4, 2, 4, 16};

/// When two descents have ended alike: within these shares of the loss, and of the shared unknowns.
struct Likeness {
    double depth;
    double place;
};
constexpr Likeness in_doubles{1e-8, 1e-4};
constexpr Likeness finely_simulated{1e-7, 1e-3};
constexpr Likeness roughly_simulated{rough_share, 2e-2};

/// The search ends here in any case.
constexpr std::uint64_t most_starts = 2048;
constexpr double most_seconds = 8;
constexpr std::size_t most_listed = 8;

struct Candidate {
    Probe point;
    std::uint64_t hits = 0;
    bool is_finished = false;  ///< The last descent, on all groups, has converged.
};

class GlobalSearch final : public Search {
public:
    GlobalSearch(Engine& engine, const Problem& problem, std::span<const std::string> keys,
                 const Options& options, bool is_for_plots, const GlobalProgress& progress, const Stop& stop)
        : Search(engine, options, stop),
          problem_(problem),
          objective_(*problem.system().objective),
          names_(global_names(problem.system(), keys)),
          is_for_plots_(is_for_plots),
          progress_(progress),
          sums_(problem, engine.threads()),
          effort_(sums_.is_simulated() ? simulated_effort : usual_effort),
          likeness_(sums_.is_simulated() ? roughly_simulated : in_doubles),
          descents_(options) {}

    void search() {
        const std::shared_ptr<const Data> data = sample_of_groups(problem_);
        groups_ = data ? data->fits : sums_.count();
        run_stages({[&] { data ? try_starts(sums_.with_data(data)) : try_starts(sums_); }});
        if (data && !found_.empty()) {
            summary_.notes.push_back(
                fmt::format("the box was searched on a sample from {} of the {} groups, and the best minima "
                            "then fitted to all",
                            with_commas(data->fits), with_commas(sums_.count())));
            summary_.stray_values.clear();
        }
        // After a stop the points of a sample are dropped, and any others stay as they are.
        if (sums_.is_simulated()) drop_poor_candidates(data != nullptr);
        groups_ = sums_.count();
        const std::vector<Candidate> candidates = data ? std::exchange(found_, {}) : found_;
        run_stages({[&] { finish(candidates, data != nullptr); }});
    }

    GlobalSummary concluded(const Stop& request) {
        bool is_cut_short = is_cut_short_ || stop().due();
        describe();
        const Stop until = options_.profile && !options_.time_limit ? request : stop();
        constexpr int most_restarts = 3;
        for (int restart = 0; !summary_.minima.empty() && restart <= most_restarts; ++restart) {
            GlobalMinimum& best = summary_.minima.front();
            if (!(best.whole.intervals.rise > 0)) {
                if (options_.profile) summary_.notes.push_back(why_no_profiles(objective_));
                break;
            }
            const auto show = [&](const std::vector<Profile>& so_far) {
                pacer_.when_due([&] {
                    best.whole.profiles = so_far;
                    choose_global_intervals(problem_, sums_, best);
                    if (progress_) progress_(summary_);
                });
            };
            Profiles profiles = profile_groups(engine_, sums_, best, descents_, is_for_plots_, show, until);
            best.whole.profiles = profiles.lower ? std::vector<Profile>() : std::move(profiles.each);
            choose_global_intervals(problem_, sums_, best);
            is_cut_short = is_cut_short || (options_.profile && !profiles.is_complete);
            if (!profiles.lower) break;
            found_.insert(found_.begin(), {*profiles.lower});
            run_stages({[&] { polish(found_.front(), true); }});
            describe();
        }
        summary_.ending = request.requested() ? Ending::interrupted
                          : is_cut_short      ? Ending::time_limit
                                              : Ending::finished;
        summary_.backend = engine_.info().backend;
        summary_.conclusion = conclusion();
        summary_.total_seconds = clock_.seconds();
        return std::move(summary_);
    }

private:
    bool is_as_deep(double one, double other) const {
        return std::abs(one - other) <= likeness_.depth * sums_.size_of(other, groups_);
    }

    bool is_near(const Probe& one, const Probe& other) const {
        for (int i = 0; i < sums_.shared(); ++i) {
            const Range& range = problem_.system().unknowns[i].range;
            if (std::abs(one.x[i] - other.x[i]) >
                likeness_.place * (std::abs(other.x[i]) + (range.log ? 0 : 1e-3 * range.width())))
                return false;
        }
        return true;
    }

    /// From values of the text's unknowns. Every group has those, or the guesses of its data.
    std::vector<double> point_from(std::span<const double> guess, const GroupSums& sums) const {
        const std::vector<Column>& columns = sums.groups().data()->guesses;
        std::vector<double> x(guess.begin(), guess.begin() + sums.shared());
        for (std::size_t group = 0; group < sums.count(); ++group) {
            for (std::size_t i = sums.shared(); i < guess.size(); ++i) {
                const bool has_own =
                    !columns.empty() && columns[i].size() > 0 && !std::isnan(columns[i][group]);
                x.push_back(problem_.system().unknowns[i].clamped(has_own ? columns[i][group] : guess[i]));
            }
        }
        return x;
    }

    /// The shared unknowns of a point, and the guesses for a group's own.
    std::vector<double> beside_guesses(std::span<const double> point) const {
        std::vector<double> x = starting_guess(problem_);
        std::copy_n(point.begin(), sums_.shared(), x.begin());
        return x;
    }

    /// The shared unknowns of a point of the sample, and the median of each of its groups' own.
    std::vector<double> beside_medians(std::span<const double> point) const {
        std::vector<double> x = beside_guesses(point);
        for (std::size_t i = sums_.shared(); i < x.size(); ++i) {
            std::vector<double> values;
            for (std::size_t at = i; at < point.size(); at += sums_.own()) values.push_back(point[at]);
            std::ranges::sort(values);
            x[i] = values[values.size() / 2];
        }
        return x;
    }

    void try_starts(const GroupSums& sums) {
        Iteration iteration = options_.iteration;
        iteration.precision = Precision::double_;
        Job job = descent_job(sums.groups(), iteration);
        job.may_stand_in = !options_.starts;
        summary_.tally.compile_seconds = engine_.prepare(sums.groups(), job, stop()).compile_seconds;
        const Stopwatch clock;
        const Stop until = stop().within(within_budget(options_, stop()).seconds_left() / 2);
        is_cut_short_ = true;  // Until the last start has run.
        Seeds seeds{.step_allowance = options_.iteration.step_allowance};
        if (sums.is_simulated() && !options_.starts)
            seeds = seeds_from_groups(engine_, sums.groups(), options_, random(),
                                      until.within(until.seconds_left() / 2));
        descents_.iteration.step_allowance = seeds.step_allowance;
        Options rough = descents_;
        if (sums.is_simulated()) rough.iteration.tolerance = rough_tolerance;
        GroupDescent descent(engine_, sums, rough, until);
        const SuggestedStarts suggested(problem_);
        Tally& tally = summary_.tally;
        const auto run = [&](std::span<const double> start, bool counts) {
            Probe point{point_from(start, sums)};
            descent.search_groups(point, effort_.first_own_starts);
            Outcome outcome = descent.descend(point);
            const auto is_known = [&](const Candidate& one) {
                return is_as_deep(one.point.value, point.value);
            };
            if (outcome != Outcome::domain && std::ranges::none_of(found_, is_known))
                outcome = descent.settle(point, effort_.later_own_starts);
            if (outcome == Outcome::root && !std::isfinite(point.value)) outcome = Outcome::outside;
            if (has_arrived(outcome, point)) {
                add({std::move(point), counts ? 1U : 0U});
            } else if (counts) {
                summary_.stray_values.push_back(objective_.value_factor * point.value);
            }
            ++(counts ? summary_.uniform_starts : summary_.aimed_starts);
            tally.starts = summary_.uniform_starts;
            tally.outcomes[static_cast<std::size_t>(outcome)] += counts ? 1 : 0;
            tally.sweep_seconds = clock.seconds();
            show_progress(&sums == &sums_ && !found_.empty() ? &found_.front() : nullptr);
        };
        const auto wants_more = [&] {
            if (options_.starts) return tally.starts < *options_.starts;
            const bool is_sure = hits_of_best() >= effort_.fewest_hits;
            return !(is_sure && tally.starts >= effort_.fewest_starts) && tally.starts < most_starts &&
                   (tally.starts < effort_.fewest_starts / 4 || clock.seconds() < most_seconds);
        };
        if (has_guess(problem_)) run(starting_guess(problem_), false);
        const std::size_t n = problem_.unknown_count();
        for (std::size_t at = 0; at < seeds.points.size(); at += n)
            run(std::span(seeds.points).subspan(at, n), true);
        const bool has_open = std::any_of(problem_.system().unknowns.begin(),
                                          problem_.system().unknowns.begin() + sums.shared(),
                                          [](const Unknown& unknown) { return unknown.is_open; });
        while (wants_more())
            run(beside_guesses(has_open && tally.starts % 2 == 1
                                   ? suggested.draw(1, random())
                                   : random().points_in(search_box(problem_), 1)),
                true);
        is_cut_short_ = false;
    }

    /// A simulation may take long, so its plots follow the `best` so far, if there is one of all groups.
    void show_progress(const Candidate* best) {
        if (!progress_) return;
        pacer_.when_due([&] {
            if (best != nullptr && is_for_plots_ && sums_.is_simulated()) {
                const std::vector<double>& x = best->point.x;
                summary_.minima = {describe_global(problem_, sums_.with_states_at(x, rough_tolerance), x)};
                summary_.minima.front().whole.hits = best->hits;
            }
            progress_(summary_);
        });
    }

    /// The best fit of a model in time often lies in a long valley. If it were left out, a worse one would
    /// pass for the best.
    bool has_arrived(Outcome outcome, const Probe& point) const {
        return std::isfinite(point.value) &&
               (outcome == Outcome::root || (outcome == Outcome::limit && sums_.is_simulated()));
    }

    /// Rough descents end far apart in one minimum, so there all count that are as deep.
    std::uint64_t hits_of_best() const {
        std::uint64_t hits = 0;
        for (const Candidate& one : found_) {
            if (&one == found_.data() ||
                (sums_.is_simulated() && is_as_deep(one.point.value, found_.front().point.value)))
                hits += one.hits;
        }
        return hits;
    }

    /// A fine simulation of all groups is dear, so it is only for those with less than about twice the best's
    /// squares.
    void drop_poor_candidates(bool is_sampled) {
        const double best = found_.empty() ? 0 : found_.front().point.value;
        while (!found_.empty() && found_.back().point.value > best + sums_.size_of(best, groups_)) {
            summary_.stray_values.insert(summary_.stray_values.end(), is_sampled ? 0 : found_.back().hits,
                                         objective_.value_factor * found_.back().point.value);
            found_.pop_back();
        }
        likeness_ = finely_simulated;
    }

    /// Keeps `found_` in order. At the same shared values only the lowest finished point stays.
    void add(Candidate fresh) {
        constexpr std::ptrdiff_t most_twins = 6;  // More are the floor of a valley.
        const auto is_twin = [&](const Candidate& one) {
            return is_as_deep(one.point.value, fresh.point.value);
        };
        auto same = std::ranges::find_if(
            found_, [&](const Candidate& one) { return is_near(one.point, fresh.point); });
        if (same == found_.end() && std::ranges::count_if(found_, is_twin) >= most_twins)
            same = std::ranges::find_if(found_, is_twin);
        if (same == found_.end()) {
            found_.push_back(std::move(fresh));
        } else {
            same->hits += fresh.hits;
            if (std::pair(!fresh.is_finished, fresh.point.value) <
                std::pair(!same->is_finished, same->point.value)) {
                same->point = std::move(fresh.point);
                same->is_finished = fresh.is_finished;
            }
        }
        std::ranges::stable_sort(found_, {}, [](const Candidate& one) { return one.point.value; });
    }

    /// False unless it ends at a minimum.
    bool polish(Candidate& candidate, bool is_best) {
        GroupDescent descent(engine_, sums_, descents_, stop());
        Probe point = candidate.point;
        const Outcome settled =
            descent.settle(point, is_best ? effort_.final_own_starts : effort_.later_own_starts, -1, is_best);
        if (!has_arrived(settled, point)) return false;
        Probe finer = point;
        const Outcome outcome = descent.descend(finer, -1, true);
        if (!std::isfinite(finer.value) && !sums_.is_simulated()) return false;
        candidate.is_finished =
            std::isfinite(finer.value) && (settled == Outcome::root || outcome == Outcome::root);
        candidate.point = std::isfinite(finer.value) ? std::move(finer) : std::move(point);
        return true;
    }

    void finish(std::vector<Candidate> candidates, bool is_sampled) {
        constexpr std::size_t most_followed = 4;
        const std::size_t count = std::min(candidates.size(), is_sampled ? most_followed : most_listed);
        for (const Candidate& dropped : std::span(candidates).subspan(count))
            summary_.stray_values.insert(summary_.stray_values.end(), is_sampled ? 0 : dropped.hits,
                                         objective_.value_factor * dropped.point.value);
        found_.resize(is_sampled ? 0 : count);
        for (std::size_t at = 0; at < count; ++at) {
            Candidate& candidate = candidates[at];
            if (is_sampled) {
                const std::vector<double>& x = candidate.point.x;
                candidate.point = {
                    point_from(sums_.is_simulated() ? beside_medians(x) : beside_guesses(x), sums_)};
                GroupDescent(engine_, sums_, descents_, stop())
                    .search_groups(candidate.point, effort_.later_own_starts);
            }
            // That is a rough fit of all groups already, which is better than none after a stop.
            const bool stands_in =
                is_sampled && at == 0 && sums_.is_simulated() && std::isfinite(candidate.point.value);
            if (stands_in) show_progress(&found_.emplace_back(candidate));
            if (!polish(candidate, at == 0)) continue;
            (is_sampled && !stands_in ? found_.emplace_back() : found_[at]) = std::move(candidate);
            show_progress(&found_.front());
        }
    }

    /// Every figure comes from the host's own simulation. Where the fine one fails or has no time, a rough
    /// one serves.
    GlobalMinimum described(const Candidate& candidate) const {
        const std::vector<double>& x = candidate.point.x;
        if (!sums_.is_simulated()) return describe_global(problem_, sums_, x);
        constexpr double seconds_of_grace = 0.4;
        GlobalMinimum minimum{{.value = HUGE_VAL}};
        try {
            const Interruptible interruptible(stop().due() ? Stop().within(seconds_of_grace) : stop());
            minimum = describe_global(problem_, sums_.with_states_at(x, fine_tolerance), x);
        } catch (const Cancelled&) {
            // The rough one takes a tenth of the time.
        }
        const bool is_fine = std::isfinite(minimum.whole.value);
        if (!is_fine) minimum = describe_global(problem_, sums_.with_states_at(x, rough_tolerance), x);
        minimum.whole.status = is_fine && candidate.is_finished ? Status::numerical : Status::unverified;
        return minimum;
    }

    void describe() {
        const Interruptible unhurried({});
        for (Candidate& candidate : std::exchange(found_, {})) add(std::move(candidate));
        std::vector<GlobalMinimum>& minima = summary_.minima = {};
        for (const Candidate& candidate : std::span(found_).first(std::min(found_.size(), most_listed))) {
            if (sums_.is_simulated() && !minima.empty() && stop().due()) break;
            const auto twin = std::ranges::find_if(minima, [&](const GlobalMinimum& other) {
                return is_as_deep(candidate.point.value, other.whole.value / objective_.value_factor);
            });
            const int twin_of = twin == minima.end() ? -1 : static_cast<int>(twin - minima.begin());
            if (twin_of >= 0 && !twin->whole.undetermined.empty() &&
                twin->whole.undetermined.front() < sums_.shared()) {
                twin->whole.hits += candidate.hits;
                continue;
            }
            GlobalMinimum minimum = described(candidate);
            // One that is still rough may lie beyond a condition.
            if (!std::isfinite(minimum.whole.value) ||
                !is_feasible(Summation(sums_.common(), 1), minimum.groups.front().x))
                continue;
            Minimum& whole = minima.emplace_back(std::move(minimum)).whole;
            whole.id = static_cast<int>(minima.size()) - 1;
            whole.hits = candidate.hits;
            whole.twin_of = twin_of;
        }
    }

    std::string conclusion() const {
        std::string text = summary_.ending == Ending::finished     ? ""
                           : summary_.ending == Ending::time_limit ? "Stopped at the time limit. "
                                                                   : "Interrupted. ";
        if (summary_.minima.empty()) {
            const bool is_undefined = 2 * summary_.tally.outcomes[static_cast<std::size_t>(Outcome::domain)] >
                                      summary_.tally.starts;
            return text + "No minimum was found, which is no proof." +
                   (is_undefined ? " At most starts the model was undefined for some group." : "");
        }
        const Minimum& best = summary_.minima.front().whole;
        if (summary_.minima.size() > 1 && summary_.minima[1].whole.twin_of == 0)
            text += "Other values of the shared unknowns fit equally well. ";
        std::vector<std::string> undetermined;
        for (const int position : best.undetermined) undetermined.push_back(names_[position]);
        if (!undetermined.empty())
            text += fmt::format("The data do not determine {}: other values fit as well. ",
                                listed_briefly(undetermined));
        if (best.on_boundary) text += "The best lies on the boundary, so there may be better values beyond. ";
        return text +
               fmt::format(
                   "This is the best that was found, by {} of {}. It is {}not certified, nor proved to be "
                   "the "
                   "best.",
                   with_commas(best.hits), counted(summary_.tally.starts, "start"),
                   best.status == Status::numerical ? "numerical: " : "") +
               about_intervals(best, names_, options_.profile);
    }

    const Problem& problem_;
    const Objective& objective_;
    std::vector<std::string> names_;
    bool is_for_plots_;
    const GlobalProgress& progress_;
    GroupSums sums_;
    Effort effort_;
    Likeness likeness_;
    Options descents_;        // With the steps that a simulation turns out to need.
    std::size_t groups_ = 0;  // Of the losses in `found_`.
    std::vector<Candidate> found_;
    GlobalSummary summary_;
    bool is_cut_short_ = false;
    Stopwatch clock_;
    Pacer pacer_{0.2, 0.2};
};

}  // namespace

std::vector<std::string> global_names(const System& system, std::span<const std::string> keys) {
    const std::span<const Unknown> unknowns = system.unknowns;
    std::vector<std::string> names;
    for (const Unknown& unknown : unknowns.first(system.objective->shared))
        names.push_back(part_name(unknown));
    for (const std::string& key : keys) {
        for (const Unknown& unknown : unknowns.subspan(system.objective->shared))
            names.push_back(fmt::format("{}[{}]", part_name(unknown), key));
    }
    return names;
}

GlobalSummary fit_globally(Engine& engine, const Problem& problem, std::span<const std::string> keys,
                           const Options& options, bool is_for_plots, const GlobalProgress& progress,
                           const Stop& stop) {
    options.validate();
    if (problem.system().objective->mixes_errors)
        throw InputError(
            "in a global fit every line has a 'sigma', or none does. Give the others one, which may be a new "
            "unknown");
    const Problem ranged = with_suggested_ranges(problem);
    // Thousands of simulated groups may take longer than the usual budget, which then bounds only the starts.
    const bool is_unhurried = problem.system().objective->simulation && !options.time_limit;
    GlobalSearch search(engine, ranged, keys, options, is_for_plots, progress,
                        is_unhurried ? stop : within_budget(options, stop));
    search.search();
    return search.concluded(stop);
}

}  // namespace rootsweep
