#pragma once

// One step of x' = f(x), where f is the space's residuals. A time-dependent system has its time as a
// coordinate. An integrator has
//   Mask begin(space, settings, x, lanes)         at new starts; false where a start cannot be made
//   consistent Real attempt(space, settings, x, h, trial)    the mean square of the error, in units of the
//   tolerance void accept(space, lanes)                     after x has moved to the trial

#include "kernel/lu.hpp"
#include "kernel/method.hpp"
#include "kernel/reciprocal_root.hpp"

namespace rootsweep::kernel {

template <class Real>
RS_INLINE Real size_on(const WatchedAxisOf<ScalarOf<Real>>& axis, const Real& x) {
    return smaller(magnitude(x), magnitude(x - Real(axis.origin)));
}

template <class Space, class Error>
RS_INLINE auto mean_square_error(const Space& space, const Settings<typename Space::Scalar>& settings,
                                 const typename Space::Point& x, const typename Space::Point& trial,
                                 const Error& error) {
    using Real = typename Space::Real;
    const Real total = sum(space.unknowns, [&](int i) RS_LAMBDA {
        const auto& axis = settings.watch.axes[i];
        const Real size = larger(size_on<Real>(axis, x[i]), size_on<Real>(axis, trial[i]));
        return square(error(i) * reciprocal(size + Real(axis.error_floor)));
    });
    return total * Real(reciprocal(square(settings.tolerance) * int(space.unknowns)));
}

/// The next step over this one: 0.85 error^(-1/4), from a fifth to five. The power suits an estimate of order
/// 3, is stable for one of order 4, and takes only square roots. An undefined error shortens the step.
template <class Real>
RS_INLINE Real step_factor(const Real& mean_square) {
    const Real power = reciprocal_root(reciprocal_root(reciprocal_root(larger(Real(1e-12), mean_square))));
    return larger(smaller(Real(5), Real(0.85) * power), Real(0.2));
}

/// The explicit pair of orders 5 and 4 by Dormand and Prince (1980). Its last slope is the next step's first.
template <class Space>
struct DormandPrince {
    using Real = typename Space::Real;
    using Mask = typename Space::Mask;
    using Point = typename Space::Point;

    Point slope;
    Point last;

    RS_INLINE explicit DormandPrince(Space& space) : slope(space.point()), last(space.point()) {}

    RS_INLINE Mask begin(Space space, const Settings<typename Space::Scalar>& /*settings*/, Point& x,
                         const Mask& lanes) {
        space.residuals(x, last);
        accept(space, lanes);
        return true;
    }

    RS_INLINE Real attempt(Space space, const Settings<typename Space::Scalar>& settings, const Point& x,
                           const Real& h, Point& trial) {
        const Point& k1 = slope;
        Point& k2 = last;  // The seventh stage takes its place.
        auto k3 = space.point();
        auto k4 = space.point();
        auto k5 = space.point();
        auto k6 = space.point();
        const auto stage = [&](Point& k, const auto& mean_slope) RS_LAMBDA {
            each(space.unknowns, [&](int i) RS_LAMBDA { trial[i] = x[i] + h * mean_slope(i); });
            space.residuals(trial, k);
        };
        stage(k2, [&](int i) RS_LAMBDA { return Real(0.2) * k1[i]; });
        stage(k3, [&](int i) RS_LAMBDA { return Real(3.0 / 40) * k1[i] + Real(9.0 / 40) * k2[i]; });
        stage(k4, [&](int i) RS_LAMBDA {
            return Real(44.0 / 45) * k1[i] - Real(56.0 / 15) * k2[i] + Real(32.0 / 9) * k3[i];
        });
        stage(k5, [&](int i) RS_LAMBDA {
            return Real(19372.0 / 6561) * k1[i] - Real(25360.0 / 2187) * k2[i] +
                   Real(64448.0 / 6561) * k3[i] - Real(212.0 / 729) * k4[i];
        });
        stage(k6, [&](int i) RS_LAMBDA {
            return Real(9017.0 / 3168) * k1[i] - Real(355.0 / 33) * k2[i] + Real(46732.0 / 5247) * k3[i] +
                   Real(49.0 / 176) * k4[i] - Real(5103.0 / 18656) * k5[i];
        });
        stage(last, [&](int i) RS_LAMBDA {
            return Real(35.0 / 384) * k1[i] + Real(500.0 / 1113) * k3[i] + Real(125.0 / 192) * k4[i] -
                   Real(2187.0 / 6784) * k5[i] + Real(11.0 / 84) * k6[i];
        });
        return mean_square_error(space, settings, x, trial, [&](int i) RS_LAMBDA {
            return h * (Real(71.0 / 57600) * k1[i] - Real(71.0 / 16695) * k3[i] + Real(71.0 / 1920) * k4[i] -
                        Real(17253.0 / 339200) * k5[i] + Real(22.0 / 525) * k6[i] - Real(1.0 / 40) * last[i]);
        });
    }

    RS_INLINE void accept(const Space& space, const Mask& lanes) {
        kernel::accept(space, lanes, last, slope);
    }
};

/// Gauss-Jordan elimination with partial pivoting, which destroys `a`. Rows are exchanged in pairs, so that
/// no index depends on the lane.
template <class Real, class Count, class Matrix>
RS_INLINE void invert(Count n, Matrix& a, Matrix& inverse) {
    each(n, [&](int j) RS_LAMBDA {
        each(serial(n), [&](int i) RS_LAMBDA { inverse(i, j) = Real(i == j ? 1 : 0); });
    });
    each(serial(n), [&](int k) RS_LAMBDA {
        each(k + 1, serial(n), [&](int i) RS_LAMBDA {
            const MaskOf<Real> lanes = magnitude(a(i, k)) > magnitude(a(k, k));
            if (!any(lanes)) return;
            each(n, [&](int j) RS_LAMBDA {
                exchange(lanes, a(k, j), a(i, j));
                exchange(lanes, inverse(k, j), inverse(i, j));
            });
        });
        const Real scale = reciprocal(a(k, k));
        each(n, [&](int j) RS_LAMBDA {
            a(k, j) = scale * a(k, j);
            inverse(k, j) = scale * inverse(k, j);
        });
        each(serial(n), [&](int i) RS_LAMBDA {
            const Real multiple = a(i, k);
            if (i == k || !any(multiple != Real(0))) return;
            each(n, [&](int j) RS_LAMBDA {
                if (j > k) a(i, j) = a(i, j) - multiple * a(k, j);
                inverse(i, j) = inverse(i, j) - multiple * inverse(k, j);
            });
        });
    });
}

/// Gaussian elimination with partial pivoting in place, for a thread that has a system to itself. It skips
/// the zeros of a sparse matrix, whose inverse would have none. `pivots(0, k)` is the row taken at step k.
template <class Real, class Matrix>
RS_INLINE void factor_alone(int n, Matrix& a, Matrix& pivots) {
    for (int k = 0; k < n; ++k) {
        int row = k;
        for (int i = k + 1; i < n; ++i) row = magnitude(a(i, k)) > magnitude(a(row, k)) ? i : row;
        pivots(0, k) = Real(row);
        for (int j = 0; j < n && row != k; ++j) exchange(true, a(k, j), a(row, j));
        a(k, k) = reciprocal(a(k, k));
        for (int i = k + 1; i < n; ++i) {
            if (a(i, k) == Real(0)) continue;
            const Real multiple = a(i, k) *= a(k, k);
            for (int j = k + 1; j < n; ++j) a(i, j) -= multiple * a(k, j);
        }
    }
}

/// Four sums at once, since each addition would otherwise wait for the one before.
template <class Real, class Matrix>
RS_INLINE Real part_of_product(const Matrix& a, int row, int from, int to, const Real* x) {
    Real sums[4] = {};
    for (; from + 4 <= to; from += 4) {
        for (int k = 0; k < 4; ++k) sums[k] += a(row, from + k) * x[from + k];
    }
    for (; from < to; ++from) sums[0] += a(row, from) * x[from];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

template <class Real, class Matrix>
RS_INLINE void solve_alone(int n, const Matrix& factors, const Matrix& pivots, const Real* b, Real* x) {
    for (int i = 0; i < n; ++i) x[i] = b[i];
    for (int k = 0; k < n; ++k) exchange(true, x[k], x[int(pivots(0, k))]);
    for (int i = 1; i < n; ++i) x[i] -= part_of_product(factors, i, 0, i, x);
    for (int i = n - 1; i >= 0; --i) x[i] = (x[i] - part_of_product(factors, i, i + 1, n, x)) * factors(i, i);
}

/// RODAS (Hairer and Wanner, Solving Ordinary Differential Equations II), a Rosenbrock pair of orders 4 and 3
/// for M x' = f. It is L-stable, and solves algebraic equations of index 1, where M is zero. Stage s solves
///     (M / (h gamma) - J) k_s = f(x + sum a_sj k_j) + M sum c_sj k_j / h
/// with the exact Jacobian J at x, so there is no iteration for the lanes to disagree on.
template <class Space>
struct Rosenbrock {
    using Real = typename Space::Real;
    using Mask = typename Space::Mask;
    using Point = typename Space::Point;

    static constexpr double gamma = 0.25;
    static constexpr int most_settling_steps = 50;

    RS_INLINE explicit Rosenbrock(Space& /*space*/) {}

    /// Newton's method on the algebraic equations. A step of no length holds the other coordinates still.
    RS_INLINE Mask begin(Space space, const Settings<double>& settings, Point& x, const Mask& lanes) {
        constexpr double holding_shift = 1e60;
        if (!settings.watch.rules.has_algebraic) return true;
        auto f = space.point();
        auto move = space.point();
        auto inverse = space.square_matrix();
        Mask settling = lanes;
        RS_ROLLED
        for (int count = 0; count < most_settling_steps && any(settling); ++count) {
            invert_shifted(space, settings, x, Real(holding_shift), f, inverse);
            apply(space, inverse, f, move);
            each(space.unknowns, [&](int i) RS_LAMBDA {
                if (settings.watch.axes[i].mass == 0) x[i] = select(settling, x[i] + move[i], x[i]);
            });
            const auto made = [&](int i)
                                  RS_LAMBDA { return Real(1 - settings.watch.axes[i].mass) * move[i]; };
            settling = settling && !(mean_square_error(space, settings, x, x, made) <= Real(1));
        }
        return !settling;
    }

    RS_INLINE Real attempt(Space space, const Settings<double>& settings, const Point& x, const Real& h,
                           Point& trial) {
        auto f = space.point();
        auto k1 = space.point();
        auto k2 = space.point();
        auto k3 = space.point();
        auto k4 = space.point();
        auto k5 = space.point();
        auto k6 = space.point();
        auto inverse = space.square_matrix();
        const Real rate = reciprocal(h);
        invert_shifted(space, settings, x, rate * Real(1 / gamma), f, inverse);
        apply(space, inverse, f, k1);
        const auto stage = [&](Point& k, const auto& place, const auto& memory) RS_LAMBDA {
            each(space.unknowns, [&](int i) RS_LAMBDA { trial[i] = place(i); });
            space.residuals(trial, f);
            each(space.unknowns, [&](int i) RS_LAMBDA {
                f[i] = f[i] + Real(settings.watch.axes[i].mass) * rate * memory(i);
            });
            apply(space, inverse, f, k);
        };
        // clang-format off
        stage(k2, [&](int i) RS_LAMBDA { return x[i] + 1.544 * k1[i]; },
                  [&](int i) RS_LAMBDA { return -5.6688 * k1[i]; });
        stage(k3, [&](int i) RS_LAMBDA { return x[i] + 0.9466785280815826 * k1[i] + 0.2557011698983284 * k2[i]; },
                  [&](int i) RS_LAMBDA { return -2.430093356833875 * k1[i] - 0.2063599157091915 * k2[i]; });
        stage(k4, [&](int i) RS_LAMBDA { return x[i] + 3.314825187068521 * k1[i] + 2.896124015972201 * k2[i] +
                                                0.9986419139977817 * k3[i]; },
                  [&](int i) RS_LAMBDA { return -0.1073529058151375 * k1[i] - 9.594562251023355 * k2[i] -
                                                20.47028614809616 * k3[i]; });
        stage(k5, [&](int i) RS_LAMBDA { return x[i] + 1.221224509226641 * k1[i] + 6.019134481288629 * k2[i] +
                                                12.53708332932087 * k3[i] - 0.6878860361058950 * k4[i]; },
                  [&](int i) RS_LAMBDA { return 7.496443313967647 * k1[i] - 10.24680431464352 * k2[i] -
                                                33.99990352819905 * k3[i] + 11.70890893206160 * k4[i]; });
        stage(k6, [&](int i) RS_LAMBDA { return trial[i] + k5[i]; },
                  [&](int i) RS_LAMBDA { return 8.083246795921522 * k1[i] - 7.981132988064893 * k2[i] -
                                                31.52159432874371 * k3[i] + 16.31930543123136 * k4[i] -
                                                6.058818238834054 * k5[i]; });
        // clang-format on
        each(space.unknowns, [&](int i) RS_LAMBDA { trial[i] = trial[i] + k6[i]; });
        return mean_square_error(space, settings, x, trial, [&](int i) RS_LAMBDA { return k6[i]; });
    }

    RS_INLINE void accept(const Space& /*space*/, const Mask& /*lanes*/) {}

private:
    /// Sets f, and the inverse of shift M - J. A thread that is alone keeps factors in the Jacobian's place
    /// instead.
    template <class Matrix>
    static RS_INLINE void invert_shifted(const Space& space, const Settings<double>& settings, const Point& x,
                                         const Real& shift, Point& f, Matrix& inverse) {
        auto jacobian = space.jacobian();
        space.linearize(x, f, jacobian);
        auto matrix = space.dense(jacobian);
        each(space.unknowns, [&](int i) RS_LAMBDA {
            each(serial(space.unknowns), [&](int j) RS_LAMBDA { matrix(i, j) = -matrix(i, j); });
            matrix(i, i) = matrix(i, i) + Real(settings.watch.axes[i].mass) * shift;
        });
        if constexpr (Space::is_alone) {
            factor_alone<Real>(space.unknowns, matrix, inverse);
        } else {
            invert<Real>(space.unknowns, matrix, inverse);
        }
    }

    template <class Matrix>
    static RS_INLINE void apply(const Space& space, Matrix& matrix, const Point& vector, Point& product) {
        if constexpr (Space::is_alone) {
            solve_alone<Real>(space.unknowns, space.jacobian(), matrix, vector, product);
        } else {
            each(space.unknowns, [&](int i) RS_LAMBDA {
                product[i] =
                    sum(serial(space.unknowns), [&](int j) RS_LAMBDA { return matrix(i, j) * vector[j]; });
            });
        }
    }
};

}  // namespace rootsweep::kernel
