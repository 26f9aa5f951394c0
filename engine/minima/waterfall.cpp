#include "minima/waterfall.hpp"

#include <cmath>

#include "base/interruption.hpp"
#include "base/parallel.hpp"
#include "minima/stationary.hpp"
#include "sweep/mixed.hpp"

namespace rootsweep {

std::vector<WaterfallStep> waterfall_of(const Objective& objective, std::span<const Minimum> minima,
                                        std::span<const double> stray_values, std::uint64_t starts) {
    std::vector<WaterfallStep> steps;
    auto rest = static_cast<double>(starts);
    for (int at = 0; at < std::ssize(minima); ++at) {
        steps.push_back({minima[at].value, static_cast<double>(minima[at].hits), at});
        rest -= steps.back().starts;
    }
    double unknown = stray_values.empty() ? rest : 0;
    for (const double value : rest > 0 ? stray_values : std::span<const double>()) {
        const double share = rest / static_cast<double>(stray_values.size());
        if (std::isfinite(value)) steps.push_back({value, share});
        unknown += std::isfinite(value) ? 0 : share;
    }
    std::ranges::stable_sort(steps, {},
                             [&](const WaterfallStep& step) { return step.value / objective.value_factor; });
    if (unknown > 0) steps.push_back({NAN, unknown});
    return steps;
}

std::vector<WaterfallStep> waterfall_of(const Objective& objective, std::span<const Minimum> minima,
                                        std::span<const std::pair<double, std::uint64_t>> losses,
                                        std::uint64_t starts) {
    // Those are of a loose integration, and so miss a minimum's value by about this share.
    constexpr double same_share = 2e-3;
    std::vector<WaterfallStep> steps;
    steps.reserve(minima.size() + losses.size() + 1);
    for (int at = 0; at < std::ssize(minima); ++at) steps.push_back({minima[at].value, 0, at});
    auto rest = static_cast<double>(starts);
    for (const auto& [loss, count] : losses) {
        const double value = objective.value_factor * loss;
        const auto reached = std::ranges::find_if(minima, [&](const Minimum& minimum) {
            const double size = objective.is_likelihood ? static_cast<double>(minimum.points) / 2 : 0;
            return std::abs(value - minimum.value) <=
                   same_share * std::max(size, objective.size_of(minimum.value));
        });
        (reached == minima.end() ? steps.emplace_back(WaterfallStep{value}) : steps[reached - minima.begin()])
            .starts += static_cast<double>(count);
        rest -= static_cast<double>(count);
    }
    std::ranges::stable_sort(steps, {}, &WaterfallStep::value);
    if (rest > 0) steps.push_back({NAN, rest});
    return steps;
}

std::vector<double> sample_strays(Engine& engine, const Summation& sums, const Job& job, std::uint64_t count,
                                  std::span<const Minimum> minima, const Stop& stop) try {
    constexpr double same_share = 1e-6;
    const Objective& objective = sums.objective();
    const std::size_t n = objective.unknowns;
    const Ends ends = run_to_ends(engine, sums.problem(), job, {0, count}, stop);
    const Interruptible interruptible(stop);
    const Summation alone(sums.problem(), 1);
    std::vector<double> values(ends.fates.size());
    parallel_for(values.size(), engine.threads(), [&](std::size_t at) {
        const std::span<const double> x = std::span(ends.endpoints).subspan(at * n, n);
        values[at] = is_feasible(alone, x) ? objective.value_factor * alone.value(x) : NAN;
    });
    std::vector<double> strays;
    for (std::size_t at = 0; at < values.size(); ++at) {
        const auto is_reached = [&](const Minimum& minimum) {
            return std::abs(values[at] - minimum.value) <= same_share * objective.size_of(minimum.value);
        };
        if (ends.fates[at].outcome != Outcome::root || std::ranges::none_of(minima, is_reached))
            strays.push_back(values[at]);
    }
    return strays;
} catch (const Cancelled&) {
    return {};
}

}  // namespace rootsweep
