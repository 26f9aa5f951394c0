// The search of a global fit. Its starts are values of the shared unknowns, since each group's own are
// searched by themselves at any such values. A few dozen groups tell the basins apart about as well as
// thousands do. So the starts run on a sample of the groups, and only the best that they find go on to all.

#include "minima/global_fit.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "base/interruption.hpp"
#include "minima/group_descent.hpp"
#include "minima/group_errors.hpp"
#include "minima/group_profiles.hpp"
#include "minima/intervals.hpp"
#include "minima/minimum_table.hpp"
#include "minima/search.hpp"
#include "model/data.hpp"
#include "model/print.hpp"
#include "search/suggested_starts.hpp"

namespace rootsweep {
namespace {

constexpr std::size_t most_sampled_groups = 48;
constexpr std::size_t fewest_sampled_groups = 8;
constexpr std::size_t most_sampled_rows = 2048;
/// The search goes on until it has had so many starts, and so many have reached the best minimum,
constexpr std::uint64_t fewest_starts = 48;
constexpr std::uint64_t fewest_hits = 4;
/// or else until this.
constexpr std::uint64_t most_starts = 2048;
constexpr double most_seconds = 8;
/// For each group: at a start, after a descent, and at the best minimum.
constexpr std::uint64_t first_own_starts = 4;
constexpr std::uint64_t later_own_starts = 16;
constexpr std::uint64_t final_own_starts = 64;
constexpr std::size_t most_listed = 8;

/// Evenly spread groups, each with no more rows than its share. Null if that would be nearly all the data.
std::shared_ptr<const Data> sample_of_groups(const Data& data) {
    const std::size_t count = std::min(
        data.fits, std::clamp(most_sampled_rows / data.rows(), fewest_sampled_groups, most_sampled_groups));
    const std::size_t most_rows = 2 * most_sampled_rows / count;
    if (2 * count >= data.fits && data.rows() <= most_rows) return nullptr;
    Random random(0);  // Evenly spaced rows would turn one frequency into another.
    Data sample = part_of(data, 0, count);
    sample.guesses.clear();
    for (std::size_t at = 0; at < data.tables.size(); ++at) {
        const DataTable& table = data.tables[at];
        if (std::ranges::all_of(table.columns, &Column::is_shared)) continue;
        DataTable& kept =
            sample.tables[at] = {.columns = std::vector<Column>(table.columns.size()), .starts = {0}};
        for (std::size_t k = 0; k < count; ++k) {
            const std::size_t group = (2 * k + 1) * data.fits / (2 * count);
            const std::size_t first = table.first_row(group);
            const std::size_t rows = table.first_row(group + 1) - first;
            const std::size_t stretch = (table.rows + most_rows - 1) / most_rows;
            for (std::size_t begin = 0; begin < rows; begin += stretch) {
                const std::size_t row = begin + random.below(std::min(stretch, rows - begin));
                for (std::size_t c = 0; c < table.columns.size(); ++c)
                    kept.columns[c].append(table.columns[c][table.columns[c].is_shared ? row : first + row]);
            }
            kept.rows = std::max<std::size_t>(kept.rows, kept.columns.front().size() - kept.starts.back());
            kept.starts.push_back(kept.columns.front().size());
        }
    }
    return std::make_shared<const Data>(std::move(sample));
}

struct Candidate {
    Probe point;
    std::uint64_t hits = 0;
};

class GlobalSearch final : public Search {
public:
    GlobalSearch(Engine& engine, const Problem& problem, std::span<const std::string> keys,
                 const Options& options, const GlobalProgress& progress, const Stop& stop)
        : Search(engine, options, stop),
          problem_(problem),
          objective_(*problem.system().objective),
          names_(global_names(problem.system(), keys)),
          progress_(progress),
          sums_(problem, engine.threads()) {}

    void search() {
        const std::shared_ptr<const Data> data = sample_of_groups(*problem_.data());
        const GroupSums sample = data ? sums_.with_data(data) : sums_;
        run_stages({[&] { try_starts(sample); }});
        if (data && !found_.empty()) {
            summary_.notes.push_back(
                fmt::format("the box was searched on a sample from {} of the {} groups, and the best minima "
                            "then fitted to all",
                            with_commas(sample.count()), with_commas(sums_.count())));
            summary_.stray_values.clear();
        }
        // After a stop the points of a sample are dropped, and any others stay as they are.
        const std::vector<Candidate> candidates = data ? std::exchange(found_, {}) : found_;
        run_stages({[&] { finish(candidates, data != nullptr); }});
    }

    GlobalSummary concluded(bool is_for_plots, const Stop& request) {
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
            Profiles profiles = profile_groups(engine_, sums_, best, options_, is_for_plots, show, until);
            best.whole.profiles = profiles.lower ? std::vector<Profile>() : std::move(profiles.each);
            choose_global_intervals(problem_, sums_, best);
            is_cut_short = is_cut_short || (options_.profile && !profiles.is_complete);
            if (!profiles.lower) break;
            found_.insert(found_.begin(), {*profiles.lower});
            run_stages({[&] { polish(found_.front(), final_own_starts); }});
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
        return std::abs(one - other) <= 1e-8 * objective_.size_of(other);
    }

    bool is_near(const Probe& one, const Probe& other) const {
        for (int i = 0; i < sums_.shared(); ++i) {
            const Range& range = problem_.system().unknowns[i].range;
            if (std::abs(one.x[i] - other.x[i]) >
                1e-4 * std::abs(other.x[i]) + (range.log ? 0 : 1e-7 * range.width()))
                return false;
        }
        return true;
    }

    /// Every group has the guesses of the text, or of its data.
    std::vector<double> point_from(std::span<const double> shared, const GroupSums& sums) const {
        const std::vector<double> guess = starting_guess(problem_);
        const std::vector<Column>& columns = sums.groups().data()->guesses;
        std::vector<double> x(shared.begin(), shared.begin() + sums.shared());
        for (std::size_t group = 0; group < sums.count(); ++group) {
            for (std::size_t i = sums.shared(); i < guess.size(); ++i) {
                const bool has_own =
                    !columns.empty() && columns[i].size() > 0 && !std::isnan(columns[i][group]);
                x.push_back(problem_.system().unknowns[i].clamped(has_own ? columns[i][group] : guess[i]));
            }
        }
        return x;
    }

    void try_starts(const GroupSums& sums) {
        Iteration in_doubles = options_.iteration;
        in_doubles.precision = Precision::double_;
        Job job = descent_job(sums.groups(), in_doubles);
        job.may_stand_in = !options_.starts;
        summary_.tally.compile_seconds = engine_.prepare(sums.groups(), job, stop()).compile_seconds;
        const Stopwatch clock;
        GroupDescent descent(engine_, sums, options_, stop().within(stop().seconds_left() / 2));
        const SuggestedStarts suggested(problem_);
        Tally& tally = summary_.tally;
        is_cut_short_ = true;  // Until the last start has run.
        const auto run = [&](std::span<const double> shared, bool counts) {
            Probe point{point_from(shared, sums)};
            descent.search_groups(point, first_own_starts);
            Outcome outcome = descent.descend(point);
            const auto is_known = [&](const Candidate& one) {
                return is_as_deep(one.point.value, point.value);
            };
            if (outcome != Outcome::domain && std::ranges::none_of(found_, is_known))
                outcome = descent.settle(point, later_own_starts);
            if (outcome == Outcome::root && !std::isfinite(point.value)) outcome = Outcome::outside;
            if (outcome == Outcome::root) {
                add({std::move(point), counts ? 1U : 0U});
            } else if (counts) {
                summary_.stray_values.push_back(objective_.value_factor * point.value);
            }
            ++(counts ? summary_.uniform_starts : summary_.aimed_starts);
            tally.starts = summary_.uniform_starts;
            tally.outcomes[static_cast<std::size_t>(outcome)] += counts ? 1 : 0;
            tally.sweep_seconds = clock.seconds();
            if (progress_ && pacer_.due()) progress_(summary_);
        };
        const auto wants_more = [&] {
            if (options_.starts) return tally.starts < *options_.starts;
            const bool is_sure = !found_.empty() && found_.front().hits >= fewest_hits;
            return !(is_sure && tally.starts >= fewest_starts) && tally.starts < most_starts &&
                   (tally.starts < fewest_starts / 4 || clock.seconds() < most_seconds);
        };
        if (has_guess(problem_)) run(starting_guess(problem_), false);
        const bool has_open = std::any_of(problem_.system().unknowns.begin(),
                                          problem_.system().unknowns.begin() + sums.shared(),
                                          [](const Unknown& unknown) { return unknown.is_open; });
        while (wants_more())
            run(has_open && tally.starts % 2 == 1 ? suggested.draw(1, random())
                                                  : random().points_in(search_box(problem_), 1),
                true);
        is_cut_short_ = false;
    }

    /// Keeps `found_` in order. At the same shared values only the lowest point stays.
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
            if (fresh.point.value < same->point.value) same->point = std::move(fresh.point);
        }
        std::ranges::stable_sort(found_, {}, [](const Candidate& one) { return one.point.value; });
    }

    /// False unless it ends at a minimum.
    bool polish(Candidate& candidate, std::uint64_t own_starts) {
        GroupDescent descent(engine_, sums_, options_, stop());
        Probe point = candidate.point;
        if (descent.settle(point, own_starts) != Outcome::root) return false;
        descent.descend(point, -1, true);
        if (!std::isfinite(point.value)) return false;
        candidate.point = std::move(point);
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
                candidate.point = {point_from(candidate.point.x, sums_)};
                GroupDescent(engine_, sums_, options_, stop())
                    .search_groups(candidate.point, later_own_starts);
            }
            if (!polish(candidate, at == 0 ? final_own_starts : later_own_starts)) continue;
            (is_sampled ? found_.emplace_back() : found_[at]) = std::move(candidate);
        }
    }

    void describe() {
        const Interruptible unhurried({});
        for (Candidate& candidate : std::exchange(found_, {})) add(std::move(candidate));
        std::vector<GlobalMinimum>& minima = summary_.minima = {};
        for (const Candidate& candidate : std::span(found_).first(std::min(found_.size(), most_listed))) {
            const auto twin = std::ranges::find_if(minima, [&](const GlobalMinimum& other) {
                return is_as_deep(candidate.point.value, other.whole.value / objective_.value_factor);
            });
            const int twin_of = twin == minima.end() ? -1 : static_cast<int>(twin - minima.begin());
            if (twin_of >= 0 && !twin->whole.undetermined.empty() &&
                twin->whole.undetermined.front() < sums_.shared()) {
                twin->whole.hits += candidate.hits;
                continue;
            }
            Minimum& whole = minima.emplace_back(describe_global(problem_, sums_, candidate.point.x)).whole;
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
                   "This is the best that was found, by {} of {}. It is not certified, nor proved to be the "
                   "best.",
                   with_commas(best.hits), counted(summary_.tally.starts, "start")) +
               about_intervals(best, names_, options_.profile);
    }

    const Problem& problem_;
    const Objective& objective_;
    std::vector<std::string> names_;
    const GlobalProgress& progress_;
    GroupSums sums_;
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
    GlobalSearch search(engine, ranged, keys, options, progress, within_budget(options, stop));
    search.search();
    return search.concluded(is_for_plots, stop);
}

}  // namespace rootsweep
