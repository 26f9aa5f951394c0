#include <algorithm>
#include <cmath>
#include <optional>

#include "arithmetic/interval_evaluator.hpp"
#include "roots/hunts/hunts.hpp"

namespace rootsweep {
namespace {

/// The sign of the one residual; 0 also where it is undefined or cannot be told.
class Sign {
public:
    explicit Sign(const Problem& problem) : problem_(problem), evaluate_(problem.residuals()) {}

    int operator()(double x) {
        const double value = evaluate_({&x, 1}, problem_.parameter_values()).front();
        if (std::isnormal(value)) return value > 0 ? 1 : -1;
        if (!problem_.residuals().loops.empty()) return 0;  // An integral in high precision takes too long.
        if (!precise_) precise_.emplace(problem_.residuals(), problem_.parameters(), 128);
        precise_->evaluate(Box{{x, x}});
        const DecoratedInterval& precise = (*precise_)[0];
        return precise.empty || precise.may_be_zero() ? 0 : mpfr_sgn(precise.range.low()) > 0 ? 1 : -1;
    }

private:
    const Problem& problem_;
    Evaluator evaluate_;
    std::optional<IntervalEvaluator> precise_;
};

double bisect(Sign& sign, double low, double high) {
    const int low_sign = sign(low);
    for (int halving = 0; halving < 100; ++halving) {
        const double middle = low / 2 + high / 2;
        const int middle_sign = sign(middle);
        if (middle_sign == 0 || middle == low || middle == high) return middle;
        (middle_sign == low_sign ? low : high) = middle;
    }
    return low;
}

}  // namespace

void hunt_sign_changes(Explorer& explorer, int effort) {
    if (explorer.unknown_count() != 1 || explorer.problem().equation_count() != 1) return;
    const std::vector<Root> roots = explorer.table().roots();
    const auto holds_known_root = [&](double low, double high) {
        const auto next = std::partition_point(roots.begin(), roots.end(),
                                               [&](const Root& root) { return root.x[0] < low; });
        return next != roots.end() && next->x[0] <= high;
    };
    Sign sign(explorer.problem());
    const Axis& axis = explorer.box().front();
    const std::size_t pieces = explorer.affordable(effort);
    const double shift = explorer.random().share();
    int failures = 0;  // Poles and jumps change sign too.
    double low = axis.low;
    int low_sign = sign(low);
    for (std::size_t piece = 0; piece <= pieces && failures < 32 * effort && !explorer.stop().due();
         ++piece) {
        const double high =
            axis.at(std::min(1.0, (static_cast<double>(piece) + shift) / static_cast<double>(pieces)));
        const int high_sign = sign(high);
        if (low_sign * high_sign < 0 && !holds_known_root(low, high)) {
            const double point = bisect(sign, low, high);
            const std::size_t known = explorer.table().size();
            explorer.examine({&point, 1});
            if (explorer.table().size() == known) ++failures;
        }
        low = high;
        low_sign = high_sign;
    }
}

}  // namespace rootsweep
