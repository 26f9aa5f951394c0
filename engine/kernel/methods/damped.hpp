#pragma once

#include "kernel/method.hpp"

namespace rootsweep::kernel {

/// Newton's step, shortened until the residual falls (Armijo's rule). Each equation is weighed by its row of
/// the Jacobian, so its units do not matter. At a rank-deficient Jacobian it takes the minimum-norm step.
template <class Space>
struct Damped {
    using Real = typename Space::Real;
    using Mask = typename Space::Mask;

    static constexpr double sufficient_decrease = 1e-4;
    static constexpr int halvings = 4;  ///< After these, each trial is an eighth of the last.
    static constexpr int most_trials = 14;

    RS_INLINE explicit Damped(Space& /*space*/) {}

    RS_INLINE Progress<Mask> step(Space space, const Settings<typename Space::Scalar>& settings,
                                  typename Space::Point& x, const Mask& /*first*/) {
        auto f = space.values();
        auto weights = space.values();
        auto jacobian = space.jacobian();
        space.linearize(x, f, jacobian);
        each(space.equations, [&](int i) RS_LAMBDA { weights[i] = Real(0); });
        space.by_rows(jacobian, [&](int i, int, const Real& entry)
                                    RS_LAMBDA { weights[i] = weights[i] + magnitude(entry); });
        each(space.equations, [&](int i) RS_LAMBDA {
            weights[i] = select(weights[i] > Real(0), reciprocal(weights[i]), Real(1));
        });
        const auto merit = [&]() RS_LAMBDA {
            return sum(space.equations, [&](int i) RS_LAMBDA { return square(weights[i] * f[i]); });
        };
        const Real merit_before = merit();

        auto columns = space.point();
        each(space.unknowns, [&](int j) RS_LAMBDA { columns[j] = Real(0); });
        space.by_columns(jacobian, [&](int i, int j, const Real& entry) RS_LAMBDA {
            columns[j] = columns[j] + weights[i] * magnitude(entry);
        });

        auto direction = space.point();
        space.solve(x, jacobian, f, direction);
        // A step whose terms cancel down to rounding level in J s = f comes from a pivot that is only
        // rounding.
        const Real rounding =
            square(Real(64 * Limits<typename Space::Scalar>::epsilon)) *
            sum(space.unknowns, [&](int j) RS_LAMBDA { return square(columns[j] * direction[j]); });
        const Mask deficient = is_finite(merit_before) && !(rounding <= merit_before);
        if (any(deficient)) {
            auto shortest = space.point();
            space.minimum_norm_step(x, jacobian, f, weights, shortest);
            accept(space, deficient, shortest, direction);
        }
        const Mask usable = is_finite(merit_before) && all_finite(space.unknowns, direction);
        const Mask converged = usable && is_small(space, settings, x, direction);

        auto trial = space.point();
        Mask searching = usable;
        Real length = Real(1);
        RS_ROLLED
        for (int trials = 0; trials < most_trials && any(searching); ++trials) {
            try_step(space, settings, x, direction, trial, f);
            const Real merit_after = merit();
            const Mask falls = merit_after <= (Real(1) - Real(sufficient_decrease) * length) * merit_before;
            accept(space, searching && (falls || (converged && is_finite(merit_after))), trial, x);
            searching = searching && !falls && !converged;
            const Real shrink = Real(trials < halvings ? 0.5 : 0.125);
            length = length * shrink;
            each(space.unknowns, [&](int i) RS_LAMBDA { direction[i] = direction[i] * shrink; });
        }
        return {converged, searching, !usable};
    }
};

}  // namespace rootsweep::kernel
