#include "study/point.hpp"

#include <algorithm>
#include <cfloat>
#include <climits>
#include <numbers>
#include <queue>

#include "base/parallel.hpp"

namespace rootsweep {

int PointResult::stable_count() const {
    return static_cast<int>(std::ranges::count_if(roots, [](const PointRoot& root) {
        return root.spectrum && root.spectrum->stability == Stability::stable;
    }));
}

SetOutcome SetOutcome::of(bool has_root, bool non_isolated, const OutcomeCounts& starts) {
    if (has_root || non_isolated) return {Outcome::root, non_isolated};
    const auto commonest = std::max_element(starts.begin() + 1, starts.end());
    return {*commonest == 0 ? Outcome::limit : static_cast<Outcome>(commonest - starts.begin())};
}

std::string_view name_of(SetOutcome outcome) {
    if (outcome.gap != SetOutcome::Gap::none)
        return outcome.gap == SetOutcome::Gap::undecided ? "undecided" : "unsearched";
    if (outcome.has_minima) return "minimum";
    return outcome.non_isolated ? "non_isolated" : name_of(outcome.main);
}

SetOutcome PointResult::outcome() const {
    SetOutcome outcome = SetOutcome::of(count() > 0, non_isolated, outcomes);
    outcome.has_minima = !minima.empty();
    if (outcome.main == Outcome::root) return outcome;
    if (unjudged > 0) outcome.gap = SetOutcome::Gap::undecided;
    if (!is_searched) outcome.gap = SetOutcome::Gap::unsearched;
    return outcome;
}

void PointResult::sort_roots() {
    std::ranges::sort(roots, {}, &PointRoot::x);
    lookup.clear();
}

/// It changes no faster than the coordinates do, each against its range.
double RootLookup::key_of(std::span<const double> x) const {
    double sum = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
        const Range& range = unknowns_[i].range;
        const double weight = 0.75 + 0.25 * std::sin(1.0 + static_cast<double>(i * i));
        if (unknowns_[i].periodic) {
            sum +=
                weight * std::sin(1 + 2 * std::numbers::pi * x[i] / range.width()) / (2 * std::numbers::pi);
        } else if (range.log) {
            sum += weight * std::log(std::abs(x[i]) + range.low.value) /
                   (1 + std::log(range.high.value) - std::log(range.low.value));
        } else {
            sum += weight * x[i] / (std::abs(range.low.value) + std::abs(range.high.value) + DBL_MIN);
        }
    }
    return sum / static_cast<double>(x.size());
}

std::span<const std::pair<double, int>> RootLookup::near(PointResult& result, std::span<const double> x,
                                                         double reach) const {
    std::vector<std::pair<double, int>>& lookup = result.lookup;
    while (lookup.size() < result.roots.size()) {
        const std::pair entry(key_of(result.roots[lookup.size()].x), static_cast<int>(lookup.size()));
        lookup.insert(std::ranges::upper_bound(lookup, entry), entry);
    }
    const double key = key_of(x);
    return {std::ranges::lower_bound(lookup, std::pair(key - reach, 0)),
            std::ranges::upper_bound(lookup, std::pair(key + reach, INT_MAX))};
}

std::vector<std::size_t> coarse_to_fine(std::size_t count) {
    std::vector<std::size_t> order;
    if (count > 0) order.push_back(0);
    if (count > 1) order.push_back(count - 1);
    std::queue<std::pair<std::size_t, std::size_t>> gaps;
    if (count > 2) gaps.emplace(0, count - 1);
    for (; !gaps.empty(); gaps.pop()) {
        const auto [low, high] = gaps.front();
        const std::size_t middle = order.emplace_back((low + high) / 2);
        if (middle - low > 1) gaps.emplace(low, middle);
        if (high - middle > 1) gaps.emplace(middle, high);
    }
    return order;
}

void for_each_block(std::size_t count, int threads,
                    const std::function<void(std::size_t, std::size_t)>& body) {
    constexpr std::size_t blocks_per_thread = 8;
    const std::size_t blocks = std::min(count, blocks_per_thread * thread_count(threads));
    parallel_for(blocks, threads,
                 [&](std::size_t block) { body(count * block / blocks, count * (block + 1) / blocks); });
}

}  // namespace rootsweep
