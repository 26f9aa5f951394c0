#include "study/cycle_events.hpp"

#include <algorithm>

namespace rootsweep {
namespace {

/// A multiplier this near the unit circle may lie on either side of it.
constexpr double blur_of_multiplier = 1e-7;
/// A step this short is not refused for holding several changes.
constexpr double short_step = 2e-3;
/// Where a test function changes its sign, its multiplier must be this near its mark. A huge one may just be
/// noisy.
constexpr double near_mark = 0.05;
/// No mesh keeps a cycle's symmetry exactly, so the branches pass each other with a small gap. Bisection
/// stays this far from it, and a secant does the rest.
constexpr double width_at_branch_point = 3e-4;
constexpr double width_at_event = 1e-8;

/// Its sign changes where a real multiplier passes the mark. Each factor is bounded, so no one drowns the
/// others.
double product_about(const CyclePoint& point, double mark) {
    std::complex<double> product = 1;
    for (const std::complex<double> multiplier : point.multipliers)
        product *= (multiplier - mark) / (1 + std::abs(multiplier));
    return product.real();
}

double distance_to(const CyclePoint& point, double mark) {
    double least = HUGE_VAL;
    for (const std::complex<double> multiplier : point.multipliers)
        least = std::min(least, std::abs(multiplier - mark));
    return least;
}

bool passes(const CyclePoint& from, const CyclePoint& to, double mark) {
    return product_about(from, mark) * product_about(to, mark) < 0 &&
           std::max(distance_to(from, mark), distance_to(to, mark)) > 100 * blur_of_multiplier;
}

double rise_of(const CurvePoint& point) {
    return point.tangent.back();
}

int growing_count(const CyclePoint& point) {
    return static_cast<int>(std::ranges::count_if(
        point.multipliers, [](auto value) { return std::abs(value) > 1 + blur_of_multiplier; }));
}

/// A fold is told by the tangent, so only the bracket's last ends need multipliers, which cost most.
void home_in_on_fold(Bracket<CyclePoint>& bracket, CycleCurve& curve) {
    Bracket<CurvePoint> plain{bracket.before, bracket.after};
    plain.home_in(static_cast<Curve&>(curve), rise_of, width_at_event);
    std::optional<CyclePoint> before = curve.described(std::move(plain.before), CycleCurve::fine_parts);
    std::optional<CyclePoint> after = curve.described(std::move(plain.after), CycleCurve::fine_parts);
    if (before && after) bracket = {*std::move(before), *std::move(after)};
}

}  // namespace

std::optional<std::vector<CycleChange>> find_cycle_changes(CycleCurve& curve, const CyclePoint& from,
                                                           const CyclePoint& to) {
    using Gauge = std::function<double(const CyclePoint&)>;
    const bool passes_one = passes(from, to, 1);
    const bool passes_minus_one = passes(from, to, -1);
    const int gained = std::abs(growing_count(to) - growing_count(from));
    // Where the parameter all but stands still, as along canards, the tangent's last entry is noise.
    const bool turns = from.tangent.back() * to.tangent.back() < 0 &&
                       std::abs(from.tangent.back() - to.tangent.back()) > 1e-6;
    const bool crosses = from.determinant.sign != to.determinant.sign;
    const bool is_crowded = (passes_one && passes_minus_one) ||
                            gained > (passes_one || passes_minus_one ? 1 : 2) ||
                            (turns && !passes_one && !crosses);
    const auto leaps = [&](double mark) {
        return std::abs(product_about(from, mark) - product_about(to, mark)) > 0.8;
    };
    if (distance(from.u, to.u) > short_step && (is_crowded || leaps(1) || leaps(-1))) return std::nullopt;

    std::vector<CycleChange> changes;
    const auto locate = [&](EventType type, const Gauge& gauge,
                            const std::function<bool(const CyclePoint&)>& is_true) {
        Bracket<CyclePoint> bracket{from, to};
        if (type == EventType::cycle_branch) {
            bracket.narrow(
                curve, [&](const CyclePoint& point) { return gauge(point) > 0; }, width_at_branch_point);
        } else if (type == EventType::cycle_fold && turns) {
            home_in_on_fold(bracket, curve);
        } else {
            bracket.home_in(curve, gauge, width_at_event);
        }
        const bool is_event = is_true(bracket.before) || is_true(bracket.after);
        changes.push_back({is_event ? std::optional(type) : std::nullopt, secant_point(bracket, gauge),
                           std::move(bracket.before)});
    };
    const auto is_near = [](double mark) {
        return [mark](const CyclePoint& point) { return distance_to(point, mark) < near_mark; };
    };
    const auto about = [](double mark) {
        return [mark](const CyclePoint& point) { return product_about(point, mark); };
    };
    if (crosses && (passes_one || turns)) {
        locate(
            EventType::cycle_branch,
            passes_one ? Gauge(about(1))
                       : [&](const CyclePoint& point) { return relative_determinant(point, from); },
            is_near(1));
    } else if (turns) {
        // A steep multiplier may be far from 1 at the turn. It must then have crossed the unit circle too,
        // which a huge one whose sign is noise has not.
        locate(EventType::cycle_fold, rise_of, [&](const CyclePoint& point) {
            return is_near(1)(point) ? passes_one || gained > 0 : passes_one && gained > 0;
        });
    } else if (passes_one) {
        locate(EventType::cycle_fold, about(1), is_near(1));
    }
    if (passes_minus_one) locate(EventType::period_doubling, about(-1), is_near(-1));
    if (gained == 2 && !passes_one && !passes_minus_one) {
        const int k = std::max(growing_count(from), growing_count(to)) - 1;
        const Gauge growth = [k](const CyclePoint& point) {
            return std::log(std::abs(point.multipliers[k]));
        };
        if (growth(from) * growth(to) < 0)
            locate(EventType::torus, growth, [&](const CyclePoint& point) {
                return point.multipliers[k].imag() != 0 && std::abs(growth(point)) < near_mark;
            });
    }
    std::ranges::sort(changes, {}, [&](const CycleChange& change) { return distance(from.u, change.u); });
    return changes;
}

Stability stability_of_cycle(const Eigenvalues& multipliers) {
    const double largest = multipliers.empty() ? 0 : std::abs(multipliers.front());
    return largest > 1 + blur_of_multiplier   ? Stability::unstable
           : largest < 1 - blur_of_multiplier ? Stability::stable
                                              : Stability::marginal;
}

}  // namespace rootsweep
