#include "study/batch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "study/dependents.hpp"
#include "study/set_sharer.hpp"
#include "study/study_ranges.hpp"
#include "study/thorough_search.hpp"
#include "sweep/settings.hpp"

namespace rootsweep {
namespace {

void check(const Problem& problem, const ParameterSets& sets) {
    if (sets.values.size() != sets.count * sets.varied.size()) {
        throw InputError(fmt::format("{} sets of {} parameters need {} values, not {}", sets.count,
                                     sets.varied.size(), sets.count * sets.varied.size(),
                                     sets.values.size()));
    }
    for (const int position : sets.varied) {
        if (position < 0 || position >= std::ssize(problem.parameters())) {
            throw InputError(fmt::format("there is no parameter at position {}", position));
        }
    }
    const auto bad = std::ranges::find_if(sets.values, [](double value) { return !std::isfinite(value); });
    if (bad != sets.values.end()) {
        throw InputError(fmt::format("set {} has a parameter that is not a finite number",
                                     (bad - sets.values.begin()) / sets.varied.size() + 1));
    }
}

}  // namespace

std::vector<PointResult> solve_batch(Engine& engine, const Problem& problem, const Options& options,
                                     const ParameterSets& sets, const Stop& stop) {
    check(problem, sets);
    std::vector<PointResult> results(sets.count);
    const Problem widened = widened_for(problem, sets, stop);
    results.resize(PointSearch(engine, widened, options, sets, results, stop)
                       .sample({.starts_per_unknown = 128, .stands_alone = true}));
    ParameterSets done = sets;
    done.count = results.size();
    Assurance assurance;
    ThoroughSearch(engine, widened, options, assurance, stop).complete_each({done, results});
    for (PointResult& result : results) result.sort_roots();
    return results;
}

std::vector<PointResult> solve_batch_from_guesses(Engine& engine, const Problem& problem,
                                                  const Options& options, const ParameterSets& sets,
                                                  std::span<const double> guesses, const Stop& stop) {
    check(problem, sets);
    const std::size_t size = problem.unknown_count();
    if (!guesses.empty() && guesses.size() != sets.count * size) {
        throw InputError(fmt::format("{} guesses of {} unknowns need {} values, not {}", sets.count, size,
                                     sets.count * size, guesses.size()));
    }
    PointSearch::Pass pass{.iteration = with_method_chosen(options.iteration, problem, Method::hybrid),
                           .ignore_box = true};

    std::vector<PointResult> results(sets.count);
    if (auto* const sharer = dynamic_cast<SetSharer*>(&engine)) {
        if (const auto done =
                sharer->share(problem, {options, sets, std::nullopt, guesses}, results, {}, stop)) {
            results.resize(*done);
            return results;
        }
    }
    PointSearch search(engine, problem, options, sets, results, stop);
    const std::size_t at_a_time = problem.system().is_large ? sets.count : search.sets_at_a_time(1);
    // Copies of a large system's guess would take as long as a GPU takes to solve from them.
    const auto is_guess = [](const Dependent& dependent) { return dependent.kind == Dependent::Kind::guess; };
    const bool is_one_guess = guesses.empty() && problem.system().is_large &&
                              std::ranges::none_of(problem.system().dependents, is_guess);
    const std::vector<double> own = is_one_guess      ? starting_guess(problem)
                                    : guesses.empty() ? guesses_at(problem, sets)
                                                      : std::vector<double>();
    if (guesses.empty()) guesses = own;
    std::size_t done = 0;
    while (done < sets.count && !stop.due()) {
        const std::size_t count = std::min(at_a_time, sets.count - done);
        pass.starts = Starts::listed(is_one_guess ? guesses : guesses.subspan(done * size, count * size));
        pass.starts.stride = is_one_guess ? 0 : 1;
        pass.starts.box = search_box(problem);
        done += search.run(pass, consecutive(done, count));
    }
    results.resize(done);
    return results;
}

}  // namespace rootsweep
