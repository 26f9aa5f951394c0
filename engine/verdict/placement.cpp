#include "verdict/placement.hpp"

#include <cmath>
#include <random>

#include "verdict/interval_evaluator.hpp"

namespace rootsweep {

std::vector<double> scales_at(const Problem& problem, std::span<const double> x) {
    std::vector<double> scales(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) {
        const Range& range = problem.system().unknowns[i].range;
        const double size = std::max(std::abs(x[i]), range.log ? std::abs(range.low.value) : 1.0);
        scales[i] = std::max(std::min(size, range.width()), 1e-6 * std::abs(x[i]));
        if (!(scales[i] > 0)) scales[i] = 1;
    }
    return scales;
}

double scaled_distance(std::span<const double> a, std::span<const double> b, std::span<const double> scales) {
    double distance = 0;
    for (std::size_t i = 0; i < a.size(); ++i)
        distance = std::max(distance, std::abs(a[i] - b[i]) / scales[i]);
    return distance;
}

std::vector<double> generic_direction(std::size_t size, int which) {
    std::minstd_rand engine(1'000'003U * static_cast<unsigned>(which + 1));
    std::vector<double> direction(size);
    for (double& component : direction) {
        const double share = 1.5 * static_cast<double>(engine()) / std::minstd_rand::modulus - 0.75;
        component = share + std::copysign(0.25, share);
    }
    return direction;
}

Placement place(const Problem& problem, const IntervalVector& root, bool ignore_box) {
    const Bits precision = root.front().precision();
    IntervalEvaluator conditions(problem.conditions(), problem.parameters(), precision, Ties::equal);
    conditions.evaluate(root);
    for (std::size_t k = 0; k < conditions.size(); ++k) {
        if (conditions[k].empty || conditions[k].may_be_zero()) return Placement::outside;
    }
    Placement placement = Placement::inside;
    for (std::size_t i = 0; i < root.size() && !ignore_box; ++i) {
        const Unknown& unknown = problem.system().unknowns[i];
        if (unknown.periodic) continue;
        const Interval low = enclose(unknown.range.low, precision);
        const Interval high = enclose(unknown.range.high, precision);
        if (root[i].below(low) || high.below(root[i])) return Placement::outside;
        if (root[i].meets(low) || root[i].meets(high)) placement = Placement::on_boundary;
    }
    return placement;
}

std::optional<Placement> place(const Problem& problem, const Box& root, bool ignore_box) {
    constexpr Bits precision = 64;
    const auto edge = [](const Number& number) {
        return number.exact ? enclose(number, precision).bounds() : Bounds{number.value, number.value};
    };
    bool decided = true;
    for (std::size_t i = 0; i < root.size() && !ignore_box; ++i) {
        const Unknown& unknown = problem.system().unknowns[i];
        if (unknown.periodic) continue;
        const Bounds low = edge(unknown.range.low);
        const Bounds high = edge(unknown.range.high);
        if (root[i].high < low.low || root[i].low > high.high) return Placement::outside;
        decided = decided && root[i].low > low.high && root[i].high < high.low;
    }
    IntervalEvaluator conditions(problem.conditions(), problem.parameters(), precision);
    conditions.evaluate(root);
    for (std::size_t k = 0; k < conditions.size(); ++k) {
        const Enclosure& truth = conditions[k];
        if (truth.empty || !truth.range.contains(1)) return Placement::outside;
        decided = decided && truth.defined && truth.range.is_point();
    }
    return decided ? std::optional(Placement::inside) : std::nullopt;
}

}  // namespace rootsweep
