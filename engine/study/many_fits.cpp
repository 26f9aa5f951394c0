// Every fit starts from its guess, which may lead to a minimum that is not its best. Searching the box costs
// a hundred times as much, so it goes where it is needed: to the fits that failed, to a sample of the others,
// to all if the sample shows the guess to mislead, and otherwise to the worst for as long as that improves
// any.

#include "study/many_fits.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <numeric>
#include <set>
#include <utility>

#include "base/errors.hpp"
#include "base/interruption.hpp"
#include "base/parallel.hpp"
#include "kernel/minima/layout.hpp"
#include "minima/judge.hpp"
#include "minima/minimum_table.hpp"
#include "model/data.hpp"
#include "model/objective.hpp"
#include "numeric/newton.hpp"
#include "search/random.hpp"
#include "search/suggested_starts.hpp"
#include "study/point.hpp"
#include "study/simulated_fits.hpp"
#include "sweep/data_plan.hpp"

namespace rootsweep {
namespace {

using kernel::Figure;

constexpr std::uint64_t starts_beside_a_guess = 64;
constexpr std::uint64_t starts_when_asked = 256;
/// A best minimum that fewer starts reach suggests better ones that none has (Good, 1953). The fit then gets
/// four times the starts, up to the most.
constexpr int fewest_hits = 4;
constexpr std::uint64_t most_starts = 16'384;
/// A sample of this size shows a guess that misleads 1% of the fits, with 92% confidence. No more are all
/// searched.
constexpr std::size_t largest_sample = 256;
/// The sample's share of a few thousand fits is kept low, so that easy data stay quick.
constexpr std::size_t smallest_sample = 32;
constexpr std::size_t fits_for_each_sampled = 512;
constexpr std::size_t fits_a_block = 4096;

/// What is kept of every fit. It is small and has no defaults, since a GPU fits millions in the time that the
/// host takes to clear or scan some bytes for each.
struct Standing {
    float loss_a_point;
    FitOutcome outcome;
    bool is_searched;

    bool awaits_search() const { return !is_searched && outcome <= FitOutcome::domain; }
};

/// A fit whose box is being searched, with the best minimum that is known of it.
struct OpenFit {
    std::size_t fit = 0;
    double value = HUGE_VAL;
    /// A blend of its coordinates. It tells one minimum from another where the loss is rounding.
    float place = 0;
    int hits = 0;
};

class Fitter {
public:
    Fitter(Engine& engine, const Problem& problem, const Options& options, const FitArrays& results,
           const Stop& stop)
        : engine_(engine),
          problem_(problem),
          objective_(*problem.system().objective),
          options_(options),
          results_(results),
          stop_(stop),
          n_(problem.unknown_count()),
          width_(endpoint_size(problem)),
          job_(descent_job(problem, options.iteration)) {
        job_.wants_fates = job_.wants_endpoints = true;
        const std::vector<double> sizes = scales_at(problem, starting_guess(problem));
        for (std::size_t i = 0; i < n_; ++i) blend_[i] /= sizes[i];
    }

    FitCounts run(bool searches, const std::function<void(std::uint64_t)>& progress) {
        const Data& data = *problem_.data();
        searches = searches || (data.guesses.empty() && !has_guess(problem_));
        starts_ = options_.starts.value_or(searches ? starts_when_asked : starts_beside_a_guess);
        std::uint64_t done = 0;
        progress_ = [&] {
            if (progress) progress(searches ? counts_.searched : done);
        };
        try {
            job_.may_stand_in = !options_.starts;
            job_.iteration = engine_.prepare(problem_, job_, stop_).iteration;
            counts_.in_floats = job_.iteration.precision == Precision::single;
            job_.starts.kind = Starts::Kind::grid;
            for (const double guess : starting_guess(problem_)) job_.starts.box.push_back({guess, guess});
            const auto take = [&](const LaunchResult& launch) {
                take_guesses(launch);
                done = launch.range.end();
                progress_();
            };
            engine_.run(problem_, job_, {0, data.fits}, take, stop_);
            if (done < data.fits) throw Cancelled();
            if (starts_ > 0) search_where_needed(searches);
            polish();
        } catch (const Cancelled&) {
            // What is not done is marked below.
        }
        count_outcomes(done);
        const std::vector<double> nothing(width_, NAN);
        for (; done < data.fits; ++done) store(done, FitOutcome::stopped, 0, nothing.data());
        return counts_;
    }

private:
    using Fits = std::vector<std::size_t>;

    void count_outcomes(std::size_t done) {
        std::mutex mutex;
        counts_.outcomes[static_cast<int>(FitOutcome::stopped)] += count_ - done;
        for_each_block(done, engine_.threads(), [&](std::size_t first, std::size_t last) {
            decltype(counts_.outcomes) own{};
            for (std::size_t fit = first; fit < last; ++fit) ++own[static_cast<int>(standings_[fit].outcome)];
            const std::scoped_lock lock(mutex);
            std::ranges::transform(own, counts_.outcomes, counts_.outcomes.begin(), std::plus());
        });
    }

    /// Keeps so many, which have the highest loss for each point. Returns a loss that they all reach.
    float keep_worst(Fits& fits, std::size_t most) const {
        if (fits.size() <= most) return -HUGE_VALF;
        std::ranges::nth_element(
            fits, fits.begin() + static_cast<std::ptrdiff_t>(most), std::greater(),
            [&](std::size_t fit) { return std::pair(standings_[fit].loss_a_point, fit); });
        const float next_loss = standings_[fits[most]].loss_a_point;
        fits.resize(most);
        return next_loss;
    }

    /// The worst of those that pass the test, in no order.
    template <class Test>
    Fits not_searched(const Test& test, std::size_t most = SIZE_MAX) const {
        Fits fits;
        std::mutex mutex;
        for_each_block(count_, engine_.threads(), [&](std::size_t first, std::size_t last) {
            Fits own;
            float least_loss = -HUGE_VALF;
            for (std::size_t fit = first; fit < last; ++fit) {
                const Standing& standing = standings_[fit];
                if (standing.loss_a_point < least_loss || !standing.awaits_search() || !test(standing))
                    continue;
                own.push_back(fit);
                if (own.size() / 2 > most) least_loss = keep_worst(own, most);
            }
            keep_worst(own, most);
            const std::scoped_lock lock(mutex);
            fits.insert(fits.end(), own.begin(), own.end());
        });
        keep_worst(fits, most);
        return fits;
    }

    /// At least so many must await a search.
    Fits random_sample(std::size_t size) const {
        Random random(options_.seed);
        std::set<std::size_t> sample;
        while (sample.size() < size) {
            if (const std::size_t fit = random.below(count_); standings_[fit].awaits_search())
                sample.insert(fit);
        }
        return {sample.begin(), sample.end()};
    }

    void search_where_needed(bool searches_all) {
        // A linear fit has no other minimum.
        if (objective_.is_linear_fit()) {
            search(not_searched([](const Standing& fit) { return fit.outcome >= FitOutcome::limit; }));
            return;
        }
        search(not_searched([](const Standing& fit) { return fit.outcome != FitOutcome::converged; }));
        const auto any = [](const Standing&) { return true; };
        // Only those with a loss are left by now, so they can be ranked.
        if (!searches_all && !stop_.due() && not_searched(any, largest_sample + 1).size() > largest_sample) {
            std::size_t count = std::clamp(count_ / fits_for_each_sampled, smallest_sample, largest_sample);
            if (!search(random_sample(count))) {
                while (search(not_searched(any, count))) count *= 2;
                return;
            }
        }
        if (!stop_.due()) search(not_searched(any));
    }

    /// True if any got better.
    bool search(Fits fits) {
        std::ranges::sort(fits);
        std::vector<OpenFit> open;
        open.reserve(fits.size());
        for (const std::size_t fit : fits) open.push_back({fit});
        const std::uint64_t before = improvements_;
        // A block's copy of its data is kept to some megabytes.
        const std::size_t block =
            std::clamp<std::size_t>(1'000'000 / (problem_.data()->rows() + 1), 1, 4 * fits_a_block);
        for (std::uint64_t starts = starts_, round = 0; !open.empty() && !stop_.due(); starts *= 4, ++round) {
            for (std::size_t first = 0; first < open.size() && !stop_.due(); first += block) {
                const auto some = std::span(open).subspan(first, std::min(block, open.size() - first));
                Data data = data_of(some);
                if (round == 0) repeat_guesses(some, data);
                data.guesses.clear();
                const std::uint64_t done = sweep(some, std::move(data), starts, options_.seed + round);
                if (round == 0) counts_.searched += done;
                progress_();
            }
            if (options_.starts || starts >= most_starts) break;
            std::erase_if(open, [&](const OpenFit& best) {
                return best.hits >= fewest_hits || standings_[best.fit].outcome > FitOutcome::boundary;
            });
        }
        return improvements_ > before;
    }

    /// The kernel's normal equations cannot tell a badly conditioned fit, such as a line against clock times,
    /// from one that the data do not determine. The host's can.
    void polish() {
        const Interruptible interruptible(stop_);
        const std::vector<std::pair<std::size_t, std::vector<double>>> fits(doubtful_.begin(),
                                                                            doubtful_.end());
        parallel_for(fits.size(), engine_.threads(), [&](std::size_t at) {
            checkpoint();
            const auto& [fit, x] = fits[at];
            const Problem single =
                problem_.with_data(std::make_shared<const Data>(single_fit(*problem_.data(), fit)));
            const std::optional<Minimum> minimum =
                polished_fit(single, x, standings_[fit].outcome == FitOutcome::singular);
            const double before = Summation(single, 1).value(x);
            if (!minimum || minimum->value / objective_.value_factor > before + rounding_of(before)) return;
            std::vector<double> figures = minimum->x;
            figures.insert(figures.end(), minimum->errors.begin(), minimum->errors.end());
            figures.insert(figures.end(), {minimum->value / objective_.value_factor, minimum->rss,
                                           static_cast<double>(minimum->points)});
            standings_[fit].outcome = minimum->on_boundary ? FitOutcome::boundary : FitOutcome::converged;
            store(fit, standings_[fit].outcome, results_.iterations != nullptr ? results_.iterations[fit] : 0,
                  figures.data());
        });
    }

    /// Within this of a loss the earlier result stays: so twins follow the guess.
    double rounding_of(double loss) const {
        return std::isfinite(loss) ? (counts_.in_floats ? 1e-4 : 1e-9) * objective_.size_of(loss) : 0;
    }

    OpenFit opened(std::size_t fit, const double* figures) const {
        return {fit, figures[2 * n_ + Figure::value],
                static_cast<float>(std::inner_product(blend_.begin(), blend_.end(), figures, 0.0))};
    }

    static bool is_doubtful(FitOutcome outcome) {
        return outcome == FitOutcome::singular || outcome == FitOutcome::limit;
    }

    FitOutcome outcome_of(const Fate& fate, const double* figures, Evaluator* allowed) const {
        if (figures[2 * n_ + Figure::points] == 0) return FitOutcome::no_data;
        if (fate.outcome == Outcome::domain || fate.outcome == Outcome::diverged) return FitOutcome::domain;
        if (fate.outcome == Outcome::limit || fate.outcome == Outcome::outside) return FitOutcome::limit;
        if (allowed != nullptr && !((*allowed)({figures, n_}, problem_.parameter_values())[0] > 0))
            return FitOutcome::limit;
        return figures[n_] < 0  ? FitOutcome::singular
               : fate.root != 0 ? FitOutcome::boundary
                                : FitOutcome::converged;
    }

    /// Null unless there are conditions that the kernel does not keep.
    std::unique_ptr<Evaluator> other_conditions() const {
        const Tape& tape = objective_.allowed[Sum::value].tape;
        return tape.steps.size() > 1 ? std::make_unique<Evaluator>(tape) : nullptr;
    }

    void store(std::size_t fit, FitOutcome outcome, int iterations, const double* figures) const {
        const bool has_place = outcome <= FitOutcome::limit;
        for (std::size_t i = 0; i < n_; ++i) {
            if (results_.x != nullptr) results_.x[fit * n_ + i] = has_place ? figures[i] : NAN;
            if (results_.errors != nullptr)
                results_.errors[fit * n_ + i] = outcome <= FitOutcome::boundary ? figures[n_ + i] : NAN;
        }
        const double* rest = figures + 2 * n_;
        if (results_.rss != nullptr) results_.rss[fit] = has_place ? rest[Figure::rss] : NAN;
        if (results_.value != nullptr)
            results_.value[fit] = has_place ? objective_.value_factor * rest[Figure::value] : NAN;
        if (results_.outcomes != nullptr) results_.outcomes[fit] = static_cast<int>(outcome);
        if (results_.iterations != nullptr) results_.iterations[fit] = iterations;
        if (results_.points != nullptr)
            results_.points[fit] = has_place ? static_cast<int>(rest[Figure::points]) : 0;
    }

    /// Makes it the fit's result. Threads may do so for different fits at once.
    void keep(std::size_t fit, FitOutcome outcome, int iterations, const double* figures) {
        const double* rest = figures + 2 * n_;
        standings_[fit] = {static_cast<float>(rest[Figure::value] / rest[Figure::points]), outcome, false};
        store(fit, outcome, iterations, figures);
        if (!is_doubtful(outcome)) return;
        const std::scoped_lock lock(doubtful_mutex_);
        doubtful_[fit].assign(figures, figures + n_);
    }

    void take_guesses(const LaunchResult& launch) {
        parallel_for((launch.range.count + fits_a_block - 1) / fits_a_block, engine_.threads(),
                     [&](std::size_t block) {
                         const std::unique_ptr<Evaluator> allowed = other_conditions();
                         const std::size_t end =
                             std::min<std::size_t>(launch.range.count, (block + 1) * fits_a_block);
                         for (std::size_t at = block * fits_a_block; at < end; ++at) {
                             const Fate& fate = launch.fates[at];
                             const double* figures = &launch.endpoints[at * width_];
                             keep(launch.range.first + at, outcome_of(fate, figures, allowed.get()),
                                  fate.iterations, figures);
                         }
                     });
    }

    Data data_of(std::span<const OpenFit> open) const {
        Fits fits(open.size());
        std::ranges::transform(open, fits.begin(), &OpenFit::fit);
        return chosen_fits(*problem_.data(), fits);
    }

    /// Runs so many starts of each of these fits, and passes on each one's fit, outcome, iterations and
    /// figures. Returns how many fits had them all.
    template <class Take>
    std::uint64_t run_each(std::span<OpenFit> open, Data data, const Job& job, const Take& take) {
        const std::uint64_t starts = job.points.starts_per_point;
        const std::unique_ptr<Evaluator> allowed = other_conditions();
        const auto take_launch = [&](const LaunchResult& launch) {
            for (std::size_t at = 0; at < launch.range.count; ++at) {
                const double* figures = &launch.endpoints[at * width_];
                take(open[(launch.range.first + at) / starts],
                     outcome_of(launch.fates[at], figures, allowed.get()), launch.fates[at].iterations,
                     figures);
            }
        };
        const Problem some = problem_.with_data(std::make_shared<const Data>(std::move(data)));
        return engine_.run(some, job, {0, open.size() * starts}, take_launch, stop_) / starts;
    }

    /// One more start for the few that are searched costs less than keeping every fit's minimum.
    void repeat_guesses(std::span<OpenFit> open, const Data& data) {
        run_each(open, data, job_,
                 [&](OpenFit& best, FitOutcome outcome, int iterations, const double* figures) {
                     best = opened(best.fit, figures);
                     doubtful_.erase(best.fit);
                     keep(best.fit, outcome, iterations, figures);
                 });
    }

    std::uint64_t sweep(std::span<OpenFit> open, Data data, std::uint64_t starts, std::uint64_t seed) {
        Job job = job_;
        job.starts = Starts::sampled(options_.sampler, search_box(problem_), seed, starts);
        job.points.starts_per_point = starts;
        return run_each(open, std::move(data), job, [&](OpenFit& best, auto... start) {
            offer(best, start...);
            standings_[best.fit].is_searched = true;
        });
    }

    void offer(OpenFit& best, FitOutcome outcome, int iterations, const double* figures) {
        const float same_place = counts_.in_floats ? 1e-4F : 1e-6F;
        const FitOutcome best_outcome = standings_[best.fit].outcome;
        OpenFit next = opened(best.fit, figures);
        const bool is_lower = next.value < best.value - rounding_of(best.value);
        const bool is_higher = !(next.value <= best.value + rounding_of(best.value));
        const bool is_same = (!is_lower && !is_higher) ||
                             std::abs(next.place - best.place) <= same_place * std::abs(best.place);
        next.hits = is_same ? ++best.hits : 1;
        const bool is_better = outcome < best_outcome
                                   ? best_outcome > FitOutcome::singular || !is_higher
                                   : outcome <= std::max(best_outcome, FitOutcome::singular) && is_lower;
        if (!is_better) return;
        improvements_ += is_same ? 0 : 1;
        best = next;
        doubtful_.erase(best.fit);
        keep(best.fit, outcome, iterations, figures);
    }

    Engine& engine_;
    const Problem& problem_;
    const Objective& objective_;
    const Options& options_;
    const FitArrays& results_;
    const Stop& stop_;
    std::size_t n_;
    std::size_t width_;
    Job job_;
    std::vector<double> blend_ = generic_direction(n_, 0);
    std::uint64_t starts_ = 0;  // Of a search's first round.
    std::function<void()> progress_;
    FitCounts counts_;
    std::size_t count_ = problem_.data()->fits;
    std::unique_ptr<Standing[]> standings_ = std::make_unique_for_overwrite<Standing[]>(count_);
    /// Where the fits ended that the host should look at.
    std::map<std::size_t, std::vector<double>> doubtful_;
    std::mutex doubtful_mutex_;
    std::uint64_t improvements_ = 0;
};

}  // namespace

template <>
std::span<const std::string_view> names_of<FitOutcome>() {
    static constexpr std::string_view names[fit_outcome_count] = {
        "converged", "boundary", "singular", "limit", "domain", "no_data", "unreadable", "stopped"};
    return names;
}

std::uint64_t FitCounts::total() const {
    return std::accumulate(outcomes.begin(), outcomes.end(), std::uint64_t{0});
}

FitCounts& FitCounts::operator+=(const FitCounts& other) {
    for (int outcome = 0; outcome < fit_outcome_count; ++outcome)
        outcomes[outcome] += other.outcomes[outcome];
    searched += other.searched;
    in_floats = in_floats || other.in_floats;
    return *this;
}

FitCounts fit_many(Engine& engine, const Problem& problem, const Options& options, bool searches,
                   const FitArrays& results, const std::function<void(std::uint64_t)>& progress,
                   const Stop& stop) {
    if (problem.system().objective->simulation)
        return fit_each_simulated(engine, problem, options, results, progress, stop);
    return Fitter(engine, with_suggested_ranges(problem), options, results, stop).run(searches, progress);
}

}  // namespace rootsweep
