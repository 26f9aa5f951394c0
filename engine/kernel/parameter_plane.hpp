#pragma once

// What a sweep adds when each pixel has parameter values of its own. The host never sees a pixel: the kernel
// works out its parameters and its start, and tells a root from another fixed point of the iteration.

#include "kernel/method.hpp"
#include "kernel/starts.hpp"

namespace rootsweep::kernel {

/// The parameter on axis 0 or 1 at start `index`.
template <class Scalar>
RS_INLINE Scalar plane_parameter(const StartPlan<Scalar>& plan, int unknowns, int which, u64 index) {
    const Division pixel = divide(index * plan.stride, plan.width);
    const StartAxis<Scalar>& axis = plan.axes[unknowns + which];
    const Scalar value =
        axis.origin + axis.across * Scalar(u32(pixel.remainder)) + axis.down * Scalar(u32(pixel.quotient));
    return plan.has_log ? from_logarithm(value, axis.log_sign) : value;
}

/// Moves these lanes to where the `start` lines say.
template <class Space>
RS_INLINE void start_by_formulas(Space space, const StartPlan<typename Space::Scalar>& plan,
                                 const typename Space::Mask& lanes, typename Space::Point& x) {
    auto start = space.point();
    space.start(x, start);
    each(space.unknowns, [&](int i) RS_LAMBDA {
        if (plan.axes[i].by_formula) x[i] = select(lanes, start[i], x[i]);
    });
}

/// The Outcome, as a number, of a start that converged to x.
///
/// x counts as a root if every equation is at least four times as large a short way off, to one side or the
/// other. That holds at a root of any multiplicity and in any units, and fails at a pole or a spurious fixed
/// point. The way is the square root of the tolerance, so it is long beside the error of x.
template <class Space>
RS_INLINE typename Space::Real verdict_at(Space space, const Settings<typename Space::Scalar>& settings,
                                          const typename Space::Point& x) {
    using Real = typename Space::Real;
    using Scalar = typename Space::Scalar;
    constexpr Scalar least_growth = 4;
    constexpr Scalar negligible_steps = 100;  // Gives a root at 0 a way that rounding does not swamp.
    const Scalar stretch = 1 / library::sqrt(settings.tolerance);
    auto aside = space.point();
    auto here = space.values();
    auto ahead = space.values();
    auto behind = space.values();
    const auto evaluate_aside = [&](Scalar side, typename Space::Values& f) RS_LAMBDA {
        each(space.unknowns, [&](int i) RS_LAMBDA {
            // Unrelated weights keep the way off the level lines of equations such as x = y.
            const Scalar weight = side * stretch * (1 - Scalar(0.618034) / Scalar(i + 1.4142136));
            aside[i] = x[i] + Real(weight) * (Real(settings.tolerance) * magnitude(x[i]) +
                                              Real(negligible_steps * settings.scales[i].negligible_step));
        });
        space.residuals(aside, f);
    };
    space.residuals(x, here);
    evaluate_aside(1, ahead);
    evaluate_aside(-1, behind);
    const auto is_root = all(space.equations, [&](int i) RS_LAMBDA {
        const Real least = Real(least_growth) * magnitude(here[i]);
        return least == Real(0) || least < magnitude(ahead[i]) || least < magnitude(behind[i]);
    });
    space.allowed(x, here);
    const auto code = [](Outcome outcome) RS_LAMBDA { return Real(Scalar(int(outcome))); };
    return select(is_root, select(here[0] == Real(1), code(Outcome::root), code(Outcome::outside)),
                  code(Outcome::stalled));
}

template <class Scalar>
RS_INLINE Outcome with_verdict(Outcome outcome, Scalar verdict) {
    return outcome == Outcome::root ? Outcome(int(verdict)) : outcome;
}

}  // namespace rootsweep::kernel
