#pragma once

#include "kernel/events.hpp"
#include "kernel/watcher.hpp"

namespace rootsweep::kernel {

/// One iteration of a flow is this many attempts at a step, and then one look at the traps.
inline constexpr int steps_between_looks = 4;
/// A step this much shorter than the first shows that the rates have no bound there, or no value.
inline constexpr double shortest_step = 1e-30;
/// Until a forcing has died down, no step is longer than this share of its time, lest a pulse be missed.
inline constexpr double longest_blind_step = 1.0 / 256;

/// The step that crosses a switching surface is this many times as long as one that ends just before it.
inline constexpr double crossing_step = 1 + 1.0 / 1024;
/// A start is at rest when at its speed it would move less than this share of its size in all its time so
/// far. The first looks do not count, since the steps are still growing.
inline constexpr double resting_move = 1e-9;
inline constexpr int looks_before_rest = 12;

/// Of one coordinate, after a step of length h. A population that grows from next to nothing is not at rest.
template <class Real>
RS_INLINE MaskOf<Real> is_at_rest(const WatchedAxisOf<ScalarOf<Real>>& axis, const Real& from, const Real& to,
                                  const Real& h, const Real& time) {
    const Real least =
        select(magnitude(to) > magnitude(from), Real(axis.error_floor), Real(axis.least_scale));
    return magnitude(to - from) * time <= Real(resting_move) * h * (size_on(axis, from) + least);
}

/// Cuts a step of this length short at the next switching surface. A few such steps come so near to it that
/// one more can cross it within the tolerance, however the rates jump there.
template <class Space, class Real>
RS_INLINE Real until_switch(Space space, const Settings<typename Space::Scalar>& settings,
                            const typename Space::Point& x, const Real& length) {
    if constexpr (Space::may_switch) {
        if (settings.watch.rules.has_switches) {
            auto time = space.values();
            space.time_to_switch(x, time);
            const Real cut =
                select(time[0] > Real(settings.tolerance) * length, time[0], Real(crossing_step) * time[0]);
            return select(cut < length, cut, length);
        }
    }
    return length;
}

/// Follows x' = f(x) in time, with steps of its own choosing, until an attractor has caught it.
template <class Space, template <class> class Integrator>
struct FlowBy {
    using Real = typename Space::Real;
    using Mask = typename Space::Mask;

    Integrator<Space> integrator;
    Watcher<Space> watcher;
    Events<Space> events;
    Real length = Real(0);  ///< Of the next step.
    Real time = Real(0);
    Real next_stop = Real(0);
    Real looks = Real(0);

    RS_INLINE explicit FlowBy(Space& space) : integrator(space) {}

    RS_INLINE Progress<Mask> step(Space space, const Settings<typename Space::Scalar>& settings,
                                  typename Space::Point& x, const Mask& first) {
        const WatchTableOf<ScalarOf<Real>>& watch = settings.watch;
        const WatchRulesOf<ScalarOf<Real>>& rules = watch.rules;
        if (any(first)) begin(space, settings, x, first);

        auto trial = space.point();
        Mask moving = watcher.is_open();
        Mask rests = false;
        Mask met_undefined = false;
        RS_ROLLED
        for (int count = 0; count < steps_between_looks && any(moving); ++count) {
            Real h = select(time < Real(rules.blind_until),
                            smaller(length, Real(longest_blind_step) * Real(rules.blind_until)), length);
            const Real wanted = h;
            h = until_switch(space, settings, x, h);
            if constexpr (Space::may_have_events) {
                if (rules.has_events) h = events.limit(settings, h, wanted);
            }
            Mask is_cut = h < wanted;
            const Mask lands = h >= next_stop - time;
            h = select(lands, next_stop - time, h);
            Real error = integrator.attempt(space, settings, x, h, trial);
            Mask succeeds = moving && error <= Real(1);
            [[maybe_unused]] Mask fires = false;
            if constexpr (Space::may_have_events) {
                if (rules.has_events) {
                    if (rules.period != 0) set_time(space, lands, rules.period + rules.first_phase, trial);
                    const auto review = events.review(space, settings, x, trial, h, wanted, succeeds);
                    is_cut = is_cut || review.fires || (succeeds && !review.stands);
                    error = only_if(!review.is_undefined, error);
                    succeeds = review.stands;
                    fires = review.fires;
                }
            }
            met_undefined = met_undefined || (moving && !is_defined(error));
            if (count + 1 == steps_between_looks) {
                rests = succeeds && !is_cut && all(space.unknowns, [&](int i) RS_LAMBDA {
                            return is_at_rest<Real>(watch.axes[i], x[i], trial[i], h, time);
                        });
            }
            integrator.accept(space, succeeds);
            if constexpr (Space::may_have_events) {
                if (any(fires)) fire(space, settings, x, trial, Occasion::step, fires);
            }
            accept(space, succeeds, trial, x);
            time = select(succeeds, select(lands, next_stop, time + h), time);
            moving = moving && !(succeeds && lands);
            length = select(moving && !(error <= Real(1) && is_cut), h * step_factor(error), length);
        }

        const Mask has_landed = !moving;
        looks = looks + Real(1);
        if (rules.period != 0) {
            set_time(space, has_landed, rules.first_phase, x);
            next_stop = select(has_landed, next_stop + Real(rules.period), next_stop);
            // The rates may jump where the period begins again.
            if constexpr (Space::may_switch) {
                if (rules.has_switches && any(has_landed)) integrator.begin(space, settings, x, has_landed);
            }
        }
        watcher.look(space.unknowns, watch, x, time,
                     rules.period != 0 ? has_landed : Mask(time >= Real(rules.blind_until)));
        watcher.end(rests && looks > Real(looks_before_rest) && time > Real(rules.blind_until),
                    verdict_for(Outcome::stalled));
        const Mask is_stuck = length < Real(shortest_step) * Real(rules.first_step);
        watcher.end(is_stuck && met_undefined, verdict_for(Outcome::domain));
        watcher.end(is_stuck, verdict_for(Outcome::singular));
        return {false,
                !watcher.is_open() ||
                    (has_landed && next_stop + Real(rules.period / 2) >= Real(rules.until + rules.period)),
                false};
    }

private:
    using Point = typename Space::Point;

    static RS_INLINE void set_time(const Space& space, const Mask& lanes, ScalarOf<Real> value, Point& x) {
        each(int(space.unknowns) - 1, space.unknowns,
             [&](int i) RS_LAMBDA { x[i] = select(lanes, Real(value), x[i]); });
    }

    RS_INLINE void fire(const Space& space, const Settings<typename Space::Scalar>& settings, Point& before,
                        Point& x, Occasion occasion, const Mask& lanes) {
        const auto restart = [&](const Space& rest, Point& state, const Mask& moved)
                                 RS_LAMBDA { return integrator.begin(rest, settings, state, moved); };
        watcher.end(events.fire(space, settings, before, x, occasion, lanes, restart),
                    verdict_for(Outcome::singular));
    }

    RS_INLINE void begin(Space space, const Settings<typename Space::Scalar>& settings,
                         typename Space::Point& x, const Mask& lanes) {
        const WatchTableOf<ScalarOf<Real>>& watch = settings.watch;
        watcher.begin(lanes);
        length = select(lanes, Real(watch.rules.first_step), length);
        time = select(lanes, Real(0), time);
        next_stop =
            select(lanes, Real(watch.rules.period != 0 ? watch.rules.period : watch.rules.until), next_stop);
        looks = select(lanes, Real(0), looks);
        const Mask is_consistent = integrator.begin(space, settings, x, lanes);
        if (watch.rules.has_algebraic) watcher.end(lanes && !is_consistent, verdict_for(Outcome::singular));
        watcher.check_conditions(space, watch, x, lanes);
        if (watch.rules.has_algebraic) check_box(space, watch, x, lanes);
        if constexpr (Space::may_have_events) {
            events.begin(lanes);
            if (!watch.rules.fires_at_start) return;
            auto before = space.point();
            each(space.unknowns, [&](int i) RS_LAMBDA { before[i] = x[i]; });
            fire(space, settings, before, x, Occasion::start, lanes);
        }
    }

    RS_INLINE void check_box(const Space& space, const WatchTableOf<ScalarOf<Real>>& watch, const Point& x,
                             const Mask& lanes) {
        watcher.end(lanes && !all(space.unknowns,
                                  [&](int i) RS_LAMBDA {
                                      return x[i] >= Real(watch.axes[i].low) &&
                                             x[i] <= Real(watch.axes[i].high);
                                  }),
                    verdict_for(Outcome::outside));
    }
};

template <class Space>
using Flow = FlowBy<Space, DormandPrince>;
template <class Space>
using StiffFlow = FlowBy<Space, Rosenbrock>;

}  // namespace rootsweep::kernel
