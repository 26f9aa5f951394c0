#include "proof/poles.hpp"

#include <algorithm>
#include <optional>

#include "kernel/interval/propagation.hpp"
#include "proof/host_workspace.hpp"

namespace rootsweep {
namespace {

using interval::Code;
using interval::Interval;
using interval::point;
using interval::Step;
using interval::Workspace;

/// At a root, a step's absolute value is at most size * s^order, where s = |d| / scale lies in (0, 1].
struct Decay {
    double size = 0;
    double order = 0;
};

Decay raised(const Decay& decay, Interval exponent) {
    return {positive_power(point(decay.size), exponent).high, (point(decay.order) * exponent).low};
}

Decay sum_of(const Decay& a, const Decay& b) {
    return {interval::above(a.size + b.size), std::min(a.order, b.order)};
}

Decay product_of(const Decay& a, const Decay& b) {
    return {(Interval{0, a.size} * Interval{0, b.size}).high, interval::below(a.order + b.order)};
}

std::optional<Interval> exponent_of(const Workspace& work, const Step& step) {
    if (step.code == Code::integer_power) return point(step.c);
    if (step.code == Code::sqrt) return point(0.5);
    if (step.code == Code::pow) return work.ranges().get(step.b);
    return std::nullopt;
}

bool divides(const Workspace& work, const Step& step) {
    const std::optional<Interval> exponent = exponent_of(work, step);
    return step.required && exponent && exponent->high < 0;
}

/// What a step inherits from its arguments. Order 0 says nothing.
Decay inherited(const Workspace& work, const Step& step, const std::vector<Decay>& decays) {
    if (step.code == Code::multiply) return product_of(decays[step.a], decays[step.b]);
    if (step.code == Code::hypot) return sum_of(decays[step.a], decays[step.b]);
    if (step.code == Code::abs) return decays[step.a];
    if (step.code == Code::sum && magnitude(step.constant) == 0) {
        Decay total{0, interval::largest};
        for (int index = step.a; index < step.b; ++index) {
            const interval::Term& term = work.terms[index];
            total = sum_of(total, product_of({magnitude(term.weight), 0}, decays[term.step]));
        }
        return total;
    }
    const std::optional<Interval> exponent = exponent_of(work, step);
    return exponent && exponent->low > 0 ? raised(decays[step.a], *exponent) : Decay{};
}

bool is_contradictory(const Workspace& work, int denominator) {
    const auto size_of = [&](int step) { return magnitude(work.ranges().get(step)); };
    const double scale = std::max(size_of(denominator), 1e-100);  // Well clear of underflow.
    std::vector<Decay> decays(work.sizes.steps);
    for (int step = 0; step < work.sizes.steps; ++step) decays[step].size = size_of(step);
    const auto offer = [&](int step, const Decay& decay) {
        if (decay.order > decays[step].order && decay.size <= interval::largest) decays[step] = decay;
    };

    for (int index = work.sizes.unknowns; index < work.sizes.steps; ++index) {
        const Step& quotient = work.steps[index];
        if (quotient.code != Code::multiply || !quotient.required) continue;
        for (const auto& [numerator, inverse] :
             {std::pair(quotient.a, quotient.b), std::pair(quotient.b, quotient.a)}) {
            const Step& power = work.steps[inverse];
            if (!divides(work, power) || power.a != denominator) continue;
            offer(numerator, product_of({size_of(index), 0}, raised({scale, 1}, -*exponent_of(work, power))));
        }
    }
    for (int index = work.sizes.unknowns; index <= denominator; ++index) {
        if (work.steps[index].required) offer(index, inherited(work, work.steps[index], decays));
    }
    return decays[denominator].order >= 1 && decays[denominator].size < scale;
}

bool holds_no_root(const Workspace& work) {
    if (!propagate(work)) return true;
    for (int index = work.sizes.unknowns; index < work.sizes.steps; ++index) {
        const Step& step = work.steps[index];
        if (!divides(work, step)) continue;
        const Interval denominator = work.ranges().get(step.a);
        if (contains(denominator, 0.0) && is_bounded(denominator) && is_contradictory(work, step.a))
            return true;
    }
    return false;
}

}  // namespace

void drop_poles(const Constraints& constraints, Records& boxes) {
    if (!constraints.sizes.has_functions) return;
    HostWorkspace work(constraints);
    const int record_size = interval::record_size(constraints.sizes.unknowns);
    Records kept;
    for (auto record = boxes.begin(); record != boxes.end(); record += record_size) {
        if (!holds_no_root(work.holding(&*record))) kept.insert(kept.end(), record, record + record_size);
    }
    boxes = std::move(kept);
}

}  // namespace rootsweep
