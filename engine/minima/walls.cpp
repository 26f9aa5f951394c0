#include "minima/walls.hpp"

#include <cmath>

#include "arithmetic/box_evaluator.hpp"
#include "numeric/newton.hpp"

namespace rootsweep {
namespace {

/// Of the scales. A descent ends this close to its point.
constexpr double reach = 1e-9;

std::vector<double> moved(std::vector<double> x, std::size_t unknown, double step) {
    x[unknown] += step;
    return x;
}

/// The way of steepest descent, whose longest part is one scale. It leads into the wall that stopped the
/// descent. On the wall itself there may be no slope, and that of a point beside it serves.
std::optional<std::vector<double>> way_down(const Summation& sums, const std::vector<double>& x,
                                            const std::vector<double>& sizes) {
    for (std::size_t trial = 0; trial <= 2 * x.size(); ++trial) {
        const std::size_t unknown = trial == 0 ? 0 : (trial - 1) / 2;
        const double step = trial == 0 ? 0 : (trial % 2 == 0 ? reach : -reach) * sizes[unknown];
        const auto expansion = sums.at(sums.objective().summands, Sum::descent,
                                       to_reals(moved(x, unknown, step), minimum_bits), Arithmetic::doubles);
        if (!expansion) continue;
        std::vector<double> way(x.size());
        double longest = 0;
        for (std::size_t i = 0; i < x.size(); ++i)
            longest = std::max(longest, std::abs(way[i] = -(*expansion)[1 + i].to_double() * sizes[i]));
        for (std::size_t i = 0; i < x.size(); ++i) way[i] *= sizes[i] / longest;
        return longest > 0 ? std::optional(way) : std::nullopt;
    }
    return std::nullopt;
}

/// The value falls along `way` up to the wall, so bisection finds that, if it is within `length` of `x`.
Probe at_wall(const Summation& sums, const std::vector<double>& x, const std::vector<double>& way,
              double length) {
    constexpr double last_bisection = 1e-15;
    const auto at = [&](double share) {
        std::vector<double> point = x;
        for (std::size_t i = 0; i < x.size(); ++i) point[i] += share * way[i];
        return feasible_near(sums, std::move(point));
    };
    Probe lowest = at(-length);
    for (double share = -length; length > last_bisection && std::isfinite(lowest.value); length /= 2) {
        Probe next = at(share + length);
        if (!(next.value < lowest.value)) continue;
        lowest = std::move(next);
        share += length;
    }
    return lowest;
}

}  // namespace

IntervalVector box_just_around(const Problem& problem, std::span<const double> x) {
    const std::vector<double> sizes = scales_at(problem, x);
    IntervalVector box;
    for (std::size_t i = 0; i < x.size(); ++i) {
        const Unknown& unknown = problem.system().unknowns[i];
        box.emplace_back(
            Bounds{unknown.clamped(x[i] - reach * sizes[i]), unknown.clamped(x[i] + reach * sizes[i])},
            minimum_bits);
    }
    return box;
}

bool is_at_a_wall(const Summation& sums, std::span<const double> x) {
    const IntervalVector box = box_just_around(sums.problem(), x);
    return !sums.over(sums.objective().summands, Sum::value, box, Arithmetic::doubles) ||
           !sums.over({&sums.objective().allowed, 1}, Sum::value, box, Arithmetic::doubles);
}

Probe descend_along_wall(const Summation& sums, Probe start) {
    constexpr double longest_step = 1e-2;
    constexpr double shortest_step = 1e-7;
    constexpr double steepest_wall = 8;  // Against the unknown that is stepped along.
    constexpr int most_polls = 100;
    double step = longest_step / 8;
    for (int poll = 0; poll < most_polls && step > shortest_step; ++poll) {
        const std::vector<double> sizes = scales_at(sums.problem(), start.x);
        const std::optional<std::vector<double>> way = way_down(sums, start.x, sizes);
        bool gains = false;
        for (std::size_t trial = 0; trial < 2 * sizes.size() && way && !gains; ++trial) {
            const std::vector<double> aside =
                moved(start.x, trial / 2, (trial % 2 == 0 ? step : -step) * sizes[trial / 2]);
            Probe next = at_wall(sums, aside, *way, steepest_wall * step);
            gains = next.value < start.value && scaled_distance(next.x, start.x, sizes) > step / 100;
            if (gains) start = std::move(next);
        }
        step = gains ? std::min(2 * step, longest_step) : step / 8;
    }
    return start;
}

bool is_at_a_pole(const Summation& sums, const Probe& point) {
    // Over the last five decades a logarithm falls as far as over the four before. A root falls far less.
    constexpr double far = 1e-4;
    constexpr double near = 1e-8;
    if (sums.objective().has_natural_zero()) return false;
    Box box;
    for (const Interval& side : box_just_around(sums.problem(), point.x)) box.push_back(side.bounds());
    BoxEvaluator evaluate(sums.objective().summands.front()[Sum::value].tape);
    if (sums.objective().lines.empty() &&
        std::isfinite(evaluate(box, bounds_of(sums.problem().parameters())).front().range.low))
        return false;
    const std::vector<double> sizes = scales_at(sums.problem(), point.x);
    for (std::size_t trial = 0; trial < 2 * sizes.size(); ++trial) {
        const double size = (trial % 2 == 0 ? 1 : -1) * sizes[trial / 2];
        const double beside = sums.value(moved(point.x, trial / 2, near * size));
        const double beyond = sums.value(moved(point.x, trial / 2, far * size));
        if (std::isfinite(beside) && beside - point.value > std::abs(beyond - beside) / 2) return true;
    }
    return false;
}

}  // namespace rootsweep
