#pragma once

#include "kernel/called_sincos.hpp"
#include "kernel/lu.hpp"
#include "kernel/minimum_norm.hpp"

namespace rootsweep::kernel {

template <class Real, int Size>
struct Array {
    Real at[Size > 0 ? Size : 1];

    RS_INLINE Real& operator[](int i) { return at[i]; }
    RS_INLINE const Real& operator[](int i) const { return at[i]; }
};

template <class Real, int Rows, int Columns>
struct Table {
    Real at[Rows][Columns];

    RS_INLINE Real& operator()(int row, int column) { return at[row][column]; }
};

/// The small layout: each lane solves a system of its own in registers, with generated `Equations`.
/// Every index is a constant once loops are unrolled; one that is not would send its array to memory.
template <class Equations, class Lane>
struct SmallSpace {
    static constexpr int n = Equations::unknowns;
    static constexpr int m = Equations::equations;
    static constexpr int uniform_count = Equations::uniforms;
    static constexpr bool is_parameter_plane = Equations::is_parameter_plane;
    static constexpr bool may_have_conditions = Equations::has_conditions;
    static constexpr bool may_switch = Equations::has_switches;
    static constexpr bool may_have_events = Equations::has_events;
    static constexpr bool is_alone = false;
    static constexpr bool idle_lanes_follow = false;

    using Real = Lane;
    using Scalar = ScalarOf<Real>;
    using Mask = MaskOf<Real>;
    using Point = Array<Real, n>;
    using Values = Array<Real, m>;
    using Jacobian = Array<Real, Equations::entries>;  ///< Only the entries that are not always zero.

    const Real* uniforms;  ///< The values that depend on the parameters alone.
    Fixed<n> unknowns;
    Fixed<m> equations;

    RS_INLINE Point point() const { return {}; }
    RS_INLINE Values values() const { return {}; }
    RS_INLINE Jacobian jacobian() const { return {}; }
    RS_INLINE Table<Real, n, n> square_matrix() const { return {}; }

    RS_INLINE void residuals(const Point& x, Values& f) const { Equations::residuals(x.at, uniforms, f.at); }
    RS_INLINE void next(const Point& x, Point& next) const { Equations::next(x.at, uniforms, next.at); }
    RS_INLINE void start(const Point& x, Point& start) const { Equations::start(x.at, uniforms, start.at); }
    RS_INLINE void allowed(const Point& x, Values& truth) const {
        Equations::allowed(x.at, uniforms, truth.at);
    }
    RS_INLINE void time_to_switch(const Point& x, Values& time) const {
        Equations::time_to_switch(x.at, uniforms, time.at);
    }
    RS_INLINE void fires(const Point& before, const Point& x, const Real& occasion, Values& truth) const {
        Equations::fires(with_past(before, x, occasion).at, uniforms, truth.at);
    }
    RS_INLINE void jump(const Point& before, const Point& x, const Real& occasion, Point& after) const {
        Equations::jump(with_past(before, x, occasion).at, uniforms, after.at);
    }
    RS_INLINE void newton_step(const Point& x, Point& step) const {
        mend(Equations::newton_step(x.at, uniforms, step.at), x, step);
    }
    RS_INLINE void linearize(const Point& x, Values& f, Jacobian& jacobian) const {
        Equations::linearize(x.at, uniforms, f.at, jacobian.at);
    }
    RS_INLINE void solve(const Point& x, const Jacobian& jacobian, const Values& f, Point& step) const {
        mend(Equations::solve(jacobian.at, f.at, step.at), x, step);
    }

    template <class Visit>
    RS_INLINE void by_rows(const Jacobian& jacobian, const Visit& visit) const {
        Equations::each_entry(jacobian.at, visit);
    }
    template <class Visit>
    RS_INLINE void by_columns(const Jacobian& jacobian, const Visit& visit) const {
        by_rows(jacobian, visit);
    }

    RS_INLINE Table<Real, m, n> dense(const Jacobian& jacobian) const {
        Table<Real, m, n> matrix{};
        by_rows(jacobian, [&](int i, int j, const Real& entry) RS_LAMBDA { matrix(i, j) = entry; });
        return matrix;
    }

    /// Rare, so it works on copies in memory with loops that are not unrolled.
    RS_INLINE void minimum_norm_step(const Point& /*x*/, const Jacobian& jacobian, const Values& f,
                                     const Values& weights, Point& step) const {
        Array<Real, m * n> storage{};
        const MatrixView<Real> matrix{storage.at, RS_GPU ? m : n};
        by_rows(jacobian,
                [&](int i, int j, const Real& entry) RS_LAMBDA { matrix(i, j) = weights[i] * entry; });
        Values weighted;
        each(equations, [&](int i) RS_LAMBDA { weighted[i] = weights[i] * f[i]; });
        Values workspace;
        Point shortest;
        solve_minimum_norm(m, n, matrix, weighted.at, workspace.at, shortest.at);
        step = shortest;
    }

private:
    /// The inputs of the formulas of events.
    static RS_INLINE Array<Real, 2 * n + 1> with_past(const Point& before, const Point& x,
                                                      const Real& occasion) {
        Array<Real, 2 * n + 1> inputs;
        each(Fixed<n>{}, [&](int i) RS_LAMBDA {
            inputs[i] = x[i];
            inputs[n + i] = before[i];
        });
        inputs[2 * n] = occasion;
        return inputs;
    }

    RS_INLINE void mend(const Mask& safe, const Point& x, Point& step) const {
        if constexpr (!Equations::exchanges_rows) {
            if (__builtin_expect(any(!safe), false)) step = solve_with_pivoting(uniforms, safe, x, step);
        }
    }

    /// Takes copies, and evaluates the equations again, so that the usual path keeps nothing in memory for
    /// it.
    static RS_NOINLINE Point solve_with_pivoting(const Real* uniforms, Mask safe, Point x, Point step) {
        Values f;
        Jacobian jacobian;
        Equations::linearize(x.at, uniforms, f.at, jacobian.at);
        if (!any(!safe && all_finite(Fixed<m>{}, f))) return step;
        Array<Real, n * n> storage{};
        const MatrixView<Real> matrix{storage.at, n};
        Equations::each_entry(jacobian.at,
                              [&](int i, int j, const Real& entry) RS_LAMBDA { matrix(i, j) = entry; });

        Point pivoted = step;
        if constexpr (n == 2) {
            solve_pair(matrix, f.at, pivoted.at);
        } else if constexpr (LaneTraits<Real>::count == 1) {
            lu_solve(Rolled{n}, matrix, f.at, pivoted.at);
        } else {
            for (int lane = 0; lane < LaneTraits<Real>::count; ++lane) {
                if (!LaneTraits<Real>::holds(safe, lane)) solve_one_lane(lane, storage, f, pivoted);
            }
        }
        each(Fixed<n>{}, [&](int i) RS_LAMBDA { step[i] = select(safe, step[i], pivoted[i]); });
        return step;
    }

    static RS_INLINE void solve_one_lane(int lane, const Array<Real, n * n>& storage, const Values& f,
                                         Point& step) {
        using Traits = LaneTraits<Real>;
        Scalar entries[n * n];
        Scalar right[n];
        Scalar solution[n];
        each(n * n, [&](int k) { entries[k] = Traits::get(storage[k], lane); });
        each(n, [&](int i) { right[i] = Traits::get(f[i], lane); });
        lu_solve(n, MatrixView<Scalar>{entries, n}, right, solution);
        each(n, [&](int i) { Traits::set(step[i], lane, solution[i]); });
    }
};

}  // namespace rootsweep::kernel
