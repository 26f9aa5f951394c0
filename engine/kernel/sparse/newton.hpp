#pragma once

// Damped Newton's method on a large system, in lanes. It takes the steps that the host takes
// (numeric/damped_newton.hpp), so that a start leads to the same root on either. No polishing follows, so it
// ends only when each coordinate has converged for its own size too.
//
// The lanes go in step, and one that has ended waits. What a lane computes never depends on the others.

#include "kernel/outcome.hpp"
#include "kernel/sparse/factors.hpp"

namespace rootsweep::kernel {

template <class Real>
class NewtonInLanes {
public:
    using Mask = MaskOf<Real>;

    /// The first of the `vectors` is the point. `tape` is the workspace of `plan.quick`.
    RS_INLINE NewtonInLanes(const SparsePlan& plan, const FixedFactors<Real>& factors, Real* vectors,
                            Real* tape)
        : plan_(plan),
          factors_(factors),
          tape_(tape),
          x_(vectors),
          step_(vectors + plan.unknowns),
          next_(vectors + 2 * plan.unknowns) {}

    RS_INLINE void run(double tolerance, int most_steps) {
        each(rows(), [&](int i) RS_LAMBDA { step_[i] = Real(0); });
        Real residual = linearize(Real(0));
        end(!is_finite(residual), Outcome::domain);
        Real share = Real(1);
        Real crept = Real(0);
        for (int count = 0; count < most_steps; ++count) {
            end(residual == Real(0), Outcome::root);
            if (!any(running_)) return;
            steps_ = select(running_, Real(count + 1), steps_);
            end(!factors_.factor([&](int k) RS_LAMBDA { return tape_[k]; }, x_, step_), Outcome::singular);
            const Size size = solve(step_);
            end(!is_finite(size.length), Outcome::singular);
            end_with(size.is_negligible(tolerance), step_);

            share = smaller(Real(1), Real(8) * share);
            const Size next = shorten(size, share, residual);
            move(running_, share, step_);
            end_with(share == Real(1) && next.is_negligible(tolerance), next_);
            end(largest(rows(), [&](int i) RS_LAMBDA { return magnitude(x_[i]); }) > Real(1e100),
                Outcome::diverged);
            crept = select(share < Real(creeping), crept + Real(1), Real(0));
            end(crept > Real(most_creeping_steps), Outcome::stalled);
        }
    }

    RS_INLINE Mask has_converged() const { return outcomes_ == Real(int(Outcome::root)); }
    RS_INLINE Outcome outcome(int lane) const { return Outcome(int(LaneTraits<Real>::get(outcomes_, lane))); }
    RS_INLINE int steps(int lane) const { return int(LaneTraits<Real>::get(steps_, lane)); }

private:
    static constexpr double least_damping = 1e-9;
    /// A step this short that does not gain is rounding error.
    static constexpr double step_of_noise = 1e-5;
    /// So many steps in a row that are cut to less than this are creeping up on a singular Jacobian.
    static constexpr double creeping = 1e-3;
    static constexpr int most_creeping_steps = 6;
    /// A coordinate below this share of its scale counts as that large, so that zero can be reached.
    static constexpr double smallest_share = 0x1p-40;

    /// Of a step: two norms against the scales, and the largest share of a coordinate.
    struct Size {
        Real length;
        Real largest;
        Real relative;

        RS_INLINE Mask is_negligible(double tolerance) const {
            return largest <= Real(tolerance) && relative <= Real(tolerance);
        }
    };

    RS_INLINE GroupCount rows() const { return GroupCount{plan_.unknowns}; }

    RS_INLINE void end(const Mask& lanes, Outcome outcome) {
        outcomes_ = select(running_ && lanes, Real(int(outcome)), outcomes_);
        running_ = running_ && !lanes;
    }

    RS_INLINE void move(const Mask& lanes, const Real& share, const Real* step) {
        if (!any(lanes)) return;
        each(rows(), [&](int i) RS_LAMBDA { x_[i] = select(lanes, x_[i] - share * step[i], x_[i]); });
    }

    RS_INLINE void end_with(const Mask& lanes, const Real* step) {
        move(running_ && lanes, Real(1), step);
        end(lanes, Outcome::root);
    }

    /// At a share of the step. Returns the largest residual.
    RS_INLINE Real linearize(const Real& share) const {
        const WorkspaceMap& map = plan_.quick.map;
        each(rows(),
             [&](int i) RS_LAMBDA { tape_[map.inputs + plan_.steps[i].unknown] = x_[i] - share * step_[i]; });
        run_long_routine(plan_.quick.main, tape_);
        return largest(rows(), [&](int i) RS_LAMBDA { return magnitude(tape_[map.outputs + i]); });
    }

    /// The step for the last residuals, with the last factors.
    RS_INLINE Size solve(Real* step) const {
        each(rows(),
             [&](int i) RS_LAMBDA { step[i] = tape_[plan_.quick.map.outputs + plan_.steps[i].equation]; });
        factors_.solve(step);
        Size size{Real(0), Real(0), Real(0)};
        each(rows(), [&](int i) RS_LAMBDA {
            const Real scale = scale_of(plan_.steps[i], x_[i]);
            const Real length = magnitude(step[i]);
            const Real scaled = length / scale;
            size = {size.length + square(scaled), math::max(size.largest, scaled),
                    math::max(size.relative, length / (magnitude(x_[i]) + Real(smallest_share) * scale))};
        });
        const auto total = [](const Real& a, const Real& b) RS_LAMBDA { return a + b; };
        const auto greater = [](const Real& a, const Real& b) RS_LAMBDA { return math::max(a, b); };
        return {math::sqrt(agree(rows(), size.length, total)), agree(rows(), size.largest, greater),
                agree(rows(), size.relative, greater)};
    }

    /// Lowers each lane's share until the step that would follow is shorter, and returns the size of that.
    /// The tape is left at the point that is reached.
    RS_INLINE Size shorten(const Size& size, Real& share, Real& residual) {
        Size next = size;
        for (Mask searching = running_; any(searching);) {
            residual = linearize(share);
            next = solve(next_);
            const Mask is_usable = is_finite(residual) && is_finite(next.length);
            const Mask is_close = is_usable && share == Real(1) && size.largest < Real(step_of_noise);
            end_with(searching && is_close && next.length > Real(0.5) * size.length &&
                         next.relative > Real(0.5) * size.relative,
                     step_);
            const Mask gains =
                Mask(!plan_.is_monotone) || next.length <= (Real(1) - Real(0.25) * share) * size.length;
            searching = searching && running_ && !is_close && !(is_usable && gains);
            if (!any(searching)) break;

            // The curvature that this trial shows gives the best share, if it is quadratic.
            const Real bend = math::sqrt(sum(rows(), [&](int i) RS_LAMBDA {
                return square((next_[i] - (Real(1) - share) * step_[i]) / scale_of(plan_.steps[i], x_[i]));
            }));
            const Real best = share * share * size.length / (Real(2) * bend);
            const Real half = Real(0.5) * share;
            share = select(searching, select(is_usable, smaller(larger(best, Real(0.25) * half), half), half),
                           share);
            end(searching && share < Real(least_damping), Outcome::stalled);
            searching = searching && running_;
        }
        return next;
    }

    const SparsePlan& plan_;
    const FixedFactors<Real>& factors_;
    Real* tape_;
    Real* x_;
    Real* step_;
    Real* next_;
    Mask running_ = Mask(true);
    Real outcomes_ = Real(int(Outcome::limit));
    Real steps_ = Real(0);
};

}  // namespace rootsweep::kernel
