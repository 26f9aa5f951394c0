#pragma once

// What all methods share.
//
// A method is a class template over a space (kernel/small_space.hpp, kernel/large_space.hpp) with
//   Method(Space&)                                    takes the vectors that it keeps between steps
//   Progress step(Space, Settings, Point& x, Mask first)   one iteration; `first` marks lanes at a new start
// Lanes must not affect each other: a start's path may depend on nothing but the start.

#include "kernel/loops.hpp"
#include "kernel/outcome.hpp"
#include "kernel/settings.hpp"

namespace rootsweep::kernel {

template <class Mask>
struct Progress {
    Mask converged;
    Mask stalled;
    Mask broke;  ///< No step could be computed, and x is unchanged. `outcome_of` finds out why.

    RS_INLINE Mask ended() const { return converged || stalled || broke; }
};

/// Whether the method follows starts to their attractors. See kernel/watcher.hpp.
template <class Method, class = void>
inline constexpr bool watches = false;
template <class Method>
inline constexpr bool watches<Method, decltype(void(&Method::watcher))> = true;

template <class Space, class Step>
RS_INLINE auto is_small(const Space& space, const Settings<typename Space::Scalar>& settings,
                        const typename Space::Point& x, const Step& step) {
    using Real = typename Space::Real;
    return all(space.unknowns, [&](int i) RS_LAMBDA {
        return magnitude(step[i]) <=
               Real(settings.tolerance) * magnitude(x[i]) + Real(settings.scales[i].negligible_step);
    });
}

/// Takes the whole of a step, times `factor`.
template <class Space>
RS_INLINE Progress<typename Space::Mask> take_step(const Space& space,
                                                   const Settings<typename Space::Scalar>& settings,
                                                   typename Space::Point& x,
                                                   const typename Space::Point& step,
                                                   const typename Space::Real& factor) {
    const auto usable = all_finite(space.unknowns, step);
    if (!any(usable)) return {false, false, true};
    const auto converged = is_small(space, settings, x, step);
    each(space.unknowns, [&](int i) RS_LAMBDA { x[i] = select(usable, x[i] - factor * step[i], x[i]); });
    return {usable && converged, false, !usable};
}

/// Sets `trial` to x minus `step`, moved into the box if the settings ask for that, and evaluates the
/// equations there.
template <class Space>
RS_INLINE void try_step(Space& space, const Settings<typename Space::Scalar>& settings,
                        const typename Space::Point& x, const typename Space::Point& step,
                        typename Space::Point& trial, typename Space::Values& f) {
    using Real = typename Space::Real;
    each(space.unknowns, [&](int i) RS_LAMBDA { trial[i] = x[i] - step[i]; });
    if (settings.keep_in_box) {
        each(space.unknowns, [&](int i) RS_LAMBDA {
            trial[i] = larger(Real(settings.scales[i].low), smaller(Real(settings.scales[i].high), trial[i]));
        });
    }
    space.residuals(trial, f);
}

template <class Space>
RS_INLINE void accept(const Space& space, const typename Space::Mask& lanes,
                      const typename Space::Point& trial, typename Space::Point& x) {
    each(space.unknowns, [&](int i) RS_LAMBDA { x[i] = select(lanes, trial[i], x[i]); });
}

/// Moré's scaling (1978): each unknown is weighed by the largest norm that its column has had.
template <class Space, class Jacobian>
RS_INLINE void update_scaling(Space space, const Jacobian& jacobian, const typename Space::Mask& first,
                              typename Space::Point& scaling) {
    using Real = typename Space::Real;
    auto squares = space.point();
    each(space.unknowns, [&](int j) RS_LAMBDA { squares[j] = Real(0); });
    space.by_columns(
        jacobian, [&](int, int j, const Real& entry) RS_LAMBDA { squares[j] = squares[j] + square(entry); });
    each(space.unknowns, [&](int j) RS_LAMBDA {
        const Real norm = library::sqrt(squares[j]);
        scaling[j] = select(first, select(norm == Real(0), Real(1), norm), larger(scaling[j], norm));
    });
}

/// The largest |f|; NaN outside the domain.
template <class Space>
RS_INLINE typename Space::Real residual_at(Space space, const typename Space::Point& x) {
    auto f = space.values();
    space.residuals(x, f);
    return largest(space.equations, [&](int i) RS_LAMBDA { return magnitude(f[i]); });
}

/// How a start ended. `Outcome::root` stands for convergence here; `residual` is read only if it broke.
template <class Count, class Point, class Scalar>
RS_INLINE Outcome outcome_of(const Progress<bool>& last, Count unknowns, const Point& x, Scalar residual) {
    if (!last.broke) return last.converged ? Outcome::root : last.stalled ? Outcome::stalled : Outcome::limit;
    if (residual == 0) return Outcome::root;
    if (!all(unknowns, [&](int i) RS_LAMBDA { return magnitude(x[i]) < Limits<Scalar>::huge; }))
        return Outcome::diverged;
    if (!is_defined(residual)) return Outcome::domain;
    return is_finite(square(residual)) ? Outcome::singular : Outcome::diverged;
}

}  // namespace rootsweep::kernel
