#include "study/cycle_ends.hpp"

#include <numbers>

#include "numeric/newton.hpp"
#include "numeric/periodic.hpp"

namespace rootsweep {
namespace {

/// Of a shape, in the curve's units.
constexpr double vanished_size = 1e-5;

}  // namespace

CycleShape::CycleShape(const Piecewise& cycle, const CycleCurve& curve) {
    constexpr int samples = 32;
    const std::vector<double> means = cycle.means();
    for (int k = 0; k < samples; ++k) {
        const std::vector<double> first = cycle.at(0.5 * k / samples);
        const std::vector<double> second = cycle.at(0.5 + 0.5 * k / samples);
        for (int i = 0; i < cycle.states; ++i) {
            const double unit = curve.units()[i] * std::sqrt(2 * samples);
            wave_.insert(wave_.end(), {(first[i] - means[i]) / unit, (second[i] - means[i]) / unit});
            halves_.push_back((second[i] - first[i] - curve.frame().turns[i] / 2) / unit);
        }
    }
}

double CycleShape::size() const {
    return std::sqrt(dot(wave_, wave_));
}

double CycleShape::difference_of_halves() const {
    return std::sqrt(dot(halves_, halves_));
}

bool CycleShape::has_vanished() const {
    return size() < vanished_size;
}

bool CycleShape::has_passed_an_end(const CycleShape& before) const {
    return dot(before.wave_, wave_) <= 0 || (before.is_nearly_twice() && dot(before.halves_, halves_) <= 0);
}

bool CycleShape::has_halved(const CycleShape& before) const {
    return before.is_nearly_twice() &&
           difference_of_halves() < std::min({before.difference_of_halves(), 1e-3, size() / 100});
}

Cycle cycle_at_hopf(const Event& hopf) {
    Cycle cycle{
        .value = hopf.value, .period = 2 * std::numbers::pi / hopf.frequency, .means = hopf.x, .orbit = {0}};
    for (const double value : hopf.x) cycle.range.push_back({value, value});
    cycle.orbit.insert(cycle.orbit.end(), hopf.x.begin(), hopf.x.end());
    return cycle;
}

bool has_reached(const Event& hopf, const Cycle& cycle, const CycleShape& shape, const Problem& problem,
                 const CycleCurve& curve, std::span<const double> levels) {
    constexpr double small = 0.03;
    const double level = curve.level_of(cycle.value);
    const double rise = curve.level_of(hopf.value) - level;
    if (shape.size() > small || std::abs(rise) >= 2e-3 ||
        std::abs(2 * std::numbers::pi / hopf.frequency - cycle.period) >= 0.02 * cycle.period)
        return false;
    for (std::size_t i = 0; i < cycle.means.size(); ++i) {
        if (gap_between(problem.system().unknowns[i], hopf.x[i], cycle.means[i]) >= 0.1 * curve.units()[i])
            return false;
    }
    return shape.size() <= 10 * vanished_size ||
           levels_between(levels, level, level + rise - std::copysign(1e-8, rise)).empty();
}

// The period grows while the parameter settles, and the cycle all but touches a saddle. Where a saddle-node
// appears on it instead, there is no steady state yet, and the period grows as a power of the distance.
std::optional<std::vector<double>> saddle_reached(const CurvePoint& point, double shortest_period,
                                                  const Problem& problem, const CycleCurve& curve) {
    const double growth = point.tangent.end()[-2];
    const double drift = std::abs(point.tangent.back()) / growth;
    if (!(growth > 0) || drift > 1e-3) return std::nullopt;
    const Piecewise solution = curve.solution(point.u);
    const Box ranges = solution.ranges();
    const auto distance_between = [&](std::span<const double> a, std::span<const double> b) {
        double largest = 0;
        for (int i = 0; i < solution.states; ++i)
            largest = std::max(
                largest, std::abs(a[i] - b[i]) / (ranges[i].high - ranges[i].low + curve.units()[i] / 100));
        return largest;
    };
    const Piecewise slopes = solution.slopes();
    const std::vector<double> rest(solution.states);
    int slowest = 0;
    for (int k = 1; k < solution.nodes(); ++k) {
        if (distance_between(slopes.node(k), rest) < distance_between(slopes.node(slowest), rest))
            slowest = k;
    }
    const std::span<const double> nearest = solution.node(slowest);
    std::vector<double> saddle(nearest.begin(), nearest.end());
    const bool is_saddle = Polisher(problem).polish(saddle, problem.parameter_values(), HUGE_VAL) &&
                           stability_of(StabilityAnalyser(problem)(saddle, problem.parameter_values(),
                                                                   Status::certified)) == Stability::saddle;
    const double gap = is_saddle ? distance_between(saddle, nearest) : HUGE_VAL;
    const bool has_settled = (gap < 1e-3 && drift < 1e-7) || (gap < 1e-5 && drift < 1e-5);
    if (!has_settled && !(solution.constants().front() > 200 * shortest_period && drift < 1e-6))
        return std::nullopt;
    if (gap >= 1e-2) saddle.assign(nearest.begin(), nearest.end());
    for (int i = 0; i < solution.states; ++i) {
        if (std::abs(saddle[i]) < finest_width * curve.units()[i]) saddle[i] = 0;
    }
    wrap_periodic(problem, saddle);
    return saddle;
}

std::optional<int> unknown_far_out(const Cycle& cycle, const Problem& problem) {
    constexpr double widths = 100;
    for (int i = 0; i < problem.unknown_count(); ++i) {
        const Unknown& unknown = problem.system().unknowns[i];
        const double beyond = std::max(unknown.range.low.value - cycle.range[i].low,
                                       cycle.range[i].high - unknown.range.high.value);
        if (!unknown.periodic && beyond > widths * unknown.range.width()) return i;
    }
    return std::nullopt;
}

}  // namespace rootsweep
