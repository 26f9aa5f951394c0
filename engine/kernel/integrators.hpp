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

/// Whether the space is one of kernel/simulation/course.hpp, which has its own norm, masses and elimination.
template <class Space, class = void>
inline constexpr bool is_for_course = false;
template <class Space>
inline constexpr bool is_for_course<Space, decltype(void(Space::is_for_course))> = true;

template <class Space>
RS_INLINE double mass_of(const Space& space, const Settings<double>& settings, int i) {
    if constexpr (is_for_course<Space>) {
        return space.mass(i);
    } else {
        return settings.watch.axes[i].mass;
    }
}

template <class Real>
RS_INLINE Real size_on(const WatchedAxisOf<ScalarOf<Real>>& axis, const Real& x) {
    return smaller(magnitude(x), magnitude(x - Real(axis.origin)));
}

template <class Space, class Error>
RS_INLINE auto mean_square_error(const Space& space, const Settings<typename Space::Scalar>& settings,
                                 const typename Space::Point& x, const typename Space::Point& trial,
                                 const Error& error) {
    using Real = typename Space::Real;
    if constexpr (is_for_course<Space>) {
        return Real(course_error(space, settings.tolerance, x, trial, error));
    } else {
        const Real total = sum(space.unknowns, [&](int i) RS_LAMBDA {
            const auto& axis = settings.watch.axes[i];
            const Real size = larger(size_on<Real>(axis, x[i]), size_on<Real>(axis, trial[i]));
            return square(error(i) * reciprocal(size + Real(axis.error_floor)));
        });
        return total * Real(reciprocal(square(settings.tolerance) * int(space.unknowns)));
    }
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

// clang-format off
/// RODAS (Hairer and Wanner, Solving Ordinary Differential Equations II).
struct Rodas {
    static constexpr double a21 = 1.544, a31 = 0.9466785280815826, a32 = 0.2557011698983284,
        a41 = 3.314825187068521, a42 = 2.896124015972201, a43 = 0.9986419139977817,
        a51 = 1.221224509226641, a52 = 6.019134481288629, a53 = 12.53708332932087, a54 = -0.6878860361058950;
    static constexpr double c21 = -5.6688, c31 = -2.430093356833875, c32 = -0.2063599157091915,
        c41 = -0.1073529058151375, c42 = -9.594562251023355, c43 = -20.47028614809616,
        c51 = 7.496443313967647, c52 = -10.24680431464352, c53 = -33.99990352819905, c54 = 11.70890893206160,
        c61 = 8.083246795921522, c62 = -7.981132988064893, c63 = -31.52159432874371, c64 = 16.31930543123136,
        c65 = -6.058818238834054;
};

/// RODASP (Steinebach 1995) keeps its order where a fast state follows a slow one. At a fit's tight tolerances
/// that saves up to two thirds of the steps.
struct RodasP {
    static constexpr double a21 = 3, a31 = 1.831036793486759, a32 = 0.4955183967433795,
        a41 = 2.304376582692669, a42 = -0.05249275245743001, a43 = -1.176798761832782,
        a51 = -7.170454962423024, a52 = -4.741636671481785, a53 = -16.31002631330971, a54 = -1.062004044111401;
    static constexpr double c21 = -12, c31 = -8.791795173947035, c32 = -2.207865586973518,
        c41 = 10.81793056857153, c42 = 6.780270611428266, c43 = 19.53485944642410,
        c51 = 34.19095006749676, c52 = 15.49671153725963, c53 = 54.74760875964130, c54 = 14.16005392148534,
        c61 = 34.62605830930532, c62 = 15.30084976114473, c63 = 56.99955578662667, c64 = 18.40807009793095,
        c65 = -5.714285714285717;
};
// clang-format on

/// A Rosenbrock pair of orders 4 and 3 for M x' = f. It is L-stable, and solves algebraic equations of index
/// 1, where M is zero. Stage s solves
///     (M / (h gamma) - J) k_s = f(x + sum a_sj k_j) + M sum c_sj k_j / h
/// with the exact Jacobian J at x, so there is no iteration for the lanes to disagree on.
template <class Space, class T>
struct RosenbrockBy {
    using Real = typename Space::Real;
    using Mask = typename Space::Mask;
    using Point = typename Space::Point;

    static constexpr double gamma = 0.25;
    static constexpr int most_settling_steps = 50;

    RS_INLINE explicit RosenbrockBy(Space& /*space*/) {}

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
                if (mass_of(space, settings, i) == 0) x[i] = select(settling, x[i] + move[i], x[i]);
            });
            const auto made = [&](int i)
                                  RS_LAMBDA { return Real(1 - mass_of(space, settings, i)) * move[i]; };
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
                f[i] = f[i] + Real(mass_of(space, settings, i)) * rate * memory(i);
            });
            apply(space, inverse, f, k);
        };
        // clang-format off
        stage(k2, [&](int i) RS_LAMBDA { return x[i] + T::a21 * k1[i]; },
                  [&](int i) RS_LAMBDA { return T::c21 * k1[i]; });
        stage(k3, [&](int i) RS_LAMBDA { return x[i] + T::a31 * k1[i] + T::a32 * k2[i]; },
                  [&](int i) RS_LAMBDA { return T::c31 * k1[i] + T::c32 * k2[i]; });
        stage(k4, [&](int i) RS_LAMBDA { return x[i] + T::a41 * k1[i] + T::a42 * k2[i] + T::a43 * k3[i]; },
                  [&](int i) RS_LAMBDA { return T::c41 * k1[i] + T::c42 * k2[i] + T::c43 * k3[i]; });
        stage(k5, [&](int i) RS_LAMBDA { return x[i] + T::a51 * k1[i] + T::a52 * k2[i] + T::a53 * k3[i] +
                                                T::a54 * k4[i]; },
                  [&](int i) RS_LAMBDA { return T::c51 * k1[i] + T::c52 * k2[i] + T::c53 * k3[i] + T::c54 * k4[i]; });
        stage(k6, [&](int i) RS_LAMBDA { return trial[i] + k5[i]; },
                  [&](int i) RS_LAMBDA { return T::c61 * k1[i] + T::c62 * k2[i] + T::c63 * k3[i] + T::c64 * k4[i] +
                                                T::c65 * k5[i]; });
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
        if constexpr (is_for_course<Space>) {
            space.factor(x, shift, f, inverse);
        } else {
            auto jacobian = space.jacobian();
            space.linearize(x, f, jacobian);
            auto matrix = space.dense(jacobian);
            each(space.unknowns, [&](int i) RS_LAMBDA {
                each(serial(space.unknowns), [&](int j) RS_LAMBDA { matrix(i, j) = -matrix(i, j); });
                matrix(i, i) = matrix(i, i) + Real(mass_of(space, settings, i)) * shift;
            });
            if constexpr (Space::is_alone) {
                factor_alone<Real>(space.unknowns, matrix, inverse);
            } else {
                invert<Real>(space.unknowns, matrix, inverse);
            }
        }
    }

    template <class Matrix>
    static RS_INLINE void apply(const Space& space, Matrix& matrix, const Point& vector, Point& product) {
        if constexpr (is_for_course<Space>) {
            space.solve(matrix, vector, product);
        } else if constexpr (Space::is_alone) {
            solve_alone<Real>(space.unknowns, space.jacobian(), matrix, vector, product);
        } else {
            each(space.unknowns, [&](int i) RS_LAMBDA {
                product[i] =
                    sum(serial(space.unknowns), [&](int j) RS_LAMBDA { return matrix(i, j) * vector[j]; });
            });
        }
    }
};

template <class Space>
using Rosenbrock = RosenbrockBy<Space, Rodas>;

}  // namespace rootsweep::kernel
