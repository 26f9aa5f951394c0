#pragma once

#include "kernel/interval/bands.hpp"
#include "kernel/interval/propagation.hpp"

// Affine arithmetic. With each unknown written as centre + radius * t, t in [-1, 1], a step's value at any
// root in the box lies within `error` of centre + form . t.

namespace rootsweep::interval {

/// A step's notes.
namespace note {
enum : int {
    centre,
    error,
    radius,   ///< The error plus the form's absolute coefficients.
    slope_a,  ///< Of its band,
    slope_b,
    own_error,  ///< and half the band's thickness.
    influence,  ///< How much of the equations' spread one unit of its error makes.
    blame,      ///< How much of their spread is error that its width causes.
};
}  // namespace note

/// The scalar part of a weighted sum of forms.
struct Blend {
    double centre;
    double error;
    double size;  ///< Bounds every partial sum, and with it the rounding errors.
    int count = 1;

    RS_INLINE explicit Blend(Interval constant)
        : centre(middle(constant)), error(reach(constant, centre)), size(absolute(centre)) {}

    RS_INLINE void add(Cells notes, double weight, double weight_radius) {
        const double extent = absolute(notes[note::centre]) + notes[note::radius];
        centre += weight * notes[note::centre];
        error += absolute(weight) * notes[note::error] + weight_radius * extent;
        size += absolute(weight) * extent;
        ++count;
    }

    RS_INLINE double total_error() const { return error + (size + error) * (count + 2) * rounding + tiny; }
};

RS_INLINE void make_flat(const Workspace& work, int index) {
    const Interval range = work.ranges().get(index);
    const Cells notes = work.notes(index);
    const bool usable = is_bounded(range) && !is_empty(range);
    each_pack(work.layout.form_size, [&](int at) RS_LAMBDA { work.form(index).pack(at) = Pack{}; });
    alone([&]() RS_LAMBDA {
        notes[note::centre] = usable ? middle(range) : 0;
        notes[note::error] = notes[note::radius] = usable ? reach(range, notes[note::centre]) : infinity();
    });
}

/// Completes a step whose form's absolute coefficients add up to `spread`. False when there is no root.
RS_INLINE bool finish_form(const Workspace& work, int index, const Blend& blend, Pack spread) {
    const Cells notes = work.notes(index);
    const double error = blend.total_error();
    const double radius = above(pack_total(spread) + error, (work.sizes.unknowns + 2) * rounding);
    if (!(absolute(blend.centre) + radius <= largest)) {
        make_flat(work, index);
        return true;
    }
    return holds_alone([&]() RS_LAMBDA {
        notes[note::centre] = blend.centre;
        notes[note::error] = error;
        notes[note::radius] = radius;
        return work.restrict_to(index, point(blend.centre) + Interval{-radius, radius}) ||
               !work.steps[index].required;
    });
}

RS_INLINE bool relax_sum(const Workspace& work, int index) {
    const Step& step = work.steps[index];
    Blend blend(step.constant);
    for (int term = step.a; term < step.b; ++term) {
        blend.add(work.notes(work.terms[term].step), work.terms[term].centre, work.terms[term].radius);
    }
    Pack spread{};
    each_pack(work.layout.form_size, [&](int at) RS_LAMBDA {
        Pack total{};
        for (int term = step.a; term < step.b; ++term) {
            total += work.terms[term].centre * work.form(work.terms[term].step).pack(at);
        }
        work.form(index).pack(at) = total;
        spread += pack_absolute(total);
    });
    return finish_form(work, index, blend, spread);
}

RS_INLINE Band band_of_step(const Workspace& work, int index) {
    const Step& step = work.steps[index];
    const Interval value = work.ranges().get(index);
    if (step.code == Code::constant || is_empty(value)) return flat(value);
    if (step.code == Code::select) {
        const Interval condition = work.ranges().get(step.c);
        if (!may_be_false(condition)) return {1, 0, point(0)};
        return may_be_true(condition) ? flat(value) : Band{0, 1, point(0)};
    }
    const Interval a = work.ranges().get(step.a);
    const Interval b = work.ranges().get(step.b);
    if (is_empty(a) || is_empty(b)) return flat(value);
    if (step.code == Code::multiply || is_square(step) || !work.sizes.has_functions) {
        if (!is_bounded(a) || !is_bounded(b)) return flat(value);
        return step.code == Code::multiply ? product_band(a, b) : square_band(a, middle(a));
    }
    return band_of(step.code, a, b, step.c, work.images().get(index), value);
}

RS_INLINE bool relax_operation(const Workspace& work, int index, const Band& band) {
    const Step& step = work.steps[index];
    const Cells notes = work.notes(index);
    alone([&]() RS_LAMBDA {
        notes[note::slope_a] = band.slope_a;
        notes[note::slope_b] = band.slope_b;
        notes[note::own_error] = width(band.rest) / 2;
    });
    if (band.slope_a == 0 && band.slope_b == 0) {
        make_flat(work, index);
        return true;
    }
    Blend blend(band.rest);
    if (band.slope_a != 0) blend.add(work.notes(step.a), band.slope_a, 0);
    if (band.slope_b != 0) blend.add(work.notes(step.b), band.slope_b, 0);
    Pack spread{};
    each_pack(work.layout.form_size, [&](int at) RS_LAMBDA {
        const Pack total =
            band.slope_a * work.form(step.a).pack(at) + band.slope_b * work.form(step.b).pack(at);
        work.form(index).pack(at) = total;
        spread += pack_absolute(total);
    });
    return finish_form(work, index, blend, spread);
}

/// Builds every step's form from the ranges that `propagate` left. False when the box holds no root.
RS_INLINE bool relax(const Workspace& work) {
    for (int unknown = 0; unknown < work.sizes.unknowns; ++unknown) {
        make_flat(work, unknown);
        alone([&]() RS_LAMBDA {
            work.form(unknown)[unknown] = work.notes(unknown)[note::radius];
            work.notes(unknown)[note::error] = 0;
        });
    }
    for (int index = work.sizes.unknowns; index < work.sizes.steps; ++index) {
        const bool is_sum = work.steps[index].code == Code::sum;
        if (!(is_sum ? relax_sum(work, index) : relax_operation(work, index, band_of_step(work, index))))
            return false;
    }
    return true;
}

RS_INLINE void pass_blame(Cells notes, double influence, double blame) {
    notes[note::influence] += influence;
    notes[note::blame] += blame;
}

/// Traces the equations' errors back to the unknowns whose widths cause them: halving the unknown with the
/// most blame tightens the relaxation most. An unbounded step leaves blames that are not finite.
RS_INLINE void assign_blame(const Workspace& work) {
    for (int index = 0; index < work.sizes.steps; ++index) {
        work.notes(index)[note::influence] = work.notes(index)[note::blame] = 0;
    }
    for (int equation = 0; equation < work.sizes.equations; ++equation) {
        const Cells notes = work.notes(work.outputs[equation]);
        notes[note::influence] += 1 / (notes[note::radius] + tiny);
    }
    for (int index = work.sizes.steps - 1; index >= work.sizes.unknowns; --index) {
        const Step& step = work.steps[index];
        const Cells notes = work.notes(index);
        const double influence = notes[note::influence];
        const double blame_per_width = notes[note::blame] / (notes[note::radius] + tiny);
        if (step.code == Code::sum) {
            for (int term = step.a; term < step.b; ++term) {
                const Cells child = work.notes(work.terms[term].step);
                const double weight = absolute(work.terms[term].centre);
                pass_blame(child, influence * weight, blame_per_width * weight * child[note::radius]);
            }
        } else if (step.code != Code::constant) {
            const double own = (influence + blame_per_width) * notes[note::own_error] / 2;
            const Cells a = work.notes(step.a);
            const Cells b = work.notes(step.b);
            const double slope_a = absolute(notes[note::slope_a]);
            const double slope_b = absolute(notes[note::slope_b]);
            pass_blame(a, influence * slope_a, own + blame_per_width * end_product(slope_a, a[note::radius]));
            pass_blame(b, influence * slope_b, own + blame_per_width * end_product(slope_b, b[note::radius]));
            if (step.code == Code::select || step.code == Code::special)
                pass_blame(work.notes(step.c), 0, 2 * own);
        }
    }
}

}  // namespace rootsweep::interval
