#pragma once

// Follows a model through the experiments of a fit, with the flows' own integrator, switches and events.
//
// The numbers carry their derivatives by some of the unknowns, and compare by their values alone: they are a
// `Bundle` in compiled code, and dual numbers on the host. A step that ends on a switching surface has a
// length with derivatives of its own, so the time of a dose or a threshold can be fitted too.
//
// The unknowns range over many decades, so no size is known beforehand. A state's errors count against its
// size and a small share of its largest size so far, which frees them of units.

#include "kernel/methods/flow.hpp"
#include "kernel/simulation/schedule.hpp"

namespace rootsweep::kernel {

template <class Space, class Error>
RS_INLINE double course_error(const Space& space, double tolerance, const typename Space::Point& x,
                              const typename Space::Point& trial, const Error& error) {
    const double total = sum(space.unknowns, [&](int i) RS_LAMBDA {
        const double size = larger(magnitude(leading(x[i])), magnitude(leading(trial[i])));
        return square(leading(error(i)) * reciprocal(size + space.floors[i]));
    });
    return Space::Real::agreed(total * reciprocal(square(tolerance) * int(space.unknowns)));
}

/// How closely a simulation follows the model, and how long it may try.
struct Accuracy {
    double tolerance;
    double step_allowance;  ///< A factor on the usual number of steps.
};

/// One experiment. Its methods return false if it cannot go on.
template <class Space>
class Course {
public:
    using Real = typename Space::Real;
    using Point = typename Space::Point;

    Point x;
    typename Space::Sizes peaks;

    RS_INLINE Course(Space space, Accuracy accuracy, const Schedule& schedule)
        : x(space.point()), peaks(space.sizes()), space_(space), integrator_(space_) {
        settings_.tolerance = accuracy.tolerance;
        settings_.watch.rules.has_algebraic = space.has_algebraic();
        settings_.watch.rules.has_switches = space.has_switches();
        time_scale_ = schedule.time_scale;
        // A method of order 4 takes steps in proportion to this.
        const double fineness = reciprocal_root(library::sqrt(accuracy.tolerance));
        steps_left_ = accuracy.step_allowance *
                      (2.0 * schedule.stop_count + usual_steps * schedule.experiment_count * fineness);
        late_steps_ = steps_left_ / 2;
        steps_at_corner_ = accuracy.step_allowance * fineness / 4;
    }

    /// From `x` at time 0. While it `settles` into the steady state, the clock stands and no event fires.
    RS_INLINE bool begin(bool settles) {
        settles_ = settles;
        time_ = Real(0);
        length_ = 0;
        note_peaks();
        set_floors(false);
        if (!integrator_.begin(space_, settings_, x, true)) return false;
        if constexpr (Space::may_have_events) {
            events_.begin(true);
            if (has_events()) {
                Point before = x;
                return fire(before, x, Occasion::start);
            }
        }
        return true;
    }

    /// After a corner of the forcings.
    RS_INLINE bool resume() {
        steps_left_ += steps_at_corner_;
        return integrator_.begin(space_, settings_, x, true);
    }

    /// To this time, or to rest if it is the `steady_time`.
    RS_INLINE bool advance(double until) {
        const double tolerance = settings_.tolerance;
        const bool seeks_rest = until >= steady_time;
        const double birth = 2 * tolerance * (seeks_rest ? time_scale_ : until - value_of(time_));
        if (length_ == 0) length_ = birth;
        auto trial = space_.point();
        bool has_left_domain = false;
        RS_ROLLED
        while (time_ < Real(until)) {
            if (--steps_left_ < 0) return false;
            const Real rest = Real(until) - time_;
            // The switches and the events limit the stretched step, which might otherwise pass one for ever.
            const Real wanted(Real(longest_stretch * length_) >= rest ? longest_stretch * length_ : length_);
            Real h = until_switch(space_, settings_, x, wanted);
            if constexpr (Space::may_have_events) {
                if (has_events()) h = events_.limit(settings_, h, wanted);
            }
            bool is_cut = Space::may_switch && h < wanted;
            const bool lands = h >= rest;
            if (lands) h = rest;
            const double length = value_of(h);
            set_floors(length <= birth);
            double error = leading(integrator_.attempt(space_, settings_, x, h, trial));
            const Real arrival = lands ? Real(until) : time_ + h;
            if (space_.has_clock() && !settles_) trial[int(space_.unknowns) - 1] = arrival;
            bool stands = error <= 1;
            bool has_jumped = false;
            if constexpr (Space::may_have_events) {
                if (has_events() && stands) {
                    const auto review = events_.review(space_, settings_, x, trial, h, wanted, true);
                    error = only_if(!review.is_undefined, error);
                    stands = review.stands;
                    has_jumped = review.fires;
                    is_cut = is_cut || review.fires || !stands;
                    if (review.fires && !fire(x, trial, Occasion::step)) return false;
                }
            }
            const double proposed = length * step_factor(error);
            length_ = error <= 1 && (is_cut || lands) ? larger(length_, proposed) : proposed;
            if (!stands) {
                has_left_domain = has_left_domain || !(error < Limits<double>::largest);
                if (length_ < shortest_share * tolerance * value_of(time_) + shortest_step * birth)
                    return false;
                continue;
            }
            const bool rests = seeks_rest && !is_cut && is_at_rest(trial, length, value_of(arrival));
            if (space_.has_roots())
                keep_signs(trial, (has_left_domain || is_cut) && !has_jumped &&
                                      length < tolerance * value_of(time_));
            accept(space_, true, trial, x);
            time_ = rests ? Real(until) : arrival;
            // A state that a switch sets going is not born until the switch is safely behind.
            if (!is_cut || length > birth) note_peaks();
        }
        return true;
    }

private:
    /// For each experiment at a tolerance of 1. A start that needs far more is a hopeless one, as a rule.
    static constexpr double usual_steps = 60;
    /// A step grows by this much to land on a stop, which spares a short one after it.
    static constexpr double longest_stretch = 1.1;
    /// Of the time, times the tolerance. Steps shrink below it where a state blows up.
    static constexpr double shortest_share = 1e-6;
    /// Of a state's peak, times the tolerance. Below it, its decay is not followed digit by digit.
    static constexpr double floor_share = 30;
    /// A slow drift looks like rest at first, so rest counts only after this many times the data's span.
    static constexpr double spans_before_rest = 1e4;

    static RS_INLINE double value_of(const Real& a) { return Real::agreed(leading(a)); }

    RS_INLINE bool has_events() const { return space_.has_events() && !settles_; }

    RS_INLINE void note_peaks() {
        each(space_.unknowns,
             [&](int i) RS_LAMBDA { peaks[i] = larger(magnitude(leading(x[i])), peaks[i]); });
    }

    /// A state that rises from nothing as a high power of the time has no correct digit after any first step,
    /// so a very short one is let pass. One that is only the rounding error of others would take steps
    /// without end, so when they run low that error is allowed for.
    RS_INLINE void set_floors(bool allows_births) {
        constexpr double tiny = 1e-300;
        double least = tiny;
        if (steps_left_ < late_steps_) {
            each(space_.unknowns, [&](int i) RS_LAMBDA {
                if (!space_.has_clock() || i + 1 < int(space_.unknowns)) least = larger(least, peaks[i]);
            });
            least = tiny + least * Limits<double>::epsilon * reciprocal(settings_.tolerance);
        }
        each(space_.unknowns, [&](int i) RS_LAMBDA {
            space_.floors[i] = allows_births && peaks[i] == 0
                                   ? 1 / tiny
                                   : floor_share * settings_.tolerance * peaks[i] + least;
        });
    }

    /// What decays to nothing may come out a little below it, where a power of it has no value. Under a power
    /// below 1 a state runs out in a finite time, and steps are `cornered` as they close in on that.
    RS_INLINE void keep_signs(Point& trial, bool is_cornered) const {
        constexpr double quick_fall = 0.9;
        const auto dips = [&](int i) RS_LAMBDA {
            const double next = leading(trial[i]);
            const double floor = floor_share * settings_.tolerance * peaks[i];
            return leading(x[i]) >= 0 &&
                   (is_cornered ? next < quick_fall * leading(x[i]) && magnitude(next) < floor
                                : next < 0 && -next < settings_.tolerance * floor);
        };
        if (Real::agreed(all(space_.unknowns, [&](int i) RS_LAMBDA { return !dips(i); }))) return;
        each(space_.unknowns, [&](int i) RS_LAMBDA {
            if (Real::agreed(dips(i))) trial[i] = Real(0);
        });
    }

    RS_INLINE bool is_at_rest(const Point& trial, double length, double time) const {
        // Over such long steps, rounding moves a conserved total by about this share.
        constexpr double least_move = 1e-8;
        const double move = larger(settings_.tolerance, least_move) * length / time;
        return time >= spans_before_rest * time_scale_ &&
               Real::agreed(all(space_.unknowns, [&](int i) RS_LAMBDA {
                   return (space_.has_clock() && i + 1 == int(space_.unknowns)) ||
                          magnitude(leading(trial[i]) - leading(x[i])) <=
                              move * (magnitude(leading(x[i])) + space_.floors[i]);
               }));
    }

    RS_INLINE bool fire(Point& before, Point& after, Occasion occasion) {
        const auto restart = [&](const Space& space, Point& state, bool lanes)
                                 RS_LAMBDA { return integrator_.begin(space, settings_, state, lanes); };
        const bool fails = events_.fire(space_, settings_, before, after, occasion, true, restart);
        return !fails;
    }

    Space space_;
    Settings<double> settings_{};
    RosenbrockBy<Space, RodasP> integrator_;
    Events<Space> events_;
    Real time_ = Real(0);
    double length_ = 0;  // Of the next step.
    double time_scale_;
    double steps_left_;
    double late_steps_;
    double steps_at_corner_;
    bool settles_ = false;
};

/// The unknowns, with the nudge of each dynamic one and its inverse. A pass varies those from `first` on.
struct Variation {
    const double* x;
    const double* nudges;
    const double* inverse_nudges;
    int first;
};

/// Runs all experiments, and writes `states` as the Schedule says. The `Model` has the counts of
/// model/simulation.hpp, makes a space with its uniforms and floors, and has `prepare`, which computes those
/// uniforms and the initial values.
template <class Model>
RS_NOINLINE bool simulate(const Model& model, const Schedule& schedule, Accuracy accuracy,
                          const Variation& variation, double* states) {
    using Real = typename Model::Real;
    const int dynamic = model.dynamic();
    const int left = dynamic - variation.first;
    const int count = left < Real::directions ? left : Real::directions;
    auto inputs = model.inputs();
    auto uniforms = model.uniforms();
    auto floors = model.floors();
    each(Rolled{dynamic}, [&](int k) RS_LAMBDA {
        inputs[k] =
            Real::unknown(variation.x[schedule.unknowns[k]], k - variation.first, variation.nudges[k]);
    });
    const auto space = model.space(&uniforms[0], &floors[0]);
    Course<typename Model::Space> course(space, accuracy, schedule);
    auto steady = space.point();
    auto steady_peaks = space.sizes();
    RS_ROLLED
    for (u32 at = 0; at < schedule.experiment_count; ++at) {
        const Experiment experiment = schedule.experiments[at];
        const auto take_settings = [&](u32 row) RS_LAMBDA {
            each(Rolled{model.columns()}, [&](int k) RS_LAMBDA {
                inputs[dynamic + k] = Real(schedule.settings[row * model.columns() + k]);
            });
        };
        take_settings(model.has_forcings() ? experiment.first_stop : at);
        // One loop serves the way to the steady state too, so that the step is compiled once.
        const int legs = int(experiment.end_stop - experiment.first_stop);
        RS_ROLLED
        for (int leg = model.starts_steady() && !experiment.shares_steady_state ? -1 : 0; leg < legs; ++leg) {
            if (leg <= 0) {
                inputs[dynamic + model.columns()] = Real(leg < 0 ? 1 : 0);
                model.prepare(&inputs[0], &uniforms[0], course.x);
                const bool is_steady = model.starts_steady() && leg == 0;
                each(space.unknowns, [&](int i) RS_LAMBDA {
                    const bool is_kept = is_steady && !(space.has_clock() && i + 1 == int(space.unknowns));
                    if (is_kept) course.x[i] = steady[i];
                    course.peaks[i] = is_kept ? steady_peaks[i] : 0;
                });
                if (!course.begin(leg < 0)) return false;
            }
            const u32 stop = experiment.first_stop + leg;
            if (model.has_forcings() && leg > 0) {
                take_settings(stop);
                auto initial_values = space.point();
                model.prepare(&inputs[0], &uniforms[0], initial_values);
                if (!course.resume()) return false;
            }
            if (!course.advance(leg < 0 ? steady_time : smaller(schedule.times[stop], steady_time)))
                return false;
            if (leg < 0) {
                steady = course.x;
                steady_peaks = course.peaks;
                continue;
            }
            double* place = states + u64(stop) * model.observed() * (1 + dynamic);
            model.each_observed(course.x, [&](const Real& state) RS_LAMBDA {
                state.write(place[0], place + 1 + variation.first, count,
                            variation.inverse_nudges + variation.first);
                place += 1 + dynamic;
            });
        }
    }
    return true;
}

}  // namespace rootsweep::kernel
