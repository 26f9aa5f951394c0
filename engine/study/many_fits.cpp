#include "study/many_fits.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "kernel/minima/layout.hpp"
#include "minima/minimum_table.hpp"
#include "model/data.hpp"
#include "model/objective.hpp"
#include "search/suggested_starts.hpp"
#include "sweep/data_plan.hpp"

namespace rootsweep {
namespace {

using kernel::Figure;

constexpr std::uint64_t starts_after_failure = 64;
constexpr std::uint64_t starts_when_asked = 256;
constexpr std::size_t fits_a_block = 4096;

/// A fit whose box is to be searched, with the best that is known of it.
struct OpenFit {
    std::size_t fit = 0;
    FitOutcome outcome = FitOutcome::stopped;
    double value = HUGE_VAL;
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
    }

    FitCounts run(bool searches, const std::function<void(std::uint64_t)>& progress) {
        const Data& data = *problem_.data();
        const bool has_guesses = !data.guesses.empty() || has_guess(problem_);
        const std::uint64_t starts =
            options_.starts.value_or(searches || !has_guesses ? starts_when_asked : starts_after_failure);
        searches_ = searches || !has_guesses;
        std::uint64_t done = 0;
        try {
            job_.iteration = engine_.prepare(problem_, job_, stop_).iteration;
            counts_.in_floats = job_.iteration.precision == Precision::single;
            job_.starts.kind = Starts::Kind::grid;
            for (const double guess : starting_guess(problem_)) job_.starts.box.push_back({guess, guess});
            const auto take = [&](const LaunchResult& launch) {
                take_guesses(launch);
                done = launch.range.end();
                if (progress && !searches_) progress(done);
            };
            engine_.run(problem_, job_, {0, data.fits}, take, stop_);
            // A block's copy of its data is kept to some megabytes.
            const std::size_t block =
                std::clamp<std::size_t>(1'000'000 / (data.rows() + 1), 1, 4 * fits_a_block);
            for (std::size_t first = 0; first < open_.size() && !stop_.due() && starts > 0; first += block) {
                search(std::span(open_).subspan(first, std::min(block, open_.size() - first)), starts);
                if (progress) progress(searches_ ? counts_.searched : done);
            }
        } catch (const Cancelled&) {
            // What is not done is marked below.
        }
        for (const OpenFit& fit : open_) ++counts_.outcomes[static_cast<int>(fit.outcome)];
        const std::vector<double> nothing(width_, NAN);
        for (; done < data.fits; ++done, ++counts_.outcomes[static_cast<int>(FitOutcome::stopped)])
            store(done, FitOutcome::stopped, 0, nothing.data());
        return counts_;
    }

private:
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

    void take_guesses(const LaunchResult& launch) {
        struct Block {
            FitCounts counts;
            std::vector<OpenFit> open;
        };
        std::vector<Block> blocks((launch.range.count + fits_a_block - 1) / fits_a_block);
        parallel_for(blocks.size(), engine_.threads(), [&](std::size_t number) {
            Block block;
            const std::unique_ptr<Evaluator> allowed = other_conditions();
            const std::size_t end = std::min<std::size_t>(launch.range.count, (number + 1) * fits_a_block);
            for (std::size_t at = number * fits_a_block; at < end; ++at) {
                const double* figures = &launch.endpoints[at * width_];
                const FitOutcome outcome = outcome_of(launch.fates[at], figures, allowed.get());
                store(launch.range.first + at, outcome, launch.fates[at].iterations, figures);
                if (outcome != FitOutcome::no_data && (searches_ || outcome != FitOutcome::converged)) {
                    block.open.push_back({launch.range.first + at, outcome, figures[2 * n_ + Figure::value]});
                } else {
                    ++block.counts.outcomes[static_cast<int>(outcome)];
                }
            }
            blocks[number] = std::move(block);
        });
        for (const Block& block : blocks) {
            counts_ += block.counts;
            open_.insert(open_.end(), block.open.begin(), block.open.end());
        }
    }

    void search(std::span<OpenFit> fits, std::uint64_t starts) {
        std::vector<std::size_t> chosen;
        for (const OpenFit& open : fits) chosen.push_back(open.fit);
        const Problem some =
            problem_.with_data(std::make_shared<const Data>(chosen_fits(*problem_.data(), chosen)));
        Job job = job_;
        job.starts = Starts::sampled(options_.sampler, search_box(problem_), options_.seed, starts);
        job.points.starts_per_point = starts;
        // Within this the loss is rounding, and the earlier result stays: so twins follow the guess.
        const double margin = counts_.in_floats ? 1e-4 : 1e-9;
        const std::unique_ptr<Evaluator> allowed = other_conditions();
        const auto take = [&](const LaunchResult& launch) {
            for (std::size_t at = 0; at < launch.range.count; ++at) {
                OpenFit& best = fits[(launch.range.first + at) / starts];
                const double* figures = &launch.endpoints[at * width_];
                const OpenFit next{best.fit, outcome_of(launch.fates[at], figures, allowed.get()),
                                   figures[2 * n_ + Figure::value]};
                const bool is_better =
                    next.outcome < best.outcome
                        ? best.outcome > FitOutcome::singular || next.value <= best.value * (1 + margin)
                        : next.outcome <= std::max(best.outcome, FitOutcome::singular) &&
                              next.value < best.value * (1 - margin);
                if (!is_better) continue;
                best = next;
                store(best.fit, best.outcome, launch.fates[at].iterations, figures);
            }
        };
        counts_.searched += engine_.run(some, job, {0, fits.size() * starts}, take, stop_) / starts;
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
    bool searches_ = false;
    FitCounts counts_;
    std::vector<OpenFit> open_;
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
    return Fitter(engine, with_suggested_ranges(problem), options, results, stop).run(searches, progress);
}

}  // namespace rootsweep
