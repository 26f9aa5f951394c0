#pragma once

// Tells when an orbit has been caught by an attractor, or has escaped.
//
// A method that watches has a member `watcher`, whose `verdict` the sweep records in place of a label.

#include "kernel/method.hpp"

namespace rootsweep::kernel {

/// An attractor's id is its own verdict, and an outcome's is negative.
RS_INLINE double verdict_for(Outcome outcome) {
    return -1.0 - int(outcome);
}

/// The key's place in a hash table, or the empty place where it belongs.
RS_INLINE u32 place_of_cell(const double* table, u32 mask, double key) {
    u32 place = u32(u64(static_cast<long long>(key)) * 0x9E3779B97F4A7C15ULL >> 40) & mask;
    while (table[place] != key && table[place] != no_cell) place = (place + 1) & mask;
    return place;
}

/// The coordinate from a trap's centre, in its radii, and the short way round.
template <class Real>
RS_INLINE Real trap_coordinate(const Real& x, const TrapAxisOf<ScalarOf<Real>>& trap,
                               const WatchedAxisOf<ScalarOf<Real>>& axis, bool has_period) {
    Real gap = x - Real(trap.centre);
    if (has_period && axis.period != 0)
        gap = gap - Real(axis.period) * library::floor(gap * Real(1 / axis.period) + Real(0.5));
    return gap * Real(trap.inverse_radius);
}

template <class Real>
RS_INLINE Real cell_coordinate(const Real& in_radii, const TrapAxisOf<ScalarOf<Real>>& trap) {
    return library::floor(in_radii * Real(trap.cells_in_radius) + Real(0.5));
}

template <class Space>
struct Watcher {
    using Real = typename Space::Real;
    using Mask = typename Space::Mask;

    /// A look that misses the cells undoes this many that hit. A few miss, as no sample covers an attractor.
    static constexpr double cost_of_miss = 4;

    Real verdict = Real(0);
    Real suspect = Real(0);  ///< The trap whose cells the orbit has been keeping to, or -1.
    Real looks = Real(0);
    Real since = Real(0);

    RS_INLINE Mask is_open() const { return verdict == Real(verdict_for(Outcome::limit)); }

    RS_INLINE void begin(const Mask& lanes) {
        verdict = select(lanes, Real(verdict_for(Outcome::limit)), verdict);
        suspect = select(lanes, Real(-1), suspect);
    }

    /// The first verdict stands.
    template <class Number>
    RS_INLINE void end(const Mask& lanes, Number result) {
        verdict = select(lanes && is_open(), Real(result), verdict);
    }

    /// Ends the starts in `lanes` that break a condition.
    RS_INLINE void check_conditions(Space space, const WatchTableOf<ScalarOf<Real>>& watch,
                                    const typename Space::Point& x, const Mask& lanes) {
        if constexpr (Space::may_have_conditions) {
            if (!watch.rules.has_conditions || !any(lanes)) return;
            auto truth = space.values();
            space.allowed(x, truth);
            end(lanes && !(truth[0] == Real(1)), verdict_for(Outcome::outside));
        }
    }

    /// Wraps the periodic coordinates of x, ends the starts that have escaped, and tries the traps in
    /// `lanes`.
    template <class Count, class Point>
    RS_INLINE void look(Count n, const WatchTableOf<ScalarOf<Real>>& watch, Point& x, const Real& time,
                        const Mask& lanes) {
        if (watch.rules.has_period) {
            each(n, [&](int i) RS_LAMBDA {
                const WatchedAxisOf<ScalarOf<Real>>& axis = watch.axes[i];
                if (axis.period == 0) return;
                x[i] = x[i] - Real(axis.period) *
                                  library::floor((x[i] - Real(axis.period_start)) * Real(1 / axis.period));
            });
        }
        end(!all(n, [&](int i) RS_LAMBDA { return magnitude(x[i]) <= Real(watch.axes[i].far); }),
            verdict_for(Outcome::diverged));
        if (!any(lanes)) return;

        Real met = Real(-1);
        RS_ROLLED
        for (int position = 0; position < watch.trap_count; ++position) {
            const TrapOf<ScalarOf<Real>>& trap = watch.traps[position];
            const TrapAxisOf<ScalarOf<Real>>* axes = watch.trap_axes + position * int(n);
            const auto coordinate = [&](int i) RS_LAMBDA {
                return trap_coordinate<Real>(x[i], axes[i], watch.axes[i], watch.rules.has_period);
            };
            if (trap.cell_mask == 0) {
                end(lanes && sum(n, [&](int i) RS_LAMBDA { return square(coordinate(i)); }) <= Real(1),
                    trap.attractor);
                continue;
            }
            const Mask near =
                lanes && all(n, [&](int i) RS_LAMBDA { return magnitude(coordinate(i)) <= Real(1); });
            if (!any(near)) continue;
            const Mask inside = near && holds_cell(n, watch, trap, axes, x, near);
            const Mask stays = inside && suspect == Real(position);
            met = select(stays || (inside && met < Real(0)), Real(position), met);
            end(stays && looks >= Real(trap.least_looks) && time - since >= Real(trap.least_time),
                trap.attractor);
            looks = select(stays, smaller(looks + Real(1), Real(trap.least_looks)), looks);
        }
        looks = select(lanes && met != suspect, looks - Real(cost_of_miss), looks);
        const Mask anew = lanes && (suspect < Real(0) || looks < Real(0));
        suspect = select(anew, met, suspect);
        looks = select(anew, Real(0), looks);
        since = select(anew, time, since);
    }

private:
    /// A key takes a double, whatever the kernel's precision.
    template <class Count, class Point, class Scalar>
    static RS_INLINE Mask holds_cell(Count n, const WatchTableOf<Scalar>& watch, const TrapOf<Scalar>& trap,
                                     const TrapAxisOf<Scalar>* axes, const Point& x, const Mask& near) {
        using Traits = LaneTraits<Real>;
        const double* table = watch.cells + trap.first_cell;
        Real found = truth<Real>(near);
        RS_ROLLED
        for (int lane = 0; lane < Traits::count; ++lane) {
            if (Traits::get(found, lane) == 0) continue;
            const double key = sum(n, [&](int i) RS_LAMBDA {
                const Scalar place = trap_coordinate<Scalar>(Traits::get(x[i], lane), axes[i], watch.axes[i],
                                                             watch.rules.has_period);
                return double(cell_coordinate(place, axes[i])) * axes[i].key_weight;
            });
            Traits::set(found, lane, table[place_of_cell(table, trap.cell_mask, key)] == key ? 1 : 0);
        }
        return found > Real(0);
    }
};

}  // namespace rootsweep::kernel
