#pragma once

#include "kernel/interval/relaxation.hpp"

namespace rootsweep::interval {

/// Shrinks the box to the hull of the polytope |centre + form . t| <= error that the equations' forms define.
/// Near a simple root this is a preconditioned Newton step, and converges as fast.
///
/// A dual simplex method finds, in plain floating point, the combination of equations that bounds each
/// unknown best. Only that combination is then evaluated with error bounds (Neumaier and Shcherbina, 2004),
/// so a poor pivot can weaken a bound but never falsify it.
///
/// Variable v is t[v] below `unknowns`, and after that an equation's value in units of its error. All lie in
/// [-1, 1]. Row r of the tableau gives its basic variable as the last column plus the others times theirs.
class Simplex {
public:
    RS_INLINE explicit Simplex(const Workspace& work) : work_(work) {}

    /// False when the box holds no root.
    RS_INLINE bool contract() {
        load();
        for (int task = 0; task < 2 * unknowns(); ++task) {
            const int unknown = task / 2;
            const double direction = task % 2 == 0 ? 1 : -1;
            // A known point of the polytope this near the face leaves too little to gain.
            if (direction * (task % 2 == 0 ? lowest_seen() : highest_seen())[unknown] < least_gain - 1)
                continue;
            aim(unknown, direction);
            const int blocked = minimise();
            if (blocked >= 0) return !proves_empty(blocked);
            if (!tighten(unknown, direction)) return false;
        }
        return true;
    }

private:
    static constexpr double least_gain = 0.1;
    static constexpr double least_violation = 1e-7;

    RS_INLINE int unknowns() const { return work_.sizes.unknowns; }
    RS_INLINE int equations() const { return work_.sizes.equations; }
    RS_INLINE int objective() const { return equations(); }
    RS_INLINE int height() const { return work_.layout.column_size; }
    RS_INLINE Cells column(int index) const {
        return work_.cells + (work_.layout.tableau + index * height());
    }

    RS_INLINE Cells by_row(int array) const {
        return work_.cells + (work_.layout.row_notes + array * height());
    }
    RS_INLINE Cells basic() const { return by_row(0); }
    RS_INLINE Cells values() const { return by_row(1); }
    RS_INLINE Cells violations() const { return by_row(2); }
    RS_INLINE Cells scales() const { return by_row(3); }
    RS_INLINE Cells multipliers() const { return by_row(4); }

    RS_INLINE Cells by_column(int array) const {
        return work_.cells + (work_.layout.column_notes + array * work_.layout.form_size);
    }
    RS_INLINE Cells nonbasic() const { return by_column(0); }
    RS_INLINE Cells sides() const { return by_column(1); }
    RS_INLINE Cells ratios() const { return by_column(2); }
    RS_INLINE Cells lowest_seen() const { return by_column(3); }
    RS_INLINE Cells highest_seen() const { return by_column(4); }
    RS_INLINE Cells leftover() const { return by_column(5); }
    RS_INLINE Cells pivot_row() const { return by_column(6); }  // With its last column, it reaches into 7.

    RS_INLINE void load() {
        each_pack((unknowns() + 1) * height(), [&](int at) RS_LAMBDA { column(0).pack(at) = Pack{}; });
        each_shared(equations(), [&](int row) RS_LAMBDA {
            const int step = work_.outputs[row];
            const Cells notes = work_.notes(step);
            // A linear equation has next to no error, and would swamp the others' digits.
            const double unit = greater(notes[note::error], 1e-9 * notes[note::radius]);
            const double scale = unit > 1e-300 ? 1 / unit : 0;
            for (int index = 0; index < unknowns(); ++index)
                column(index)[row] = scale * work_.form(step)[index];
            column(unknowns())[row] = scale * notes[note::centre];
            scales()[row] = scale;
            basic()[row] = unknowns() + row;
        });
        each_shared(unknowns(), [&](int index) RS_LAMBDA {
            nonbasic()[index] = index;
            sides()[index] = 1;
            lowest_seen()[index] = 1;
            highest_seen()[index] = -1;
        });
    }

    RS_INLINE void aim(int unknown, double direction) {
        const int home =
            highest_above(0, equations(), [&](int row) RS_LAMBDA { return basic()[row] == unknown ? 1 : 0; });
        each_shared(unknowns(), [&](int index) RS_LAMBDA {
            const double slope = home >= 0 ? column(index)[home] : (nonbasic()[index] == unknown ? 1 : 0);
            column(index)[objective()] = direction * slope;
        });
    }

    /// Returns a row that no point satisfies, or -1.
    RS_INLINE int minimise() {
        for (int pivots = 0; pivots < 2 * unknowns() + 4; ++pivots) {
            move_to_best_corner();
            const int row = highest_above(least_violation, equations(),
                                          [&](int at) RS_LAMBDA { return violations()[at]; });
            if (row < 0) {
                note_feasible_point();
                break;
            }
            const int entering = entering_column(row);
            if (entering < 0) return row;
            pivot(row, entering);
        }
        return -1;
    }

    /// Every variable is bounded, so any basis is dual feasible with the right choice of sides.
    RS_INLINE void move_to_best_corner() {
        // Beside a minimum on an edge, a box misses the polytope by only the square of its size.
        const double limit = work_.sizes.value_steps > 0 ? 1 : 1.001;
        each_shared(unknowns(), [&](int index) RS_LAMBDA {
            const double cost = column(index)[objective()];
            sides()[index] = RS_LIBM(copysign)(1.0, 1e-12 * sides()[index] - cost);
        });
        each_pack(height(), [&](int at) RS_LAMBDA {
            Pack value = column(unknowns()).pack(at);
            Pack norm{};
            kernel::each(unknowns(), [&](int index) RS_LAMBDA {
                const Pack entry = column(index).pack(at);
                value += sides()[index] * entry;
                norm += pack_absolute(entry);
            });
            values().pack(at) = value;
            violations().pack(at) = (pack_absolute(value) - limit) / (norm + 1e-30);
        });
    }

    /// The long-step ratio test: the cheapest variables go to their other sides until one suffices.
    RS_INLINE int entering_column(int row) {
        const double direction = RS_LIBM(copysign)(1.0, values()[row]);
        each_shared(unknowns(), [&](int index) RS_LAMBDA {
            const double help = direction * sides()[index] * column(index)[row];
            ratios()[index] = help / (absolute(column(index)[objective()]) + 1e-12);
        });
        for (double excess = absolute(values()[row]) - 1;;) {
            const int cheapest =
                highest_above(0, unknowns(), [&](int index) RS_LAMBDA { return ratios()[index]; });
            if (cheapest < 0) return -1;
            excess -= 2 * absolute(column(cheapest)[row]);
            if (excess <= 0) return cheapest;
            alone([&]() RS_LAMBDA {
                ratios()[cheapest] = 0;
                sides()[cheapest] = -sides()[cheapest];
            });
        }
    }

    RS_INLINE void pivot(int row, int entering) {
        const double inverse = 1 / column(entering)[row];
        alone([&]() RS_LAMBDA {
            sides()[entering] = RS_LIBM(copysign)(1.0, values()[row]);
            const double leaving = basic()[row];
            basic()[row] = nonbasic()[entering];
            nonbasic()[entering] = leaving;
        });
        each_shared(unknowns() + 1, [&](int index) RS_LAMBDA { pivot_row()[index] = column(index)[row]; });
        each_pack(height(), [&](int at) RS_LAMBDA {
            const Pack scaled = inverse * column(entering).pack(at);
            for (int index = 0; index <= unknowns(); ++index)
                column(index).pack(at) -= pivot_row()[index] * scaled;
            column(entering).pack(at) = scaled;
        });
        each_shared(unknowns() + 1, [&](int index) RS_LAMBDA {
            column(index)[row] = index == entering ? inverse : -pivot_row()[index] * inverse;
        });
    }

    RS_INLINE void note_value(double variable, double value) {
        const int unknown = static_cast<int>(variable);
        if (unknown >= unknowns()) return;
        lowest_seen()[unknown] = lesser(lowest_seen()[unknown], value);
        highest_seen()[unknown] = greater(highest_seen()[unknown], value);
    }

    RS_INLINE void note_feasible_point() {
        each_shared(equations(), [&](int row) RS_LAMBDA { note_value(basic()[row], values()[row]); });
        each_shared(unknowns(), [&](int index) RS_LAMBDA { note_value(nonbasic()[index], sides()[index]); });
    }

    RS_INLINE void set_multiplier(double variable, double coefficient) {
        const int equation = static_cast<int>(variable) - unknowns();
        if (equation >= 0) multipliers()[equation] = coefficient * scales()[equation];
    }

    RS_INLINE void read_multipliers(int row) {
        each_shared(equations(), [&](int equation) RS_LAMBDA { multipliers()[equation] = 0; });
        each_shared(unknowns(),
                    [&](int index) RS_LAMBDA { set_multiplier(nonbasic()[index], column(index)[row]); });
    }

    /// Holds `weight * t[unknown]` at every root, whatever the multipliers are.
    RS_INLINE Interval combine(int unknown, double weight) {
        const int form_size = work_.layout.form_size;
        each_pack(form_size, [&](int at) RS_LAMBDA { leftover().pack(at) = Pack{}; });
        Blend blend(point(0));
        blend.size = absolute(weight);
        for (int equation = 0; equation < equations(); ++equation) {
            const double multiplier = -multipliers()[equation];
            if (multiplier == 0) continue;
            const int step = work_.outputs[equation];
            blend.add(work_.notes(step), multiplier, 0);
            each_pack(form_size, [&](int at) RS_LAMBDA {
                leftover().pack(at) += multiplier * work_.form(step).pack(at);
            });
        }
        alone([&]() RS_LAMBDA { leftover()[unknown] += weight; });
        Pack spread{};
        each_pack(form_size, [&](int at) RS_LAMBDA { spread += pack_absolute(leftover().pack(at)); });
        const double radius = above(pack_total(spread) + blend.total_error(), (unknowns() + 2) * rounding);
        if (!(absolute(blend.centre) + radius <= largest)) return whole();
        return point(blend.centre) + Interval{-radius, radius};
    }

    RS_INLINE bool proves_empty(int row) {
        read_multipliers(row);
        alone([&]() RS_LAMBDA { set_multiplier(basic()[row], -1); });
        return !contains(combine(0, 0), 0.0);
    }

    RS_INLINE bool tighten(int unknown, double direction) {
        read_multipliers(objective());
        const Interval share = combine(unknown, direction);
        const Cells notes = work_.notes(unknown);
        const Interval offset = share * point(direction * notes[note::radius]);
        return holds_alone(
            [&]() RS_LAMBDA { return work_.restrict_to(unknown, point(notes[note::centre]) + offset); });
    }

    const Workspace& work_;
};

}  // namespace rootsweep::interval
