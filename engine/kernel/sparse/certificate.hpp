#pragma once

// Krawczyk's test from the sparse factors, in lanes. It is the test of numeric/sparse_krawczyk.hpp, which
// explains it: with A the middle of the Jacobian over a box X around x, and M = <U>^-1 <L>^-1 from its
// factors,
//
//     M |f(x)| + M (gamma |L| |U| + |A - J(X)|) e < e,    for some e > 0 with x ± e in X,
//
// shows that X holds exactly one root, within e of x. That is so for any order of pivots: a bad one only
// makes |L| |U| large, and the test fails. A failure proves nothing, and leaves the point to the host's
// judge.

#include "kernel/sparse/factors.hpp"
#include "kernel/sparse/mid_radius.hpp"

namespace rootsweep::kernel {

template <class Real>
class Certifier {
public:
    using Mask = MaskOf<Real>;

    /// The first of the `vectors` is the point. `tape` is the workspace of `plan.exact`. A test leaves the
    /// errors and the box's radii in the next two vectors.
    RS_INLINE Certifier(const SparsePlan& plan, const FixedFactors<Real>& factors, Real* vectors,
                        MidRad<Real>* tape)
        : plan_(plan),
          factors_(factors),
          tape_(tape),
          x_(vectors),
          errors_(vectors + plan.unknowns),
          radii_(vectors + 2 * plan.unknowns),
          residuals_(vectors + 3 * plan.unknowns),
          correction_(vectors + 4 * plan.unknowns),
          spread_(vectors + 5 * plan.unknowns),
          spare_(vectors + 6 * plan.unknowns) {}

    /// Those of the `wanted` lanes that pass. A lane that has passed keeps its box and its errors while
    /// others try again, so it passes again.
    RS_INLINE Mask test(const Mask& wanted) {
        const MidRad<Real>* const outputs = tape_ + plan_.exact.map.outputs;
        each(rows(), [&](int i) RS_LAMBDA { radii_[i] = Real(0); });
        evaluate(plan_.exact.residuals);
        residual_ = largest(rows(), [&](int i) RS_LAMBDA { return magnitude(outputs[i].middle); });
        each(rows(), [&](int i) RS_LAMBDA {
            const MidRad<Real> value = outputs[plan_.steps[i].equation];
            residuals_[i] = magnitude(value.middle) + value.radius + Real(underflow);
            radii_[i] = radius_for(i, first_radius, Real(0));
        });
        Mask passed = Mask(false);
        RS_ROLLED
        for (int attempt = 0; attempt < 2 && any(wanted && !passed); ++attempt) {
            // The second box is as wide as the correction needs, and no wider.
            if (attempt > 0) {
                each(rows(), [&](int i) RS_LAMBDA {
                    const Real needed = Real(8 / largest_enclosure) * correction_[i];
                    radii_[i] = select(passed, radii_[i], radius_for(i, least_radius, needed));
                });
            }
            evaluate(plan_.exact.main);
            const Mask is_continuous = all(rows(), [&](int i) RS_LAMBDA { return outputs[i].is_bounded(); });
            const Mask is_factored =
                factors_.factor([&](int k) RS_LAMBDA { return tape_[k].middle; }, x_, spread_);
            passed = contracts(wanted && is_continuous && is_factored);
        }
        return passed;
    }

    /// The largest, at the point.
    RS_INLINE const Real& residual() const { return residual_; }

private:
    /// These three are against the scales. The widest is that of the host's judge.
    static constexpr double first_radius = 0x1p-28;
    static constexpr double least_radius = 0x1p-44;
    static constexpr double widest_radius = 0x1p-9;
    /// Against a coordinate. A narrower box holds too few doubles.
    static constexpr double narrowest_radius = 0x1p-42;
    /// Of the box. It is half of what the host allows, which leaves room to round both.
    static constexpr double largest_enclosure = 0x1p-7;
    /// No chain of sums and products that are not negative, through all the slots of both factors, falls
    /// short by this factor.
    static constexpr double rounding = 1 + 0x1p-30;
    /// Where the test passes, e is below `largest_entry` as the factors are. So what underflows is multiplied
    /// by at most 2^520, and this is more than a row can lose by it, in the elimination or here.
    static constexpr double underflow = 0x1p-500;

    RS_INLINE GroupCount rows() const { return GroupCount{plan_.unknowns}; }

    RS_INLINE Real radius_for(int i, double share, const Real& needed) const {
        const Real scale = scale_of(plan_.steps[i], x_[i]);
        return larger(smaller(larger(needed, Real(share) * scale), Real(widest_radius) * scale),
                      Real(narrowest_radius) * magnitude(x_[i]));
    }

    RS_INLINE void evaluate(const Routine<double>& routine) const {
        each(rows(), [&](int i) RS_LAMBDA {
            tape_[plan_.exact.map.inputs + plan_.steps[i].unknown] = {x_[i], radii_[i]};
        });
        run_long_routine(routine, tape_);
    }

    /// Row i of |A - J(X)| e.
    RS_INLINE Real slack_product(int i) const {
        Real total = Real(0);
        const auto add = [&](int place) RS_LAMBDA {
            const FactorSlot slot = plan_.pattern[place];
            if (slot.entry >= 0) total = total + tape_[slot.entry].radius * errors_[slot.column];
        };
        add(i);
        each(plan_.steps[i].first_slot, plan_.steps[i].end_slot, add);
        return total;
    }

    RS_INLINE void bound_spread() const {
        each(rows(), [&](int i) RS_LAMBDA { spare_[i] = factors_.upper_product(i, errors_); });
        each(rows(), [&](int i) RS_LAMBDA {
            // An entry is a sum with a term for each entry of L in its row, of three factors. One of those
            // is a reciprocal, which may be two last places off.
            const int terms = plan_.steps[i].upper_slot - plan_.steps[i].first_slot;
            const double gamma = (terms + 8) * Limits<double>::epsilon;
            spread_[i] = Real(gamma) * factors_.lower_product(i, spare_) + slack_product(i) + Real(underflow);
        });
        factors_.solve_comparison(spread_);
    }

    /// Looks for e by Rump's inflation.
    RS_INLINE Mask contracts(Mask open) const {
        constexpr int most_attempts = 4;
        each(rows(), [&](int i) RS_LAMBDA {
            correction_[i] = residuals_[i];
            spread_[i] = Real(0);
        });
        factors_.solve_comparison(correction_);
        Mask passed = Mask(false);
        RS_ROLLED
        for (int attempt = 0; attempt < most_attempts; ++attempt) {
            each(rows(), [&](int i) RS_LAMBDA {
                errors_[i] = select(passed, errors_[i], Real(1.25) * (correction_[i] + spread_[i]));
            });
            const Mask fits = all(rows(), [&](int i) RS_LAMBDA {
                return errors_[i] <= Real(largest_enclosure) * radii_[i] &&
                       errors_[i] <= Real(FixedFactors<Real>::largest_entry);
            });
            open = open && fits;
            if (!any(open)) break;
            bound_spread();
            const Mask shrinks = all(rows(), [&](int i) RS_LAMBDA {
                return (correction_[i] + spread_[i]) * Real(rounding) < errors_[i];
            });
            passed = passed || (open && shrinks);
            open = open && !shrinks;
            if (!any(open)) break;
        }
        return passed;
    }

    const SparsePlan& plan_;
    const FixedFactors<Real>& factors_;
    MidRad<Real>* tape_;
    const Real* x_;
    Real* errors_;
    Real* radii_;
    Real* residuals_;  // Bounds on |f(x)|.
    Real* correction_;
    Real* spread_;
    Real* spare_;
    Real residual_ = Real(0);
};

}  // namespace rootsweep::kernel
