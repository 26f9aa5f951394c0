#pragma once

#include "kernel/method.hpp"

namespace rootsweep::kernel {

/// Powell's dogleg trust region (1970) with variable scaling. Lengths are those of scaled steps.
/// The exact Jacobian is cheap here, so every iteration takes a new one in place of Broyden's update.
///
/// Unknowns are scaled by their ranges at first. Where descent stalls, it leaps by a whole Newton step and
/// starts afresh with Moré's scaling, a few times: either scaling alone fails where the other succeeds.
template <class Space>
struct Hybrid {
    using Real = typename Space::Real;
    using Mask = typename Space::Mask;
    using Point = typename Space::Point;

    static constexpr double first_radius = 100;  ///< Times the length of the start.
    static constexpr double least_gain = 1e-4;   ///< Of the decrease that the linear model predicts.
    static constexpr double poor_gain = 0.1;
    static constexpr double good_gain = 0.5;
    static constexpr double slow_decrease = 1e-3;
    static constexpr double most_slow_steps = 5;
    static constexpr double most_leaps = 3;
    static constexpr int most_trials = 40;

    Point scaling;
    Real radius = Real(0);
    Real slow_steps = Real(0);
    Real leaps = Real(0);
    Mask leaps_next = false;
    Mask has_leapt = false;

    RS_INLINE explicit Hybrid(Space& space) : scaling(space.point()) {}

    /// The linear model along the two directions that span every dogleg step.
    struct Model {
        Real merit;      ///< |f|^2
        Real slope;      ///< f . J d, for the steepest direction d of length 1
        Real curvature;  ///< |J d|^2
        Real newton_length;
        Real overlap;  ///< Newton's step . d
        Mask has_newton;
    };

    /// `steepest` times d plus `newton` times Newton's step.
    struct Mix {
        Real steepest;
        Real newton;
        Real length;
    };

    static RS_INLINE Mix dogleg(const Model& model, const Real& radius) {
        const Real cauchy = model.slope / model.curvature;
        // Where the line from the Cauchy point to Newton's point meets the boundary.
        const Real a = square(model.newton_length) - Real(2) * cauchy * model.overlap + square(cauchy);
        const Real b = cauchy * (model.overlap - cauchy);
        const Real c = (radius - cauchy) * (radius + cauchy);
        const Real share = c / (b + library::sqrt(square(b) + a * c));
        const Mask whole = model.has_newton && model.newton_length <= radius;
        const Mask bent = model.has_newton && cauchy < radius && is_finite(share);
        const Real straight = smaller(cauchy, radius);
        return {select(whole, Real(0), select(bent, (Real(1) - share) * cauchy, straight)),
                select(whole, Real(1), select(bent, share, Real(0))),
                select(whole, model.newton_length, select(bent, radius, straight))};
    }

    static RS_INLINE Real predicted_decrease(const Model& model, const Mix& mix) {
        const Real rest = Real(1) - mix.newton;
        return mix.newton * (Real(1) + rest) * model.merit +
               mix.steepest * (Real(2) * rest * model.slope - mix.steepest * model.curvature);
    }

    RS_INLINE Model build_model(Space space, const Settings<typename Space::Scalar>& settings, const Point& x,
                                const Mask& fresh, Point& steepest, Point& newton) {
        auto f = space.values();
        auto image = space.values();
        auto jacobian = space.jacobian();
        space.linearize(x, f, jacobian);
        if (any(leaps > Real(0))) update_scaling(space, jacobian, fresh, scaling);
        if (any(fresh || leaps > Real(0))) {
            each(space.unknowns, [&](int j) RS_LAMBDA {
                const Real by_range =
                    Real(settings.tolerance * reciprocal(settings.scales[j].negligible_step));
                scaling[j] = select(leaps > Real(0), scaling[j], by_range);
            });
        }
        Model model;
        model.merit = squared_norm(space.equations, f);

        each(space.unknowns, [&](int j) RS_LAMBDA { steepest[j] = Real(0); });
        space.by_columns(jacobian, [&](int i, int j, const Real& entry)
                                       RS_LAMBDA { steepest[j] = steepest[j] + entry * f[i]; });
        each(space.unknowns, [&](int j) RS_LAMBDA { steepest[j] = steepest[j] * reciprocal(scaling[j]); });
        model.slope = library::sqrt(squared_norm(space.unknowns, steepest));
        const Real inverse_slope = reciprocal(model.slope);
        each(space.unknowns,
             [&](int j) RS_LAMBDA { steepest[j] = steepest[j] * reciprocal(scaling[j]) * inverse_slope; });
        each(space.equations, [&](int i) RS_LAMBDA { image[i] = Real(0); });
        space.by_rows(jacobian, [&](int i, int j, const Real& entry)
                                    RS_LAMBDA { image[i] = image[i] + entry * steepest[j]; });
        model.curvature = squared_norm(space.equations, image);

        space.solve(x, jacobian, f, newton);
        model.newton_length = library::sqrt(
            sum(space.unknowns, [&](int j) RS_LAMBDA { return square(scaling[j] * newton[j]); }));
        model.has_newton = is_finite(model.newton_length);
        each(space.unknowns,
             [&](int j) RS_LAMBDA { newton[j] = select(model.has_newton, newton[j], Real(0)); });
        model.overlap = sum(space.unknowns,
                            [&](int j) RS_LAMBDA { return square(scaling[j]) * newton[j] * steepest[j]; });
        return model;
    }

    RS_INLINE Progress<Mask> step(Space space, const Settings<typename Space::Scalar>& settings, Point& x,
                                  const Mask& first) {
        auto steepest = space.point();
        auto newton = space.point();
        const Mask leaping = !first && leaps_next;
        const Mask fresh = first || has_leapt;
        leaps = select(first, Real(0), leaps);
        const Model model = build_model(space, settings, x, fresh, steepest, newton);
        const Mask usable = is_finite(model.merit) && is_finite(model.curvature) && model.curvature > Real(0);
        if (any(fresh || leaping)) {
            const Real size = library::sqrt(
                sum(space.unknowns, [&](int j) RS_LAMBDA { return square(scaling[j] * x[j]); }));
            const Real unbounded = Real(Limits<typename Space::Scalar>::largest);
            radius = select(fresh || leaping,
                            select(fresh && size > Real(0), Real(first_radius) * size, unbounded), radius);
            slow_steps = select(fresh || leaping, Real(0), slow_steps);
        }

        auto move = space.point();
        auto trial = space.point();
        auto f = space.values();
        Mask searching = usable;
        Mask converged = false;
        Mask stalled = false;
        RS_ROLLED
        for (int trials = 0; trials < most_trials && any(searching); ++trials) {
            const Mix mix = dogleg(model, radius);
            each(space.unknowns,
                 [&](int j) RS_LAMBDA { move[j] = mix.steepest * steepest[j] + mix.newton * newton[j]; });
            try_step(space, settings, x, move, trial, f);
            const Real decrease = model.merit - squared_norm(space.equations, f);
            const Real predicted = predicted_decrease(model, mix);
            // A small step is convergence only if the model says that it removes the residual.
            const Mask small = searching && is_small(space, settings, x, move);
            const Mask arrives = small && predicted >= Real(good_gain) * model.merit;
            const Mask gains =
                searching && (decrease >= Real(least_gain) * predicted || (leaping && is_finite(decrease)));
            accept(space, gains || (arrives && is_finite(decrease)), trial, x);

            const Real grown =
                select(decrease >= Real(good_gain) * predicted, larger(radius, Real(2) * mix.length), radius);
            const Real resized =
                select(decrease >= Real(poor_gain) * predicted, grown, Real(0.5) * mix.length);
            radius = select(searching, resized, radius);
            const Mask slow = decrease < Real(slow_decrease) * model.merit;
            slow_steps = select(gains, select(slow, slow_steps + Real(1), Real(0)), slow_steps);
            converged = converged || arrives;
            stalled = stalled || (small && !gains);
            searching = searching && !gains && !small;
        }
        stalled = !converged && (stalled || slow_steps >= Real(most_slow_steps));
        leaps_next = stalled && !leaping && model.has_newton && leaps < Real(most_leaps);
        has_leapt = leaping;
        leaps = select(leaping, leaps + Real(1), leaps);
        return {converged, stalled && !leaps_next, !usable};
    }
};

}  // namespace rootsweep::kernel
