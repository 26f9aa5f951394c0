#pragma once

// The parts of a Watch in a kernel's precision.

#include <cmath>
#include <limits>

#include "sweep/watch.hpp"

namespace rootsweep {

/// Infinite beyond the type's range.
template <class Scalar>
Scalar narrowed(double value) {
    return static_cast<Scalar>(std::abs(value) > std::numeric_limits<Scalar>::max() ? value * HUGE_VAL
                                                                                    : value);
}

template <class Scalar>
kernel::WatchedAxisOf<Scalar> narrowed(const kernel::WatchedAxis& axis) {
    const auto r = [](double value) { return narrowed<Scalar>(value); };
    return {r(axis.origin),       r(axis.least_scale), r(axis.error_floor), r(axis.far), r(axis.mass),
            r(axis.period_start), r(axis.period),      r(axis.low),         r(axis.high)};
}

template <class Scalar>
kernel::TrapOf<Scalar> narrowed(const kernel::Trap& trap) {
    return {trap.attractor, trap.first_cell, trap.cell_mask, trap.least_looks,
            narrowed<Scalar>(trap.least_time)};
}

template <class Scalar>
kernel::TrapAxisOf<Scalar> narrowed(const kernel::TrapAxis& axis) {
    const auto r = [](double value) { return narrowed<Scalar>(value); };
    return {r(axis.centre), r(axis.inverse_radius), r(axis.cells_in_radius), axis.key_weight};
}

template <class Scalar>
kernel::WatchRulesOf<Scalar> narrowed(const kernel::WatchRules& rules) {
    const auto r = [](double value) { return narrowed<Scalar>(value); };
    return {r(rules.until),       r(rules.period),      r(rules.blind_until), r(rules.first_step),
            r(rules.first_phase), rules.has_period,     rules.has_algebraic,  rules.has_switches,
            rules.has_events,     rules.fires_at_start, rules.has_conditions, rules.ignores_rest};
}

template <class Scalar, class Part>
auto narrowed(const std::vector<Part>& parts) {
    std::vector<decltype(narrowed<Scalar>(parts.front()))> copies;
    copies.reserve(parts.size());
    for (const Part& part : parts) copies.push_back(narrowed<Scalar>(part));
    return copies;
}

}  // namespace rootsweep
