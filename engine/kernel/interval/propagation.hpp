#pragma once

#include "kernel/interval/inverses.hpp"
#include "kernel/interval/workspace.hpp"

// Constraint propagation over the whole graph: ranges flow up from the unknowns, and what the equations and
// conditions demand flows back down (HC4; Benhamou, Goualard, Granvilliers and Puget, 1999).

namespace rootsweep::interval {

RS_INLINE bool is_square(const Step& step) {
    return step.code == Code::integer_power && step.c == 2;
}

RS_INLINE Interval sum_up(const Workspace& work, const Step& step) {
    const Cells partial_sums = work.cells + work.layout.partial_sums;
    Interval total = step.constant;
    for (int index = step.a; index < step.b; ++index) {
        const Term& term = work.terms[index];
        const Interval range = work.ranges().get(term.step);
        if (is_empty(range)) return nothing();
        partial_sums.set(index, total);
        total = total + scale(range, term.weight);
    }
    return total;
}

/// The slope that the objective may have along `x` at a minimum: none, except at an end of the range or
/// where a constraint may bind. `is_free` is the truth that none does.
RS_INLINE Interval multiplier_range(Interval x, Interval is_free, Interval range) {
    if (may_be_false(is_free)) return whole();
    return {x.high >= range.high ? -infinity() : 0, x.low <= range.low ? infinity() : 0};
}

RS_INLINE Enclosure step_up(const Workspace& work, const Step& step) {
    if (step.code == Code::sum) return smooth(sum_up(work, step));
    if (step.code == Code::constant) return smooth(step.constant);
    const Interval a = work.ranges().get(step.a);
    const Interval b = work.ranges().get(step.b);
    if (step.code == Code::select) {
        const Interval condition = work.ranges().get(step.c);
        return is_empty(condition) ? undefined() : choose(condition, smooth(a), smooth(b));
    }
    if (is_empty(a) || is_empty(b)) return undefined();
    if (step.code == Code::multiply) return smooth(a * b);
    if (work.sizes.slopes > 0 && step.code == Code::multiplier)
        return smooth(multiplier_range(a, b, step.constant));
#if defined(RS_WITH_ARB)
    if (step.code == Code::special) {
        const Interval n = work.ranges().get(step.c);
        return is_empty(n) ? undefined() : special_range(step.call, n, a, b);
    }
#endif
    if (is_square(step) || !work.sizes.has_functions) return smooth(square(a));
    return enclose(step.code, a, b, step.c);
}

/// Each term is what the total leaves once the terms before it and the narrowed terms after it are taken off.
RS_INLINE bool sum_down(const Workspace& work, const Step& step, Interval total) {
    const Cells partial_sums = work.cells + work.layout.partial_sums;
    for (int index = step.b - 1; index >= step.a; --index) {
        const Term& term = work.terms[index];
        const Interval earlier = partial_sums.get(index);
        const Interval range = work.ranges().get(term.step);
        if (!work.restrict_to(term.step, scale(total - earlier, term.inverse))) return false;
        total = total - scale(range, term.weight);
        if (contains(total, earlier)) break;
    }
    return true;
}

/// A branch that cannot give the value decides the condition. This is what clears a jump across zero.
RS_INLINE bool select_down(const Workspace& work, const Step& step, Interval value) {
    const Interval condition = work.ranges().get(step.c);
    const bool yes = may_be_true(condition) && !is_empty(intersect(work.ranges().get(step.a), value));
    const bool no = may_be_false(condition) && !is_empty(intersect(work.ranges().get(step.b), value));
    if (yes == no) return yes;
    if (no) return work.restrict_to(step.c, point(0));
    const Code test = work.steps[step.c].code;
    const bool is_truth = test == Code::less || test == Code::less_equal || test == Code::equal;
    return !is_truth || work.restrict_to(step.c, point(1));
}

#if defined(RS_WITH_ARB)
/// Special functions have their poles at integers. A range across one says nothing, but each side's does.
RS_NOINLINE bool special_down(const Workspace& work, const Step& step, Interval value) {
    const Interval x = work.ranges().get(step.a);
    const double pole = RS_LIBM(floor)(x.high);
    if (step.a != step.b || !(width(x) < 1 && pole > x.low && pole < x.high)) return true;
    const auto if_possible = [&](Interval side) {
        const Interval range = special_range(step.call, work.ranges().get(step.c), side, side).range;
        return is_empty(intersect(range, value)) ? nothing() : side;
    };
    return work.restrict_to(step.a, hull(if_possible({x.low, pole}), if_possible({pole, x.high})));
}
#endif

RS_INLINE bool step_down(const Workspace& work, const Step& step, Interval value) {
    if (step.code == Code::sum) return sum_down(work, step, value);
    if (step.code == Code::constant) return true;
    if (step.code == Code::select) return select_down(work, step, value);
#if defined(RS_WITH_ARB)
    if (step.code == Code::special) return special_down(work, step, value);
#endif
    const Interval a = work.ranges().get(step.a);
    const Interval b = work.ranges().get(step.b);
    if (work.sizes.slopes > 0 && step.code == Code::multiplier) {
        if (may_be_false(b) || contains(value, 0.0)) return true;
        return work.restrict_to(step.a,
                                value.low > 0 ? at_most(step.constant.low) : at_least(step.constant.high));
    }
    if (step.code == Code::multiply) {
        return work.restrict_to(step.a, factor(a, b, value)) && work.restrict_to(step.b, factor(b, a, value));
    }
    if (is_square(step) || !work.sizes.has_functions) {
        return work.restrict_to(step.a, with_size(a, square_root(value)));
    }
    const Operands narrowed = narrow(step.code, a, b, step.c, value);
    return work.restrict_to(step.a, narrowed.a) && work.restrict_to(step.b, narrowed.b);
}

/// Whether the objective, its constraints and its gradient are continuous a little beyond the box. A kink, a
/// jump or the edge of a domain may lie on its very face. This leaves the box widened.
RS_INLINE bool is_smooth_around(const Workspace& work) {
    for (int unknown = 0; unknown < work.sizes.unknowns; ++unknown) {
        const Interval x = work.ranges().get(unknown);
        work.ranges().set(unknown, outward(x.low, x.high));
    }
    for (int index = work.sizes.unknowns; index < work.sizes.steps; ++index) {
        if (work.steps[index].is_demand) continue;
        const Enclosure value = step_up(work, work.steps[index]);
        if (value.grade != Grade::continuous || is_empty(value.range)) return false;
        work.ranges().set(index, value.range);
    }
    return true;
}

/// Narrows the box and every step's range. False when the box holds no root.
RS_INLINE bool propagate(const Workspace& work) {
    const Sizes& sizes = work.sizes;
    for (int index = sizes.unknowns; index < sizes.steps; ++index) {
        const Step& step = work.steps[index];
        const Enclosure value = step_up(work, step);
        if (step.required && is_empty(value.range)) return false;
        work.ranges().set(index, value.range);
        work.images().set(index, value.grade == Grade::continuous ? value.range : whole());
    }
    for (int output = 0; output < sizes.equations + sizes.conditions; ++output) {
        if (!work.restrict_to(work.outputs[output], point(output < sizes.equations ? 0 : 1))) return false;
    }
    for (int index = sizes.steps - 1; index >= sizes.unknowns; --index) {
        const Step& step = work.steps[index];
        const Interval value = work.ranges().get(index);
        const bool has_news = !contains(value, work.images().get(index));
        if (step.required && has_news && !step_down(work, step, value)) return false;
    }
    return true;
}

}  // namespace rootsweep::interval
