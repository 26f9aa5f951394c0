#include "task/root_arrays.hpp"

#include <algorithm>
#include <mutex>

#include "model/constants.hpp"
#include "numeric/varied_problem.hpp"
#include "report/root_values.hpp"

namespace rootsweep {

void RootArrays::make_room(const Problem& problem) {
    roots.resize(offsets.back() * problem.system().listed().size());
    verdicts.resize(offsets.back());
    residuals.resize(offsets.back());
    outcomes.resize(offsets.size() - 1);
}

void RootArrays::put(const RootValues& values, std::size_t position, const auto& found) {
    for (const auto& one : found) {
        std::ranges::copy(numbers_in(values.listed(as_cell(one.x))),
                          &roots[position * values.sources.size()]);
        verdicts[position] = static_cast<int>(one.status);
        residuals[position++] = one.residual;
    }
}

void RootArrays::add(const Problem& problem, SetOutcome outcome, std::span<const Root> found,
                     std::span<const Minimum> minima) {
    const std::size_t first = offsets.back();
    offsets.push_back(first + found.size() + minima.size());
    make_room(problem);
    const RootValues values(problem);
    put(values, first, found);
    put(values, first + found.size(), minima);
    outcomes.back() = outcome;
    outcomes.back().has_minima = !minima.empty();
}

void RootArrays::add(const Problem& problem, const ParameterSets& sets, std::span<const PointResult> results,
                     int threads) {
    const auto is_plain = [](const Root& root) {
        return root.status == Status::certified && !root.on_boundary;
    };
    layout_ = {.varied = sets.varied, .as_decimals = sets.as_decimals};
    values_.insert(values_.end(), sets.values.begin(),
                   sets.values.begin() + results.size() * sets.varied.size());
    const std::size_t first_set = outcomes.size();
    for (const PointResult& result : results) {
        offsets.push_back(offsets.back() + result.count());
        complete_.push_back(result.complete);
    }
    make_room(problem);
    // The roots lie in the caches of the cores that judged them, and one core would wait for each.
    std::mutex mutex;
    for_each_block(results.size(), threads, [&](std::size_t first, std::size_t last) {
        RootValues values(problem);
        for (std::size_t set = first_set + first; set < first_set + last; ++set) {
            const PointResult& result = results[set - first_set];
            outcomes[set] = result.outcome();
            if (problem.system().unfolded)
                values.set_parameters(sets.varied, sets[set - first_set], sets.as_decimals);
            put(values, offsets[set], result.roots);
            put(values, offsets[set], result.minima);
            if (result.roots.empty() || result.non_isolated || result.unjudged > 0 ||
                !std::ranges::all_of(result.roots, is_plain)) {
                const std::scoped_lock lock(mutex);
                unusual_.emplace(set, result);
            }
        }
    });
}

ParameterSets RootArrays::sets(std::size_t first, std::size_t count) const {
    const std::size_t width = layout_.varied.size();
    return {layout_.varied, std::span(values_).subspan(first * width, count * width), count,
            layout_.as_decimals};
}

std::vector<PointResult> RootArrays::results(const Problem& problem, std::size_t first, std::size_t count,
                                             int threads) const {
    const std::size_t size = problem.system().listed().size();
    const ParameterSets wanted = sets(first, count);
    std::vector<PointResult> rebuilt(count);
    for_each_block(count, threads, [&](std::size_t begin, std::size_t end) {
        VariedProblem varied(problem);
        StabilityAnalyser stability(problem);
        for (std::size_t set = begin; set < end; ++set) {
            if (const auto whole = unusual_.find(first + set); whole != unusual_.end()) {
                rebuilt[set] = whole->second;
                continue;
            }
            rebuilt[set].complete = complete_[first + set];
            varied.set_parameters(wanted.varied, wanted[set], wanted.as_decimals);
            for (std::size_t position = offsets[first + set]; position < offsets[first + set + 1];
                 ++position) {
                PointRoot& root = rebuilt[set].roots.emplace_back();
                root.x = without_constants(problem.system(), {&roots[position * size], size});
                root.status = Status::certified;
                root.residual = residuals[position];
                root.spectrum = stability(root.x, varied.values(), root.status);
                root.no_stability = stability.reason();
            }
        }
    });
    return rebuilt;
}

void RootArrays::add_pixels(std::span<const Fate> fates) {
    std::vector<std::int32_t>& root = grid["root"];
    std::vector<std::int32_t>& outcome = grid["outcome"];
    std::vector<std::int32_t>& iterations = grid["iterations"];
    for (const Fate& fate : fates) {
        root.push_back(fate.outcome == Outcome::root    ? fate.root + 1
                       : fate.outcome == Outcome::limit ? -1 - fate.root
                                                        : 0);
        outcome.push_back(static_cast<int>(fate.outcome));
        iterations.push_back(fate.iterations);
    }
}

}  // namespace rootsweep
