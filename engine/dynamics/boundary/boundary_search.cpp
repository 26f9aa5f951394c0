#include "dynamics/boundary/boundary_search.hpp"

#include <fmt/core.h>
#include <cmath>
#include <numbers>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "dynamics/boundary/boundary_solver.hpp"
#include "dynamics/boundary/shooting.hpp"
#include "sweep/job.hpp"

namespace rootsweep {
namespace {

constexpr double shots_of_a_round = 128;
constexpr double profiles_of_a_round = 16;
constexpr double variations_of_a_solution = 4;
constexpr double width_of_a_joint = 0.03;  // Of the interval.
constexpr int most_rounds = 24;
constexpr int fewest_rounds_in_vain = 2;
constexpr int most_rounds_in_vain = 6;
constexpr std::size_t most_solutions = 200;
/// More would only be further members of one family.
constexpr int most_singular = 2;
constexpr int first_intervals = 16;
constexpr double effort_of_a_random_start = 0.03;

class BoundarySearch : public Search {
public:
    BoundarySearch(Engine& engine, const BoundaryEquations& equations, const Options& options,
                   const BoundaryEffort& effort, const SolveProgress& progress, const Stop& stop)
        : Search(engine, options, within_budget(options, stop)),
          equations_(equations),
          effort_(effort),
          progress_(progress) {}

    BoundaryFindings run() {
        const auto given_starts = [&] {
            constexpr std::uint64_t at_a_time = 1024;
            while (goes_on() && summary().tally.starts < *options_.starts)
                shoot(random_shots(std::min(at_a_time, *options_.starts - summary().tally.starts)));
        };
        if (equations_.is_sound()) {
            run_stages({[&] { try_guess(); }, effort_.from_guess ? Stage([&] { grow_rates(); })
                                              : options_.starts  ? Stage(given_starts)
                                                                 : Stage([&] { search_in_rounds(); })});
        }
        summary().ending = found_.profiles.size() >= most_solutions ? Ending::table_full
                           : stop().requested()                     ? Ending::interrupted
                           : stop().due()                           ? Ending::time_limit
                                                                    : Ending::finished;
        summary().conclusion = conclusion();
        return {snapshot(), std::move(found_.profiles)};
    }

private:
    using Point = std::vector<double>;
    using Shape = std::function<double(int slot, double place)>;

    /// Where shots have ended, and what came of the first to end there.
    struct Target {
        Point left;
        Outcome outcome = Outcome::limit;
        int root = no_root;
    };

    Summary& summary() { return found_.summary; }
    std::size_t scaled(double count) const {
        return static_cast<std::size_t>(std::ceil(effort_.share * count));
    }
    bool is_finished() const override {
        return found_.profiles.size() >= (effort_.from_guess ? 1 : most_solutions);
    }
    void report() override {
        if (progress_) pacer_.when_due([&] { progress_(snapshot()); });
    }

    Summary snapshot() const {
        Summary sorted = found_.summary;
        std::ranges::sort(sorted.roots, {}, &Root::x);
        sorted.uniform_starts = sorted.tally.starts;
        sorted.total_seconds = clock_.seconds();
        return sorted;
    }

    /// A study's rounds end with the first that finds nothing. Otherwise they go on for a while, with ever
    /// more shots, since those are cheap.
    void search_in_rounds() {
        int in_vain = 0;
        Stopwatch since_find;
        while_fruitful(most_rounds, [&](int round) {
            const std::size_t known = found_.profiles.size();
            run_stages({[&] { shoot(random_shots(scaled(shots_of_a_round) << in_vain)); },
                        [&] { start_from_waves(); }});
            if (round == 0) run_stages({[&] { grow_rates(); }});
            run_stages({[&] { start_from_known(); }});
            in_vain = found_.profiles.size() > known ? 0 : in_vain + 1;
            if (in_vain == 0) since_find = {};
            if (effort_.share < 1) return in_vain == 0;
            return in_vain < fewest_rounds_in_vain ||
                   (in_vain < most_rounds_in_vain && since_find.seconds() < spare_seconds());
        });
    }

    /// For work that is not likely to find more.
    double spare_seconds() const { return seconds_in_vain() / 8; }

    /// Where nothing else has found a solution, it may take most of the time.
    void grow_rates() {
        const bool seeks_all = effort_.share >= 1 && !effort_.from_guess;
        const auto take = [&](BoundarySolution solution) {
            admit(std::move(solution));
            return seeks_all && goes_on();
        };
        if (found_.profiles.empty()) {
            solve_by_growing_rates(
                equations_,
                [&](BoundarySolution first) { return take(std::move(first)) && found_.profiles.empty(); },
                stop().within(stop().seconds_left() * 2 / 3));
        }
        if (seeks_all && !found_.profiles.empty())
            solve_by_growing_rates(equations_, take, stop().within(2 * spare_seconds()));
    }

    /// What became of the start, and the id of its root.
    std::pair<Outcome, int> admit(BoundarySolution solution) {
        if (solution.outcome != Outcome::root) return {solution.outcome, no_root};
        if (equations_.barrier_of(solution.profile)) {
            has_outside_ = true;
            return {Outcome::outside, no_root};
        }
        for (int id = 0; id < std::ssize(found_.profiles); ++id) {
            if (same_solution(equations_, found_.profiles[id], solution.profile)) return {Outcome::root, id};
        }
        if (solution.root.status == Status::singular && ++singular_ > most_singular)
            return {Outcome::root, no_root};
        const int id = solution.root.id = static_cast<int>(found_.profiles.size());
        summary().roots.push_back(std::move(solution.root));
        found_.profiles.push_back(std::move(solution.profile));
        summary().discoveries.push_back({summary().tally.starts, found_.profiles.size()});
        return {Outcome::root, id};
    }

    /// The text's own profile on ever finer meshes, and one shot. A guess for the left end is shot from
    /// first.
    void try_guess() {
        const Point guess = effort_.guess.empty() ? starting_point(equations_.problem(),
                                                                   equations_.problem().parameter_values())
                                                  : effort_.guess;
        Point left(equations_.size());
        for (int i = 0; i < equations_.size(); ++i) left[equations_.slot_of(i)] = guess[i];
        const bool shoots_first =
            !effort_.guess.empty() ||
            (has_guess(equations_.problem()) &&
             std::ranges::count(equations_.problem().system().start, no_node) == equations_.size());
        if (shoots_first) shoot({left});
        for (const int intervals : {first_intervals, 4 * first_intervals, 16 * first_intervals}) {
            if (!goes_on()) return;
            ++summary().aimed_starts;
            const Outcome outcome =
                admit(finish_solution(equations_, equations_.start(intervals), 1, stop())).first;
            if (outcome == Outcome::root || outcome == Outcome::outside || outcome == Outcome::domain) break;
        }
        if (!shoots_first && goes_on()) shoot({left});
    }

    /// From the range, or with none at any of several scales.
    double random_value(int slot) {
        const Unknown& unknown = equations_.unknown(slot);
        if (!unknown.range_is_assumed)
            return Axis{unknown.range.low.value, unknown.range.high.value, unknown.range.log}.at(
                random().share());
        const double sign = random().below(2) == 0 ? 1 : -1;
        return sign * equations_.typical_size(slot) * std::pow(10.0, 4 * random().share() - 1.5);
    }

    std::vector<Point> random_shots(std::size_t count) {
        std::vector<Point> shots(count);
        for (Point& left : shots) {
            for (int slot = 0; slot < equations_.size(); ++slot) left.push_back(random_value(slot));
        }
        return shots;
    }

    bool is_near(const Point& a, const Point& b) const {
        for (int slot = 0; slot < equations_.size(); ++slot) {
            if (std::abs(a[slot] - b[slot]) >
                1e-4 * (std::abs(a[slot]) + equations_.typical_size(slot) / 100))
                return false;
        }
        return true;
    }

    bool is_far_outside(const Point& left) const {
        for (int slot = 0; slot < equations_.size(); ++slot) {
            const Range& range = equations_.unknown(slot).range;
            const double beyond = std::max(range.low.value - left[slot], left[slot] - range.high.value);
            if (!equations_.unknown(slot).range_is_assumed && beyond > 1e-3 * range.width()) return true;
        }
        return false;
    }

    void shoot(std::vector<Point> shots) {
        const Stopwatch clock;
        if (!flow_) flow_.emplace(equations_.rates(), Iteration{.method = Method::flow});
        std::vector<Outcome> outcomes(shots.size());
        parallel_for(shots.size(), threads(),
                     [&](std::size_t k) { outcomes[k] = Shooter(equations_, *flow_).aim(shots[k], stop()); });
        const auto target_of = [&](const Point& left) {
            return std::ranges::find_if(targets_,
                                        [&](const Target& target) { return is_near(target.left, left); });
        };
        const std::size_t known = targets_.size();
        for (std::size_t k = 0; k < shots.size(); ++k) {
            if (outcomes[k] == Outcome::root && is_far_outside(shots[k])) outcomes[k] = Outcome::outside;
            if (outcomes[k] == Outcome::root && target_of(shots[k]) == targets_.end())
                targets_.push_back({shots[k]});
        }
        std::vector<BoundarySolution> finished(targets_.size() - known);
        parallel_for(finished.size(), threads(), [&](std::size_t k) {
            std::optional<Piecewise> path =
                stop().due() ? std::nullopt
                             : Shooter(equations_, *flow_).trajectory(targets_[known + k].left);
            if (path)
                finished[k] =
                    finish_solution(equations_, *std::move(path), 4 * effort_of_a_random_start, stop());
        });
        for (std::size_t k = 0; k < finished.size(); ++k) {
            Target& target = targets_[known + k];
            std::tie(target.outcome, target.root) = admit(std::move(finished[k]));
            unresolved_ +=
                target.outcome != Outcome::root && target.outcome != Outcome::outside && !stop().due();
        }
        for (std::size_t k = 0; k < shots.size(); ++k) {
            const Target end =
                outcomes[k] == Outcome::root ? *target_of(shots[k]) : Target{.outcome = outcomes[k]};
            ++summary().tally.outcomes[static_cast<std::size_t>(end.outcome)];
            if (end.root != no_root) ++summary().roots[end.root].hits;
        }
        summary().tally.starts += shots.size();
        summary().tally.sweep_seconds += clock.seconds();
    }

    /// A low mode for each state, at a random height.
    Shape random_wave() {
        const double order = std::floor(std::pow(9.0, std::pow(random().share(), 2)));
        const double height = std::pow(10.0, 2 * random().share() - 1.2);
        std::vector<double> heights(equations_.states());
        for (int slot = 0; slot < equations_.states(); ++slot)
            heights[slot] = height * (2 * random().share() - 1) * equations_.typical_size(slot);
        return [this, order, heights](int slot, double place) {
            // A free end gets a crest, and a pinned one a zero.
            const double first = equations_.pinned(slot, 0) ? 0 : 0.5;
            const double last = equations_.pinned(slot, 1) ? order : order - 0.5;
            return heights[slot] * std::sin(std::numbers::pi * std::lerp(first, last, place));
        };
    }

    void finish_all(std::vector<Piecewise> starts, std::span<const Piecewise> deflated = {}) {
        std::vector<BoundarySolution> finished(starts.size());
        parallel_for(starts.size(), threads(), [&](std::size_t k) {
            finished[k] =
                deflated.empty()
                    ? finish_solution(equations_, std::move(starts[k]), effort_of_a_random_start, stop())
                    : finish_another_solution(equations_, std::move(starts[k]), deflated,
                                              effort_of_a_random_start, stop());
        });
        for (BoundarySolution& solution : finished) admit(std::move(solution));
        summary().aimed_starts += finished.size();
    }

    /// The simplest profile with a wave on it, and random constants.
    void start_from_waves() {
        std::vector<Piecewise> starts;
        while (starts.size() < scaled(profiles_of_a_round)) {
            Piecewise& start = starts.emplace_back(equations_.start(2 * first_intervals, random_wave()));
            for (int slot = equations_.states(); double& constant : start.constants())
                constant = random_value(slot++);
        }
        finish_all(std::move(starts));
    }

    /// A start with the constants of a known solution, and these values for its states.
    Piecewise start_like(const Piecewise& known, const Shape& values) const {
        const int intervals = std::clamp(known.intervals() / 4, 2 * first_intervals, 8 * first_intervals);
        const Piecewise plain = equations_.start(intervals);
        Piecewise start = equations_.start(
            intervals, [&](int slot, double place) { return values(slot, place) - plain.at(place)[slot]; });
        std::ranges::copy(known.constants(), start.constants().begin());
        return start;
    }

    /// Where shots are sensitive, solutions that differ much have all but the same left end, and no shot
    /// tells them apart. Many are another's mirror image, or one solution up to a place and another beyond
    /// it.
    void start_from_known() {
        const std::vector<Piecewise> known = found_.profiles;
        if (known.empty() || singular_ > 0) return;
        const auto any = [&]() -> const Piecewise& { return known[random().below(known.size())]; };
        std::vector<Piecewise> starts;
        for (; mirrored_ < known.size(); ++mirrored_) {
            const Piecewise& one = known[mirrored_];
            starts.push_back(
                start_like(one, [&](int slot, double place) { return one.at(1 - place)[slot]; }));
        }
        const std::size_t count = scaled(variations_of_a_solution * static_cast<double>(known.size()));
        for (std::size_t k = 0; k < count && known.size() > 1; ++k) {
            const Piecewise& left = any();
            const Piecewise& right = any();
            const double joint = random().share();
            starts.push_back(start_like(left, [&](int slot, double place) {
                const double share = (1 + std::tanh((place - joint) / width_of_a_joint)) / 2;
                return std::lerp(left.at(place)[slot], right.at(place)[slot], share);
            }));
        }
        finish_all(std::exchange(starts, {}));
        while (starts.size() < count) {
            const Piecewise& one = any();
            const Shape wave = random_wave();
            starts.push_back(start_like(
                one, [&](int slot, double place) { return one.at(place)[slot] + wave(slot, place) / 8; }));
        }
        finish_all(std::move(starts), known);
    }

    std::string conclusion() {
        if (!equations_.is_sound())
            return "At these parameters the interval has no length, or does not hold every place.";
        std::string text = !found_.profiles.empty() ? "These are numerical, not proved. "
                           : has_outside_
                               ? "Solutions were found only outside the ranges or against a condition. "
                               : "No solution was found, which is no proof. ";
        text += effort_.from_guess
                    ? "Only the guess was tried."
                    : fmt::format("The search took {} and {}{}.", counted(summary().tally.starts, "shot"),
                                  counted(summary().aimed_starts, "starting profile"),
                                  found_.profiles.empty() ? "" : ", and other solutions may exist");
        if (singular_ > 0)
            text +=
                " A singular one may be a member of a family, as a multiple of an eigenfunction is. Fix its "
                "size with a condition, and make a parameter an unknown.";
        if (unresolved_ > 0)
            text += fmt::format(" At {} that shots came near, collocation could resolve no solution.",
                                counted(unresolved_, "place"));
        if (summary().ending == Ending::time_limit)
            text += " The time ran out first: --time-limit gives it more.";
        if (summary().ending == Ending::table_full)
            text += " It stopped at as many as it lists. Narrow the ranges.";
        return text;
    }

    const BoundaryEquations& equations_;
    const BoundaryEffort& effort_;
    const SolveProgress& progress_;
    std::optional<DynamicalSystem> flow_;
    BoundaryFindings found_;  // Its roots are in the order of their ids.
    std::vector<Target> targets_;
    std::size_t mirrored_ = 0;  // The first so many solutions.
    int singular_ = 0;
    std::size_t unresolved_ = 0;
    bool has_outside_ = false;
    Stopwatch clock_;
    Pacer pacer_{0.25, 0.25};
};

}  // namespace

BoundaryFindings solve_boundary(Engine& engine, const BoundaryEquations& equations, const Options& options,
                                const BoundaryEffort& effort, const SolveProgress& progress,
                                const Stop& stop) {
    return BoundarySearch(engine, equations, options, effort, progress, stop).run();
}

}  // namespace rootsweep
