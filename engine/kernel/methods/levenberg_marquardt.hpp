#pragma once

#include "kernel/method.hpp"
#include "kernel/qr.hpp"

namespace rootsweep::kernel {

/// Minimises |f|^2, for any number of equations. Each step solves min |J s - f|^2 + damping |D s|^2 through
/// QR (Moré 1978). A step that is refused counts as an iteration.
template <class Space>
struct LevenbergMarquardt {
    using Real = typename Space::Real;
    using Mask = typename Space::Mask;
    using Scalar = typename Space::Scalar;

    static constexpr double first_damping = 1e-3;
    static constexpr double least_gain = 1e-4;  ///< Of the decrease that the linear model predicts.
    static constexpr double poor_gain = 0.25;
    static constexpr double good_gain = 0.75;

    typename Space::Point scaling;
    Real damping = Real(0);
    Real growth = Real(0);  ///< Of the damping at the next refusal. It doubles, so that few refusals suffice.

    RS_INLINE explicit LevenbergMarquardt(Space& space) : scaling(space.point()) {}

    RS_INLINE Progress<Mask> step(Space space, const Settings<Scalar>& settings, typename Space::Point& x,
                                  const Mask& first) {
        auto f = space.values();
        auto jacobian = space.jacobian();
        space.linearize(x, f, jacobian);
        update_scaling(space, jacobian, first, scaling);
        damping = select(first, Real(first_damping), damping);
        growth = select(first, Real(4), growth);
        const Real merit = squared_norm(space.equations, f);

        auto diagonal = space.point();
        auto scratch = space.point();
        auto move = space.point();
        auto dense = space.dense(jacobian);
        auto triangle = space.square_matrix();
        const Real root_damping = library::sqrt(damping);
        each(space.unknowns, [&](int j) RS_LAMBDA { diagonal[j] = root_damping * scaling[j]; });
        const Real reached =
            qr_least_squares(space.equations, space.unknowns, dense, f, diagonal, triangle, scratch, move);
        const Real predicted =
            reached + sum(space.unknowns, [&](int j) RS_LAMBDA { return square(diagonal[j] * move[j]); });
        const Mask usable = is_finite(merit) && is_finite(predicted) && merit > Real(0);
        const Mask small = usable && is_small(space, settings, x, move);

        try_step(space, settings, x, move, scratch, f);
        const Real decrease = merit - squared_norm(space.equations, f);
        const Mask gains = usable && decrease >= Real(least_gain) * predicted;
        accept(space, gains, scratch, x);
        const Real factor = select(decrease >= Real(good_gain) * predicted, Real(0.1),
                                   select(decrease >= Real(poor_gain) * predicted, Real(0.7), Real(2)));
        damping = larger(damping * select(gains, factor, growth), square(Real(Limits<Scalar>::epsilon)));
        growth = select(gains, Real(4), Real(2) * growth);

        // With more equations than unknowns a minimum is a result too, and the host tells it from a root.
        const Mask arrives = Mask(space.equations > space.unknowns) || predicted >= Real(least_gain) * merit;
        return {small && arrives, small && !arrives, !usable};
    }
};

}  // namespace rootsweep::kernel
