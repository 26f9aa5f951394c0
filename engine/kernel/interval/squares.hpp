#pragma once

#include "kernel/interval/relaxation.hpp"

namespace rootsweep::interval {

/// Tightens the form of an objective that is a sum with squares in it, as a fit's loss is.
///
/// `relax` bounds each square by its tangent at the middle of its range. That forgets the curvature of Gauss
/// and Newton, so along a narrow valley it clears only boxes that are thinner than the valley. Here the
/// tangents are taken where the sum of the squared forms is least in the box. The bound is then that least
/// sum, less only the error of the residuals' own forms.
///
/// The point comes from principal pivoting (Murty, 1974) in plain floating point. Every tangent lies below
/// its square, so a poor point can weaken the bound but never falsify it.
class Squares {
public:
    RS_INLINE explicit Squares(const Workspace& work) : work_(work) {}

    /// After `relax`. False when the box holds no lower point.
    RS_INLINE bool tighten() {
        if (work_.sizes.value_steps == 0 || objective().code != Code::sum) return true;
        if (!holds_alone([&]() RS_LAMBDA { return load() && minimise(); })) return true;
        for (int at = objective().a; at < objective().b; ++at) {
            if (!is_convex(work_.terms[at])) continue;
            const int index = work_.terms[at].step;
            const int base = work_.steps[index].a;
            double touch = work_.notes(base)[note::centre];
            for (int i = 0; i < unknowns(); ++i) touch += work_.form(base)[i] * place()[i];
            const Interval range = work_.ranges().get(base);
            if (!relax_operation(work_, index,
                                 square_band(range, lesser(greater(range.low, touch), range.high))))
                return false;
            // Only the lower side of the band matters, and no split would improve that.
            alone([&]() RS_LAMBDA { work_.notes(index)[note::own_error] = 0; });
        }
        return relax_sum(work_, work_.sizes.value) && relax_sum(work_, work_.outputs[work_.sizes.slopes]);
    }

private:
    /// Added to the diagonal, as a share of it, so that every pivot is positive.
    static constexpr double ridge = 1e-13;

    RS_INLINE int unknowns() const { return work_.sizes.unknowns; }
    RS_INLINE const Step& objective() const { return work_.steps[work_.sizes.value]; }

    /// Row i gives the slope along a held t[i], or the value of a free one: its last column, plus the others
    /// times their sides.
    RS_INLINE Cells row(int i) const { return work_.cells + (work_.layout.quadratic + i * (unknowns() + 1)); }
    /// -1 or 1 for a t that is held there, and 0 for a free one.
    RS_INLINE Cells sides() const { return row(unknowns()); }
    RS_INLINE Cells place() const { return sides() + unknowns(); }

    RS_INLINE bool is_convex(const Term& term) const {
        if (term.centre < 0 || !is_square(work_.steps[term.step])) return false;
        const Interval base = work_.ranges().get(work_.steps[term.step].a);
        return !is_empty(base) && magnitude(base) < 1e150;
    }

    /// False if there is no square.
    RS_INLINE bool load() const {
        const int n = unknowns();
        for (int at = 0; at < n * (n + 1); ++at) row(0)[at] = 0;
        bool has_square = false;
        for (int at = objective().a; at < objective().b; ++at) {
            const Term& term = work_.terms[at];
            if (!is_convex(term)) {
                for (int i = 0; i < n; ++i) row(i)[n] += term.centre * work_.form(term.step)[i];
                continue;
            }
            has_square = true;
            const int base = work_.steps[term.step].a;
            for (int i = 0; i < n; ++i) {
                const double slope = 2 * term.centre * work_.form(base)[i];
                for (int j = 0; j < n; ++j) row(i)[j] += slope * work_.form(base)[j];
                row(i)[n] += slope * work_.notes(base)[note::centre];
            }
        }
        for (int i = 0; i < n; ++i) {
            row(i)[i] += ridge * (row(i)[i] + absolute(row(i)[n])) + 1e-150;
            sides()[i] = row(i)[n] > 0 ? -1 : 1;
        }
        return has_square;
    }

    /// Frees the first t that its slope pulls inwards, or holds the first that has left [-1, 1], until there
    /// is none. False if that takes too long.
    RS_INLINE bool minimise() const {
        const int n = unknowns();
        for (int pivots = 0; pivots < 8 * n; ++pivots) {
            int wrong = 0;
            for (; wrong < n; ++wrong) {
                double value = row(wrong)[n];
                for (int j = 0; j < n; ++j) value += row(wrong)[j] * sides()[j];
                const double side = sides()[wrong];
                place()[wrong] = side == 0 ? value : side;
                if (side == 0 ? absolute(value) <= 1 : side * value <= 0) continue;
                sides()[wrong] = side == 0 ? RS_LIBM(copysign)(1.0, value) : 0;
                break;
            }
            if (wrong == n) return true;
            exchange(wrong);
        }
        return false;
    }

    RS_INLINE void exchange(int k) const {
        const double inverse = 1 / row(k)[k];
        for (int j = 0; j <= unknowns(); ++j) row(k)[j] = j == k ? inverse : -row(k)[j] * inverse;
        for (int i = 0; i < unknowns(); ++i) {
            if (i == k) continue;
            const double weight = row(i)[k];
            for (int j = 0; j <= unknowns(); ++j) row(i)[j] = (j == k ? 0 : row(i)[j]) + weight * row(k)[j];
        }
    }

    const Workspace& work_;
};

}  // namespace rootsweep::interval
