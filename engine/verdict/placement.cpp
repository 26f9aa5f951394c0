#include "verdict/placement.hpp"

#include <cmath>
#include <random>

#include "verdict/interval_evaluator.hpp"

namespace rootsweep {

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

Placer::Placer(const Problem& problem) : problem_(problem), conditions_(problem.conditions()) {
    for (const Unknown& unknown : problem.system().unknowns) {
        lows_.push_back(bounds_of(unknown.range.low));
        highs_.push_back(bounds_of(unknown.range.high));
    }
}

std::optional<Placement> Placer::operator()(const Box& root, std::span<const Bounds> parameters,
                                            bool ignore_box) {
    bool decided = true;
    for (std::size_t i = 0; i < root.size() && !ignore_box; ++i) {
        if (problem_.system().unknowns[i].periodic) continue;
        if (root[i].high < lows_[i].low || root[i].low > highs_[i].high) return Placement::outside;
        decided = decided && root[i].low > lows_[i].high && root[i].high < highs_[i].low;
    }
    for (const interval::Enclosure& truth : conditions_(root, parameters)) {
        if (!contains(truth.range, 1.0)) return Placement::outside;
        decided = decided && is_finite(truth) && truth.range.low == 1;
    }
    return decided ? std::optional(Placement::inside) : std::nullopt;
}

}  // namespace rootsweep
