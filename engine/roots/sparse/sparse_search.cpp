#include "roots/sparse/sparse_search.hpp"

#include <fmt/core.h>
#include <atomic>

#include "base/errors.hpp"
#include "base/interruption.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "model/assumed_ranges.hpp"
#include "numeric/periodic.hpp"
#include "roots/sparse/smooth_starts.hpp"
#include "roots/sparse/sparse_newton.hpp"
#include "roots/sparse/sparse_sweep.hpp"

namespace rootsweep {
namespace {

using Point = SparseNewton::Point;

/// In operations, so that a search repeats. A start takes about twenty steps.
constexpr double work_of_a_round = 1.5e9;
constexpr double steps_of_a_start = 20;
constexpr std::size_t most_starts_of_a_round = 256;
constexpr int most_rounds = 64;
constexpr int rounds_in_vain = 2;
/// Of all the roots together, which each have four numbers for an unknown.
constexpr std::size_t most_coordinates = 10'000'000;
/// Of the starts of one job of the kernel.
constexpr std::size_t most_listed_coordinates = 1 << 20;
constexpr std::size_t most_roots = 1000;
constexpr std::size_t most_deflated = 32;
/// Starts reach this many times as far as the guess and its root, where the text gives no range.
constexpr double room_for_starts = 4;

class SparseSearch : public Search {
public:
    SparseSearch(Engine& engine, const Problem& problem, const Options& options,
                 const SolveProgress& progress, const Stop& stop, double effort)
        : Search(engine, options, within_budget(options, stop)),
          problem_(problem),
          progress_(progress),
          effort_(effort) {}

    Summary run() {
        const Interruptible interruptible(stop());
        const auto rounds = [&] {
            while_fruitful(most_rounds, [&, in_vain = 0](int) mutable {
                const std::size_t known = summary_.roots.size();
                run_stages(
                    {[&] { sample(starts_of_a_round_); }, [&] { deflate(); }, [&] { follow_curves(); }});
                in_vain = summary_.roots.size() > known ? 0 : in_vain + 1;
                // With no root at all, the answer is worth more patience.
                return in_vain < rounds_in_vain ||
                       (summary_.roots.empty() && clock_.seconds() < effort_ * effort_ * seconds_in_vain());
            });
        };
        const auto given_starts = [&] {
            const std::size_t round = starts_of_a_round_ * problem_.unknown_count();
            const std::size_t most =
                starts_of_a_round_ * (kernel_ == nullptr ? 1 : 1 + most_listed_coordinates / round);
            while (goes_on() && summary_.tally.starts < *options_.starts)
                sample(std::min<std::size_t>(most, *options_.starts - summary_.tally.starts));
        };
        run_stages({[&] { try_guess(); }, options_.starts ? Stage(given_starts) : Stage(rounds)});
        summary_.ending = is_finished()        ? Ending::table_full
                          : stop().requested() ? Ending::interrupted
                          : stop().due()       ? Ending::time_limit
                                               : Ending::finished;
        Summary summary = snapshot();
        summary.conclusion = conclusion();
        return summary;
    }

private:
    struct End {
        Outcome outcome = Outcome::limit;
        Point x;
    };

    bool is_finished() const override {
        return summary_.roots.size() >= std::min(most_roots, most_coordinates / problem_.unknown_count());
    }

    void report() override {
        if (progress_) pacer_.when_due([&] { progress_(snapshot()); });
    }

    Summary snapshot() const {
        Summary summary = summary_;
        std::ranges::sort(summary.roots, {}, &Root::x);
        summary.uniform_starts = summary.tally.starts;
        summary.total_seconds = clock_.seconds();
        return summary;
    }

    /// Runs `count` solves on all threads. Each depends only on its number.
    template <class Result>
    std::vector<Result> in_parallel(std::size_t count,
                                    const std::function<Result(SparseNewton&, std::size_t)>& solve) {
        std::vector<Result> results(count);
        solvers_.resize(std::max(solvers_.size(), std::min<std::size_t>(count, thread_count(threads()))));
        std::atomic<std::size_t> next = 0;
        parallel_for(solvers_.size(), threads(), [&](std::size_t thread) {
            try {
                for (std::size_t k = next++; k < count && !stop().due(); k = next++) {
                    if (!solvers_[thread])
                        solvers_[thread] =
                            std::make_unique<SparseNewton>(ranged_, options_.iteration, stop());
                    results[k] = solve(*solvers_[thread], k);
                }
            } catch (const Cancelled&) {
                return;  // The others are still judged.
            }
        });
        return results;
    }

    bool is_same_place(const Point& a, const Point& b) const {
        constexpr double near = 1e-7;
        for (std::size_t i = 0; i < a.size(); ++i) {
            const Unknown& unknown = ranged_.system().unknowns[i];
            if (gap_between(unknown, a[i], b[i]) > near * std::min(unknown.range.width(), 1 + std::abs(a[i])))
                return false;
        }
        return true;
    }

    /// Judges where a solve has ended, and keeps a new root.
    Outcome admit(const End& end, std::uint64_t hits = 0) {
        if (end.outcome != Outcome::root) return end.outcome;
        const auto is_here = [&](const Point& x) { return is_same_place(x, end.x); };
        if (std::ranges::any_of(outside_, is_here)) return Outcome::outside;
        std::vector<Root>& roots = summary_.roots;
        auto known = std::ranges::find_if(roots, is_here, &Root::x);
        if (known == roots.end()) {
            if (is_finished() || stop().due()) return Outcome::limit;
            Judgement judgement = is_far_outside(end.x) ? Judgement{Judgement::Kind::outside}
                                                        : judge_sparse(ranged_, end.x, {.stop = stop()});
            if (judgement.kind == Judgement::Kind::outside) {
                if (outside_.size() < most_deflated / 2) outside_.push_back(end.x);
                return Outcome::outside;
            }
            doubtful_ += !judgement.is_solution();
            if (!judgement.is_solution()) return Outcome::stalled;
            known = std::ranges::find_if(
                roots, [&](const Root& root) { return same_root(ranged_, root, judgement.root); });
            if (known == roots.end()) {
                judgement.root.id = static_cast<int>(roots.size());
                known = roots.insert(known, std::move(judgement.root));
                summary_.discoveries.push_back({summary_.tally.starts, roots.size()});
            }
        }
        known->hits += hits;
        return Outcome::root;
    }

    bool is_far_outside(const Point& x) const {
        return !std::ranges::equal(problem_.system().unknowns, x, [](const Unknown& unknown, double value) {
            const double slack = 1e-3 * unknown.range.width();
            return unknown.range_is_assumed || unknown.periodic ||
                   (value >= unknown.range.low.value - slack && value <= unknown.range.high.value + slack);
        });
    }

    void try_guess() {
        const Point guess = starting_point(problem_, problem_.parameter_values());
        ranged_ = with_ranges_around(problem_, {guess}, room_for_starts);
        SparseNewton solver(ranged_, options_.iteration, stop().within(stop().seconds_left() * 2 / 3));
        const double starts = effort_ * work_of_a_round / (steps_of_a_start * solver.operations());
        starts_of_a_round_ = static_cast<std::size_t>(
            std::clamp(starts, 2.0, std::max(2.0, effort_ * most_starts_of_a_round)));
        End end{.x = guess};
        end.outcome = solver.from_guess(end.x);
        if (end.outcome == Outcome::root)
            ranged_ = with_ranges_around(problem_, {guess, end.x}, room_for_starts);
        starts_.emplace(ranged_);
        kernel_ = engine_for_sparse(engine_, ranged_, options_.starts.value_or(starts_of_a_round_));
        guess_outcome_ = admit(end);
        ++summary_.aimed_starts;
    }

    std::uint64_t next_seeds(std::size_t count) { return random().below(SIZE_MAX - count); }

    /// The ends that the kernel reaches from these seeds. It leaves those without a point that are for the
    /// host.
    std::vector<End> ends_in_kernel(std::span<const std::uint64_t> seeds) {
        const std::size_t count = seeds.size();
        std::vector<End> ends(count);
        if (kernel_ == nullptr) return ends;
        const std::size_t size = problem_.unknown_count();
        std::vector<double> starts(count * size);
        parallel_for(count, threads(),
                     [&](std::size_t k) { std::ranges::copy(starts_->draw(seeds[k]), &starts[k * size]); });
        const auto take = [&](const LaunchResult& launch) {
            for (std::size_t k = 0; k < launch.range.count; ++k) {
                if (launch.fates[k].outcome == Outcome::singular) continue;
                const std::span<const double> x = launch.endpoints.subspan(k * size, size);
                End& end = ends[launch.range.first + k] = {launch.fates[k].outcome, {x.begin(), x.end()}};
                wrap_periodic(ranged_, end.x);
            }
        };
        kernel_->run(ranged_, sparse_job(options_.iteration, Starts::listed(starts), {}), {0, count}, take,
                     stop());
        summary_.backend = kernel_->info().backend;
        return ends;
    }

    /// The starts are the same whether several rounds of them come at once or not.
    void sample(std::size_t count) {
        const Stopwatch clock;
        std::vector<std::uint64_t> seeds(count);
        for (std::size_t k = 0; k < count; ++k)
            seeds[k] = k % starts_of_a_round_ == 0 ? next_seeds(std::min(starts_of_a_round_, count - k))
                                                   : seeds[k - 1] + 1;
        std::vector<End> ends = ends_in_kernel(seeds);
        std::vector<std::size_t> left;
        for (std::size_t k = 0; k < count; ++k) {
            if (ends[k].x.empty()) left.push_back(k);
        }
        const auto solve = [&](SparseNewton& solver, std::size_t k) {
            Point x = starts_->draw(seeds[left[k]]);
            const Outcome outcome = solver.from_start(x);
            return End{outcome, std::move(x)};
        };
        for (std::size_t k = 0; End & end : in_parallel<End>(left.size(), solve))
            ends[left[k++]] = std::move(end);
        for (const End& end : ends) {
            if (end.x.empty()) continue;
            const Outcome outcome = admit(end, 1);
            ++summary_.tally.starts;
            ++summary_.tally.outcomes[static_cast<std::size_t>(outcome)];
        }
        summary_.tally.sweep_seconds += clock.seconds();
    }

    /// From beside the latest roots, and from smooth starts.
    void deflate() {
        std::vector<Point> known = outside_;
        for (const Root& root :
             std::span(summary_.roots).last(std::min(summary_.roots.size(), most_deflated)))
            known.push_back(root.x);
        if (known.empty()) return;
        const std::size_t count = std::max<std::size_t>(2, starts_of_a_round_ / 8);
        const std::uint64_t seed = next_seeds(count);
        const auto solve = [&](SparseNewton& solver, std::size_t k) {
            Point x = k % 2 == 0 ? starts_->near(known.rbegin()[k / 2 % known.size()], 0.03, seed + k)
                                 : starts_->draw(seed + k);
            const Outcome outcome = solver.deflated(x, known);
            return End{outcome, std::move(x)};
        };
        for (const End& end : in_parallel<End>(count, solve)) {
            admit(end);
            deflations_ += !end.x.empty();
            summary_.aimed_starts += !end.x.empty();
        }
    }

    /// Both ways through a few of the roots that have had no curve yet.
    void follow_curves() {
        constexpr int most_steps = 60;
        const std::size_t count = std::min(summary_.roots.size() - curves_, 1 + starts_of_a_round_ / 64);
        const auto follow = [&](SparseNewton& solver, std::size_t k) {
            return solver.along_curve(summary_.roots[curves_ + k / 2].x, k % 2 == 0 ? 1 : -1, most_steps);
        };
        for (std::vector<Point>& reached : in_parallel<std::vector<Point>>(2 * count, follow)) {
            for (Point& x : reached) admit({Outcome::root, std::move(x)});
        }
        curves_ += stop().due() ? 0 : count;
    }

    std::string conclusion() const {
        std::string text = fmt::format(
            "Not proved complete: no search of {} unknowns can be thorough, so other roots may exist. It "
            "tried the guess, "
            "which {}, {}, {} and {}.",
            with_commas(problem_.unknown_count()), phrase_of(guess_outcome_),
            counted(summary_.tally.starts, "smooth or random start"), counted(deflations_, "deflated start"),
            counted(curves_, "curve"));
        if (summary_.roots.empty()) text = "No root was found, which is no proof. " + text;
        if (doubtful_ > 0)
            text += fmt::format(
                " {} converged to no simple root, as on a curve of solutions or at a multiple root. Those "
                "are not "
                "listed at this size.",
                counted(doubtful_, "solve"));
        if (summary_.ending == Ending::time_limit)
            text += " The time ran out first: --time-limit gives it more.";
        if (summary_.ending == Ending::table_full) text += " It stopped at as many roots as it can hold.";
        return text;
    }

    const Problem& problem_;
    const SolveProgress& progress_;
    double effort_;
    Problem ranged_ = problem_;  // With ranges for the starts, where the text gives none.
    std::optional<SmoothStarts> starts_;
    std::vector<std::unique_ptr<SparseNewton>> solvers_;
    Engine* kernel_ = nullptr;  // For the starts, if they are worth one.
    std::size_t starts_of_a_round_ = 0;
    Summary summary_;  // Its roots are in the order of their discovery.
    std::vector<Point> outside_;
    Outcome guess_outcome_ = Outcome::limit;
    std::size_t deflations_ = 0;
    std::size_t curves_ = 0;
    std::size_t doubtful_ = 0;
    Stopwatch clock_;
    Pacer pacer_{0.25, 0.25};
};

}  // namespace

Summary solve_sparse(Engine& engine, const Problem& problem, const Options& options,
                     const SolveProgress& progress, const Stop& stop, double effort) {
    return SparseSearch(engine, problem, options, progress, stop, effort).run();
}

}  // namespace rootsweep
