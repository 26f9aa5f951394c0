#pragma once

// Finds the moments at which events fire, and applies them. The kernels and the host both step through this.
//
// The space gives two formulas of a pair of states (codegen/event_formulas.hpp): whether a condition has
// become true between them, and the state after the events that have. So nothing is remembered for each
// event, and an orbit can be taken up again from any of its states.
//
// The conditions' surfaces are among the switching surfaces, so steps close in on them by Newton's method. A
// step that still passes one is taken back, and halved. Only a step that is within the tolerance may fire.

#include "kernel/integrators.hpp"

namespace rootsweep::kernel {

/// What has led from the first state of a pair to the second.
enum class Occasion { step, jump, start };

/// Events that set each other off for longer than this, with no time between them, never end.
inline constexpr int most_chained_events = 64;
/// Events pile up, as a ball's bounces do, when the time between them has shrunk this many times in a row,
/// to this many tolerances of what it was. A little later they could no longer be told apart.
inline constexpr int shrinkings_of_pile = 4;
inline constexpr double tolerances_of_pile = 1000;
inline constexpr double widest_pile = 1e-3;

template <class Space>
struct Events {
    using Real = typename Space::Real;
    using Mask = typename Space::Mask;
    using Point = typename Space::Point;

    struct Review {
        Mask stands;  ///< Otherwise the step is taken back.
        Mask fires;
        Mask is_undefined;
    };

    Real bracket = Real(0);  ///< If positive, an event is known to come within this time.
    Real quiet = Real(0);    ///< The time since the last event,
    Real last_quiet = Real(0);
    Real longest_quiet = Real(0);  ///< and what that was before it began to shrink.
    Real shrinkings = Real(0);

    RS_INLINE void begin(const Mask& lanes) {
        bracket = select(lanes, Real(0), bracket);
        quiet = select(lanes, Real(0), quiet);
        last_quiet = select(lanes, Real(0), last_quiet);
        shrinkings = select(lanes, Real(0), shrinkings);
    }

    /// The step to try. The error allows the `wanted` one, and the switching surfaces allow h.
    RS_INLINE Real limit(const Settings<double>& settings, const Real& h, const Real& wanted) const {
        const Real precision = Real(settings.tolerance) * wanted;
        // A step across a surface must end clear of it, or rounding would decide on which side it is.
        const Real clear = select(h <= Real(2) * precision, h + Real(1.0 / 16) * precision, h);
        const Real part = select(bracket > precision, Real(0.5), Real(2)) * bracket;
        return smaller(select(bracket > Real(0) && clear >= bracket, part, clear), wanted);
    }

    /// Of the steps from x to `trial` in `lanes`, whose errors are small enough.
    RS_INLINE Review review(Space space, const Settings<double>& settings, const Point& x, const Point& trial,
                            const Real& h, const Real& wanted, const Mask& lanes) {
        auto truth = space.values();
        space.fires(x, trial, Real(double(Occasion::step)), truth);
        const Mask passes = lanes && truth[0] == Real(1);
        const Mask is_undefined = lanes && !is_defined(truth[0]);
        const Real precision = Real(settings.tolerance) * wanted;
        Mask fires = passes;
        if (any(passes)) {
            const auto move = [&](int i) RS_LAMBDA { return trial[i] - x[i]; };
            const Real size = mean_square_error(space, settings, x, trial, move);
            fires = passes && (h <= Real(3) * precision || size <= Real(1));
        }
        const Mask stands = lanes && !is_undefined && (fires || !passes);
        bracket =
            select(stands, select(bracket > precision, bracket - h, Real(0)), select(passes, h, bracket));
        // The step after an event is short, so that a condition is seen to be false before it is true again.
        bracket = select(fires, precision, bracket);
        quiet = select(stands, quiet + h, quiet);
        return {stands, fires, is_undefined};
    }

    /// Applies to x the events between `before` and x, and those that they set off. `before` is overwritten.
    /// `restart(space, x, lanes)` is the integrator's `begin`. Returns the lanes that cannot go on.
    template <class Restart>
    RS_INLINE Mask fire(Space space, const Settings<double>& settings, Point& before, Point& x,
                        Occasion occasion, const Mask& lanes, const Restart& restart) {
        auto after = space.point();
        auto truth = space.values();
        Mask failed = occasion == Occasion::step ? pile_up(settings, lanes) : Mask(false);
        Mask firing = lanes && !failed;
        RS_ROLLED
        for (int count = 0; count < most_chained_events && any(firing); ++count) {
            space.jump(before, x, Real(double(count == 0 ? occasion : Occasion::jump)), after);
            const Mask is_usable = all_finite(space.unknowns, after);
            accept(space, firing, x, before);
            accept(space, firing && is_usable, after, x);
            const Mask is_consistent = restart(space, x, firing);
            failed = failed || (firing && !(is_usable && is_consistent));
            space.fires(before, x, Real(double(Occasion::jump)), truth);
            firing = firing && !failed && truth[0] == Real(1);
        }
        return failed || firing;
    }

private:
    RS_INLINE Mask pile_up(const Settings<double>& settings, const Mask& lanes) {
        const Mask shrinks = quiet < last_quiet;
        shrinkings = select(lanes, select(shrinks, shrinkings + Real(1), Real(0)), shrinkings);
        longest_quiet = select(lanes && !shrinks, quiet, longest_quiet);
        last_quiet = select(lanes, quiet, last_quiet);
        quiet = select(lanes, Real(0), quiet);
        const Real share = smaller(Real(tolerances_of_pile * settings.tolerance), Real(widest_pile));
        return lanes && shrinkings >= Real(shrinkings_of_pile) && last_quiet < share * longest_quiet;
    }
};

}  // namespace rootsweep::kernel
