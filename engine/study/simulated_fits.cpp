#include "study/simulated_fits.hpp"

#include <fmt/core.h>

#include <cfloat>
#include "base/errors.hpp"
#include "minima/search.hpp"
#include "model/data.hpp"
#include "model/objective.hpp"
#include "sweep/timetable.hpp"

namespace rootsweep {
namespace {

constexpr double share_of_starts = 1.0 / 4;
constexpr std::size_t most_seeds = 8;

FitOutcome outcome_of(const Minimum& minimum) {
    if (minimum.status != Status::numerical) return FitOutcome::limit;
    if (!minimum.undetermined.empty()) return FitOutcome::singular;
    return minimum.on_boundary ? FitOutcome::boundary : FitOutcome::converged;
}

/// Of equally good ones, that nearest to the guess, so that all fits name their rates alike.
const Minimum& chosen_among(const std::vector<Minimum>& minima, const std::vector<double>& guess) {
    return *std::ranges::min_element(minima, {}, [&](const Minimum& minimum) {
        double distance = &minimum == minima.data() || minimum.twin_of == 0 ? 0 : HUGE_VAL;
        for (std::size_t i = 0; i < guess.size(); ++i)
            distance +=
                std::abs(minimum.x[i] - guess[i]) / (std::abs(minimum.x[i]) + std::abs(guess[i]) + DBL_MIN);
        return distance;
    });
}

void store(const FitArrays& results, std::size_t fit, FitOutcome outcome, const Minimum& minimum) {
    const std::size_t n = minimum.x.size();
    for (std::size_t i = 0; i < n; ++i) {
        if (results.x != nullptr) results.x[fit * n + i] = minimum.x[i];
        if (results.errors != nullptr)
            results.errors[fit * n + i] = outcome <= FitOutcome::boundary ? minimum.errors[i] : NAN;
    }
    if (results.rss != nullptr) results.rss[fit] = minimum.rss;
    if (results.value != nullptr) results.value[fit] = minimum.value;
    if (results.outcomes != nullptr) results.outcomes[fit] = static_cast<int>(outcome);
    if (results.iterations != nullptr) results.iterations[fit] = 0;
    if (results.points != nullptr) results.points[fit] = static_cast<int>(minimum.points);
}

double points_of(const Problem& single, std::size_t fit) try {
    return timetable_of(single).points;
} catch (const InputError& error) {
    throw InputError(fmt::format("in fit {} of the data, {}", fit + 1, error.what()));
}

}  // namespace

FitCounts fit_each_simulated(Engine& engine, const Problem& problem, const Options& options,
                             const FitArrays& results, const std::function<void(std::uint64_t)>& progress,
                             const Stop& stop) {
    const Data& data = *problem.data();
    const std::size_t n = problem.unknown_count();
    const Minimum none{.x = std::vector<double>(n, NAN), .value = NAN, .rss = NAN};
    FitCounts counts;
    Points earlier;
    for (std::size_t fit = 0; fit < data.fits; ++fit) {
        const Problem single = problem.with_data(std::make_shared<const Data>(single_fit(data, fit)));
        FitOutcome outcome = stop.due()                    ? FitOutcome::stopped
                             : points_of(single, fit) == 0 ? FitOutcome::no_data
                                                           : FitOutcome::domain;
        Minimum best = none;
        if (outcome == FitOutcome::domain) {
            std::vector<double> guess = has_guess(problem) || earlier.empty()
                                            ? starting_guess(problem)
                                            : Points(earlier.data(), earlier.data() + n);
            for (std::size_t i = 0; i < data.guesses.size(); ++i) {
                if (data.guesses[i].size() > 0 && !std::isnan(data.guesses[i][fit]))
                    guess[i] = data.guesses[i][fit];
            }
            MinimaEffort effort{share_of_starts, earlier, false};
            effort.seeds.insert(effort.seeds.end(), guess.begin(), guess.end());
            const MinimaSummary found = find_minima(engine, single, options, {}, stop, effort);
            if (stop.due()) {
                outcome = FitOutcome::stopped;
            } else if (!found.minima.empty()) {
                best = chosen_among(found.minima, guess);
                outcome = outcome_of(best);
                if (earlier.size() < most_seeds * n)
                    earlier.insert(earlier.end(), best.x.begin(), best.x.end());
            }
            ++counts.searched;
        }
        store(results, fit, outcome, best);
        ++counts.outcomes[static_cast<int>(outcome)];
        if (progress && outcome != FitOutcome::stopped) progress(fit + 1);
    }
    return counts;
}

}  // namespace rootsweep
