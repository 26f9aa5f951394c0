#pragma once

// Carries a solution of H(x, t) = 0 down to t = 0. The paths are taken to have no folds, as is so for a
// generic homotopy in complex numbers, so they need no `Walker`. Each lane has its own t and its own step.
//
// A step predicts by Hermite's cubic through the last two points and their tangents, and corrects with two of
// Newton's iterations. Three tests guard against a jump to another path: the first correction must be small,
// the second much smaller, and the new tangent near the predicted one.
//
// A path that ends at a regular root steps onto t = 0. The others take ever shorter steps, and the end game
// reads their fate from the leading term of Puiseux's series x = a + b t^m (Huber and Verschelde, 1998): a
// negative m means infinity, and otherwise a is a multiple root, or lies on a curve of solutions.
//
// A `Model` has a `Real`, and `begin(lane, path)`, `set_time(t)` and `linearize(x, system, wants_rate)`.

#include "kernel/outcome.hpp"
#include "kernel/paths/newton_system.hpp"

namespace rootsweep::kernel {

template <class Model>
class PathTracker {
public:
    using Real = typename Model::Real;
    using Mask = MaskOf<Real>;
    using Complex = ComplexOf<Real>;
    using Traits = LaneTraits<Real>;

    /// `tolerance` is the relative error of the prediction that the steps aim at.
    RS_INLINE PathTracker(Model& model, const PathPlan& plan, double tolerance, Strided<Real>& memory)
        : model_(model),
          plan_(plan),
          tolerance_(tolerance),
          n_(plan.unknowns),
          system_(n_, memory),
          x_(memory.take(n_)),
          velocity_(memory.take(n_)),
          last_x_(memory.take(n_)),
          last_velocity_(memory.take(n_)),
          trial_(memory.take(n_)),
          trial_velocity_(memory.take(n_)) {}

    /// `start` has each unknown's real and imaginary part.
    RS_INLINE void begin(int lane, u64 path, const double* start) {
        const double time = model_.begin(lane, path);
        for (int j = 0; j < n_; ++j) {
            set(x_[j], lane, {start[2 * j], start[2 * j + 1]});
            set(last_x_[j], lane, {0, 0});
            set(velocity_[j], lane, {0, 0});
            set(last_velocity_[j], lane, {0, 0});
        }
        Traits::set(time_, lane, time);
        Traits::set(length_, lane, 0);
        Traits::set(gap_, lane, 1);
        Traits::set(steps_, lane, 0);
        Traits::set(landings_, lane, 0);
        Traits::set(next_look_, lane, end_zone);
        Traits::set(exponent_, lane, 0);
        Traits::set(escapes_, lane, 0);
    }

    /// One attempt at a step in every lane. Returns 1 in those whose paths have ended.
    RS_INLINE Real step(int most_steps) {
        const Mask is_first = steps_ == Real(0);
        const Real longest =
            plan_.cells != nullptr ? larger(Real(longest_share) * time_, Real(end_zone)) : Real(longest_step);
        Real h = smaller(length_, longest);
        h = select(Real(1.1) * h >= time_, time_, h);

        predict(h);
        model_.set_time(time_ - h);
        Real corrections[2];
        RS_ROLLED
        for (int pass = 0; pass < 2; ++pass) corrections[pass] = correct(pass == 1);
        const Real turn = take_tangent(h);

        const Mask is_noise = corrections[1] <= Real(noise);
        const Real contraction = select(is_noise, Real(0), corrections[1] * reciprocal(corrections[0]));
        const Real error = math::max(math::max(corrections[0], turn), contraction) * Real(1 / tolerance_);
        const Mask stands = error <= Real(most_error) || (is_first && error <= Real(1 / tolerance_));
        advance(stands, is_first, h);

        const Real factor = Real(0.9) * reciprocal(library::sqrt(library::sqrt(error + Real(1e-3))));
        length_ = h * select(factor > Real(0.2), smaller(factor, Real(most_growth)), Real(0.2));
        length_ = select(is_first, gap_, length_);
        steps_ = steps_ + Real(1);

        const Mask has_landed = time_ == Real(0);
        is_sharp_ = truth<Real>(stands && is_noise);
        landings_ = landings_ + truth<Real>(has_landed);
        const Mask looks = stands && !has_landed && time_ <= next_look_;
        const Mask is_gone = any(looks) ? looks && look_for_escape(looks) : Mask(false);
        const Real shortest = time_ * select(escapes_ > Real(0), Real(1e-5), Real(1e-9));
        const Mask is_stuck =
            (is_first && !stands) || length_ < shortest ||
            time_ < select(escapes_ > Real(0), Real(1 / plan_.rules.horizon), Real(least_time));
        const Mask is_polished = is_sharp_ > Real(0) || !stands || landings_ > Real(most_landings);
        return truth<Real>((has_landed && is_polished) || (!has_landed && (is_stuck || is_gone)) ||
                           steps_ >= Real(most_steps));
    }

    RS_INLINE int steps(int lane) const { return int(Traits::get(steps_, lane)); }

    /// Of a path that has ended. `root` is a regular end and `singular` any other finite one. A path that is
    /// `stalled` or at its `limit` was lost.
    RS_INLINE Outcome finish(int lane, int most_steps, double* end) const {
        const double time = Traits::get(time_, lane);
        const bool is_regular = time == 0 && Traits::get(is_sharp_, lane) > 0;
        const Outcome outcome = is_regular                  ? Outcome::root
                                : time == 0                 ? Outcome::singular
                                : steps(lane) >= most_steps ? Outcome::limit
                                : is_escaping(lane)         ? Outcome::diverged
                                : time < end_zone           ? Outcome::singular
                                                            : Outcome::stalled;
        for (int j = 0; j < n_; ++j) {
            const ComplexOf<double> x =
                outcome == Outcome::singular && time > 0 ? limit_of(j, lane) : get(x_[j], lane);
            end[2 * j] = x.re;
            end[2 * j + 1] = x.im;
        }
        return outcome;
    }

private:
    static constexpr double first_share = 0.02;  ///< Of the time, for the first step.
    static constexpr double longest_step = 0.125;
    /// Of the time. The terms of a polyhedral homotopy set in at every scale of it.
    static constexpr double longest_share = 0.7;
    static constexpr double most_growth = 2.5;
    static constexpr double most_error = 5;  ///< In tolerances.
    /// A correction this small may be rounding, so it need not contract.
    static constexpr double noise = 1e-7;
    static constexpr int most_landings = 3;
    /// The end game begins at this time, and looks again whenever a quarter is left.
    static constexpr double end_zone = 0.02;
    static constexpr double least_time = 1e-30;
    /// Of the m in t^m: cycles of more paths than 50 are beyond doubles anyway.
    static constexpr double least_exponent = 0.02;
    static constexpr double steady_share = 0.15;

    static RS_INLINE ComplexOf<double> get(const Complex& z, int lane) {
        return {Traits::get(z.re, lane), Traits::get(z.im, lane)};
    }

    static RS_INLINE void set(Complex& z, int lane, const ComplexOf<double>& value) {
        Traits::set(z.re, lane, value.re);
        Traits::set(z.im, lane, value.im);
    }

    RS_INLINE Real against_size(const Complex& change, int j) const {
        return magnitude(change) *
               reciprocal(larger(magnitude(x_[j]), magnitude(trial_[j])) + Real(plan_.rules.smallest_size));
    }

    RS_INLINE void predict(const Real& h) const {
        const Real s = h * reciprocal(gap_);
        for (int j = 0; j < n_; ++j) {
            Complex slope = gap_ * velocity_[j];
            Complex bend = last_x_[j] - x_[j] + slope;
            Complex turn = gap_ * last_velocity_[j] - slope;
            Complex second = Real(3) * bend + turn;
            Complex third = Real(2) * bend + turn;
            trial_[j] = x_[j] + s * (slope + s * (second + s * third));
            trial_velocity_[j] =
                velocity_[j] + (s * reciprocal(gap_)) * (Real(2) * second + (Real(3) * s) * third);
        }
    }

    /// One of Newton's iterations. Returns its size, and leaves the tangent in the system if it is wanted.
    RS_INLINE Real correct(bool wants_tangent) const {
        // The system is relative to x, so it would be singular at an exact zero.
        const Real dust = Real(1e-24 * plan_.rules.smallest_size);
        for (int j = 0; j < n_; ++j) trial_[j].re = select(magnitude(trial_[j]) < dust, dust, trial_[j].re);
        model_.linearize(trial_, system_, wants_tangent);
        system_.solve(wants_tangent ? 2 : 1);
        Real size = Real(0);
        for (int j = 0; j < n_; ++j) {
            const Strided<Real> solution = system_.row(j).from(n_);
            Complex correction = trial_[j] * solution[0];
            solution[1] = trial_[j] * solution[1];
            size = math::max(size, against_size(correction, j));
            trial_[j] = trial_[j] - correction;
        }
        return size;
    }

    /// Returns the error of the predicted tangent, as the error of the place that goes with it.
    RS_INLINE Real take_tangent(const Real& h) const {
        Real size = Real(0);
        for (int j = 0; j < n_; ++j) {
            Complex tangent = system_.row(j)[n_ + 1];
            size = math::max(size, against_size(tangent - trial_velocity_[j], j));
            trial_velocity_[j] = tangent;
        }
        return Real(0.25) * h * size;
    }

    /// At the start there is no earlier point, so one on the tangent stands in.
    RS_INLINE void advance(const Mask& lanes, const Mask& is_first, const Real& h) {
        gap_ = select(is_first, Real(first_share) * time_, select(lanes && h > Real(0), h, gap_));
        for (int j = 0; j < n_; ++j) {
            last_x_[j] =
                select(is_first, trial_[j] - gap_ * trial_velocity_[j], select(lanes, x_[j], last_x_[j]));
            last_velocity_[j] =
                select(is_first, trial_velocity_[j], select(lanes, velocity_[j], last_velocity_[j]));
            x_[j] = select(lanes, trial_[j], x_[j]);
            velocity_[j] = select(lanes, trial_velocity_[j], velocity_[j]);
        }
        time_ = select(lanes, time_ - h, time_);
    }

    /// A path escapes while the lowest d log |x_j| / d log t is negative and steady. Returns the lanes in
    /// which it has also passed the horizon.
    RS_INLINE Mask look_for_escape(const Mask& lanes) {
        Real lowest = Real(0);
        Real size = Real(0);
        for (int j = 0; j < n_; ++j) {
            const Real exponent = -time_ * (velocity_[j] * reciprocal(x_[j])).re;
            lowest =
                select(magnitude(x_[j]) > Real(plan_.rules.smallest_size), smaller(exponent, lowest), lowest);
            size = larger(magnitude(x_[j]), size);
        }
        const Mask escapes =
            lowest < Real(-least_exponent) && magnitude(lowest - exponent_) < Real(-steady_share) * lowest;
        escapes_ = select(lanes, truth<Real>(escapes), escapes_);
        exponent_ = select(lanes, lowest, exponent_);
        next_look_ = select(lanes, Real(0.25) * time_, next_look_);
        return escapes && size > Real(plan_.rules.horizon);
    }

    /// Near infinity the equations are often so ill-conditioned that a path sticks before its exponent is
    /// steady. One that is plainly growing then, and far from the roots of balanced equations, counts too.
    RS_INLINE bool is_escaping(int lane) const {
        constexpr double far = 30;
        double size = 0;
        for (int j = 0; j < n_; ++j) size = larger(size, magnitude(get(x_[j], lane)));
        return Traits::get(escapes_, lane) > 0 ||
               (Traits::get(exponent_, lane) < -2 * least_exponent && size > far);
    }

    /// With q = t dx/dt = m (x - a), two points give m and a.
    RS_INLINE ComplexOf<double> limit_of(int j, int lane) const {
        const double time = Traits::get(time_, lane);
        const ComplexOf<double> x = get(x_[j], lane);
        const ComplexOf<double> q = -time * get(velocity_[j], lane);
        const ComplexOf<double> last_q = -(time + Traits::get(gap_, lane)) * get(last_velocity_[j], lane);
        const ComplexOf<double> m = (q - last_q) / (x - get(last_x_[j], lane));
        return m.re > least_exponent && magnitude(m.im) < steady_share * m.re ? x - q / m : x;
    }

    Model& model_;
    const PathPlan& plan_;
    double tolerance_;
    int n_;
    NewtonSystem<Real> system_;
    Strided<Real> x_;
    Strided<Real> velocity_;  // -dx/dt
    Strided<Real> last_x_;
    Strided<Real> last_velocity_;
    Strided<Real> trial_;
    Strided<Real> trial_velocity_;
    Real time_ = Real(1);
    Real length_ = Real(0);  // Of the next step.
    Real gap_ = Real(1);     // In time, back to the last point.
    Real steps_ = Real(0);
    Real landings_ = Real(0);
    Real is_sharp_ = Real(0);
    Real next_look_ = Real(0);
    Real exponent_ = Real(0);
    Real escapes_ = Real(0);
};

}  // namespace rootsweep::kernel
