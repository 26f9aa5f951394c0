#include "roots/judge/exclusion_test.hpp"

#include <algorithm>

#include "arithmetic/interval_evaluator.hpp"
#include "roots/judge/newton_stepper.hpp"
#include "roots/judge/placement.hpp"

namespace rootsweep {
namespace {

/// For all points together. They cost about as much as a few steps in high precision.
constexpr int most_boxes = 400;
/// Halving a box this often without clearing it suggests a root.
constexpr int deepest = 16;

}  // namespace

ExclusionTest::ExclusionTest(const Problem& problem)
    : problem_(problem),
      residuals_(problem.residuals()),
      parameters_(bounds_of(problem.parameters())),
      boxes_left_(most_boxes) {}

bool ExclusionTest::clears(std::span<const double> x, double reach) {
    const std::vector<double> scales = scales_at(problem_, x);
    const auto around = [&](double distance) {
        Box box = box_around(x, distance, scales);
        for (std::size_t i = 0; i < x.size(); ++i) {
            const Unknown& unknown = problem_.system().unknowns[i];
            if (unknown.periodic) continue;
            box[i].low = std::max(box[i].low, bounds_of(unknown.range.low).low);
            box[i].high = std::min(box[i].high, bounds_of(unknown.range.high).high);
        }
        return box;
    };
    const Box near = around(reach);
    if (std::ranges::any_of(near, [](const Bounds& side) { return side.low > side.high; })) return true;
    const auto holds = [](const Bounds& outer, const Bounds& inner) {
        return outer.low <= inner.low && inner.high <= outer.high;
    };
    if (std::ranges::any_of(cleared_, [&](const Box& box) { return std::ranges::equal(box, near, holds); }))
        return true;
    // Twice as far, so that it serves the point's neighbours too.
    if (!is_root_free(around(2 * reach))) return false;
    cleared_.push_back(around(2 * reach));
    return true;
}

bool ExclusionTest::is_root_free(const Box& whole) {
    const auto is_not_zero = [](const interval::Enclosure& value) { return !contains(value.range, 0.0); };
    for (std::vector<std::pair<Box, int>> open{{whole, 0}}; !open.empty();) {
        auto [box, depth] = std::move(open.back());
        open.pop_back();
        if (--boxes_left_ < 0 || depth > deepest) return false;
        if (std::ranges::any_of(residuals_(box, parameters_), is_not_zero)) continue;
        const std::size_t axis = depth % box.size();
        Box upper = box;
        box[axis].high = upper[axis].low = middle(as_interval(box[axis]));
        open.emplace_back(std::move(upper), depth + 1);
        open.emplace_back(std::move(box), depth + 1);
    }
    return true;
}

double root_free_radius(const Problem& problem, std::span<const double> x, double widest, double narrowest) {
    const std::vector<double> scales = scales_at(problem, x);
    IntervalEvaluator residuals(problem.residuals(), problem.parameters(), 128);
    for (double radius = widest; radius >= narrowest; radius /= radius > 1e-3 ? 2 : 8) {
        residuals.evaluate(box_around(x, radius, scales));
        for (std::size_t k = 0; k < residuals.size(); ++k) {
            if (!residuals[k].may_be_zero()) return radius;
        }
    }
    return 0;
}

bool is_on_tail(const Problem& problem, std::span<const double> x) {
    constexpr Bits precision = 128;
    constexpr Bits most_precision = 256;
    constexpr double least_multiplicity = 8;
    constexpr double most_shrunk = 0.33;
    NewtonStepper stepper(problem, scales_at(problem, x), precision, most_precision);
    const RealVector start = to_reals({x.begin(), x.end()}, precision);
    const auto is_clear = [](const NewtonStep& step) { return step.taken() && step.noise < step.size - 20; };
    // On a plateau, as where erf(x) rounds to 1, even that many bits do not show where a step would go.
    const auto is_blurred = [&](const NewtonStep& step) {
        return step.state == NewtonStep::State::lost || (step.taken() && !is_clear(step) && step.noise > -64);
    };
    const NewtonStep first = stepper.step(start, -HUGE_VAL);
    // Its length against the first step's.
    const auto step_after = [&](double steps) {
        const NewtonStep step = stepper.step(moved(start, Real(steps), first.move, precision), -HUGE_VAL);
        return is_blurred(step) ? 1 : is_clear(step) ? std::exp2(step.size - first.size) : 0;
    };
    if (!is_clear(first)) return is_blurred(first);
    const double multiplicity = 1 / (1 - step_after(1));
    if (std::abs(multiplicity) < least_multiplicity) return false;
    const double way = multiplicity * std::exp2(first.size);
    return !(way > 0 && way < 2) || step_after(0.75 * multiplicity) > most_shrunk;
}

}  // namespace rootsweep
