#include "task/root_arrays.hpp"

#include <algorithm>
#include <mutex>

#include "numeric/varied_problem.hpp"

namespace rootsweep {

void RootArrays::add_root(const Root& root) {
    roots.insert(roots.end(), root.x.begin(), root.x.end());
    verdicts.push_back(static_cast<int>(root.status));
    residuals.push_back(root.residual);
}

void RootArrays::add(std::span<const Root> found, SetOutcome outcome) {
    for (const Root& root : found) add_root(root);
    offsets.push_back(verdicts.size());
    outcomes.push_back(outcome);
}

void RootArrays::add(const ParameterSets& sets, std::span<const PointResult> results, int threads) {
    const auto is_plain = [](const Root& root) {
        return root.status == Status::certified && !root.on_boundary;
    };
    layout_ = {.varied = sets.varied, .as_decimals = sets.as_decimals};
    values_.insert(values_.end(), sets.values.begin(),
                   sets.values.begin() + results.size() * sets.varied.size());
    const std::size_t first_set = outcomes.size();
    std::size_t size = 0;
    for (const PointResult& result : results) {
        offsets.push_back(offsets.back() + result.roots.size());
        if (size == 0 && !result.roots.empty()) size = result.roots.front().x.size();
    }
    roots.resize(roots.size() + (offsets.back() - verdicts.size()) * size);
    verdicts.resize(offsets.back());
    residuals.resize(offsets.back());
    outcomes.resize(first_set + results.size());
    // The roots lie in the caches of the cores that judged them, and one core would wait for each.
    std::mutex mutex;
    for_each_block(results.size(), threads, [&](std::size_t first, std::size_t last) {
        for (std::size_t set = first_set + first; set < first_set + last; ++set) {
            const PointResult& result = results[set - first_set];
            outcomes[set] = result.outcome();
            for (std::size_t position = offsets[set]; const Root& root : result.roots) {
                std::ranges::copy(root.x, &roots[position * size]);
                verdicts[position] = static_cast<int>(root.status);
                residuals[position++] = root.residual;
            }
            if (result.roots.empty() || result.non_isolated || result.complete || result.unjudged > 0 ||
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

std::vector<PointResult> RootArrays::results(const Problem& problem, std::size_t first,
                                             std::size_t count) const {
    const std::size_t size = problem.unknown_count();
    const ParameterSets wanted = sets(first, count);
    VariedProblem varied(problem);
    StabilityAnalyser stability(problem);
    std::vector<PointResult> rebuilt(count);
    for (std::size_t set = 0; set < count; ++set) {
        if (const auto whole = unusual_.find(first + set); whole != unusual_.end()) {
            rebuilt[set] = whole->second;
            continue;
        }
        varied.set_parameters(wanted.varied, wanted[set], wanted.as_decimals);
        for (std::size_t position = offsets[first + set]; position < offsets[first + set + 1]; ++position) {
            PointRoot& root = rebuilt[set].roots.emplace_back();
            root.x.assign(roots.begin() + position * size, roots.begin() + (position + 1) * size);
            root.status = Status::certified;
            root.residual = residuals[position];
            root.spectrum = stability(root.x, varied.values(), root.status);
            root.no_stability = stability.reason();
        }
    }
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
