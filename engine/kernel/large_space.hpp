#pragma once

#include "kernel/lu_lanes.hpp"
#include "kernel/lu_tiles.hpp"
#include "kernel/minimum_norm.hpp"
#include "kernel/run_tape.hpp"

namespace rootsweep::kernel {

// A GPU's kernel has its sizes compiled in.
#if defined(RS_UNKNOWNS)
RS_INLINE int unknowns_of(const WorkspaceMap& /*map*/) {
    return RS_UNKNOWNS;
}
RS_INLINE int equations_of(const WorkspaceMap& /*map*/) {
    return RS_EQUATIONS;
}
#else
RS_INLINE int unknowns_of(const WorkspaceMap& map) {
    return map.unknowns;
}
RS_INLINE int equations_of(const WorkspaceMap& map) {
    return map.equations;
}
#endif

/// The large layout: a block of threads, a CPU thread or one of its lanes solves one system of any size in a
/// workspace, with the equations as a tape. Vectors are taken from the workspace in turn, so a copy of a
/// space frees its own.
template <class Number>
struct LargeSpace {
    using Real = Number;
    using Scalar = ScalarOf<Real>;
    using Mask = MaskOf<Real>;
    using Point = Real*;
    using Values = Real*;
    using Jacobian = MatrixView<Real>;

    static constexpr bool may_have_conditions = true;
    static constexpr bool may_switch = true;
    static constexpr bool may_have_events = true;
    static constexpr bool has_lanes = LaneTraits<Real>::count > 1;
    /// One thread has one system, and may branch as it likes.
    static constexpr bool is_alone = !RS_GPU && !has_lanes;

    /// Of the start in hand.
    struct Work {
        int evaluations = 0;
        int jacobians = 0;
        int reorderings = 0;  ///< As in kernel/lu_tiles.hpp.
    };

    const TapeData<Scalar>& tape;
    Real* workspace;
    Real* unused;
    Work* work;
    GroupCount unknowns;
    GroupCount equations;

    RS_INLINE LargeSpace(const TapeData<Scalar>& data, Real* memory, Work* counts)
        : tape(data),
          workspace(memory),
          unused(memory + data.map.free),
          work(counts),
          unknowns{unknowns_of(data.map)},
          equations{equations_of(data.map)} {
        copy(GroupCount{tape.map.constant_count}, tape.constants, workspace + tape.map.constants);
    }

    template <class Value>
    static RS_INLINE void copy(GroupCount count, const Value* from, Real* to) {
        each(count, [&](int i) { to[i] = from[i]; });
    }
    RS_INLINE Real* take(int count) {
        unused += count;
#if !RS_GPU  // A method takes the same vectors on a GPU.
        if (unused > workspace + tape.map.size) __builtin_trap();  // Raise `most_vectors`.
#endif
        return unused - count;
    }

    RS_INLINE Point point() {
        return take(unknowns);
    }
    RS_INLINE Values values() {
        return take(equations);
    }
    RS_INLINE Jacobian jacobian() const {
        return {workspace, tape.map.stride};
    }
    RS_INLINE Jacobian square_matrix() {
        return {take(unknowns * (unknowns | 1)), unknowns | 1};
    }
    RS_INLINE Jacobian dense(const Jacobian& jacobian) const {
        return jacobian;
    }

    RS_INLINE_ON_GPU void run(const Routine<Scalar>& routine, const Real* x, GroupCount count,
                              Real* outputs) const {
        copy(unknowns, x, workspace + tape.map.inputs);
        run_routine(routine, workspace);
        copy(count, workspace + tape.map.outputs, outputs);
        ++work->evaluations;
    }
    RS_INLINE void residuals(const Real* x, Values f) const {
        run(tape.residuals, x, equations, f);
    }
    RS_INLINE void next(const Real* x, Point next) const {
        run(tape.main, x, unknowns, next);
    }
    RS_INLINE void start(const Real* x, Point start) const {
        run(tape.start, x, unknowns, start);
    }
    RS_INLINE void allowed(const Real* x, Values truth) const {
        run(tape.allowed, x, GroupCount{1}, truth);
    }
    RS_INLINE void time_to_switch(const Real* x, Values time) const {
        run(tape.time_to_switch, x, GroupCount{1}, time);
    }
    RS_INLINE void fires(const Real* before, const Real* x, Real occasion, Values truth) const {
        give_past(before, occasion);
        run(tape.fires, x, GroupCount{1}, truth);
    }
    RS_INLINE void jump(const Real* before, const Real* x, Real occasion, Point after) const {
        give_past(before, occasion);
        run(tape.jump, x, unknowns, after);
    }
    /// The further inputs of the formulas of events.
    RS_INLINE void give_past(const Real* before, Real occasion) const {
        Real* past = workspace + tape.map.inputs + int(unknowns);
        each(GroupCount{int(unknowns) + 1},
             [&](int i) { past[i] = i < int(unknowns) ? before[i] : occasion; });
    }
    RS_INLINE void linearize(const Real* x, Values f, const Jacobian& /*jacobian*/) const {
        if (tape.main.entry_terms == 0) each(GroupCount{tape.map.outputs}, [&](int i) { workspace[i] = 0; });
        run(tape.main, x, equations, f);
        ++work->jacobians;
    }

    /// Destroys the Jacobian and f.
    RS_INLINE void solve(const Real* /*x*/, const Jacobian& jacobian, Values f, Point step) const {
#if defined(RS_UNSTORED_JACOBIAN)
        TileSolver<RS_TILE_SHAPE>::solve(unknowns, TermMatrix<Real>{tape.main, workspace}, f, step,
                                         work->reorderings);
#elif defined(RS_TILE_SHAPE)
        TileSolver<RS_TILE_SHAPE>::solve(unknowns, jacobian, f, step, work->reorderings);
#else
        if constexpr (has_lanes) {
            lu_solve_in_lanes(unknowns, tape.map.sparsity, jacobian, f, step);
        } else {
            lu_solve(unknowns, jacobian, f, step);
        }
#endif
    }
    RS_INLINE void newton_step(const Real* x, Point step) {
        const Values f = values();
        linearize(x, f, jacobian());
        solve(x, jacobian(), f, step);
    }

    /// `visit` may write to what belongs to its row.
    template <class Visit>
    RS_INLINE void by_rows(const Jacobian& jacobian, const Visit& visit) const {
        each(equations, [&](int i) { each(serial(unknowns), [&](int j) { visit(i, j, jacobian(i, j)); }); });
    }
    /// `visit` may write to what belongs to its column.
    template <class Visit>
    RS_INLINE void by_columns(const Jacobian& jacobian, const Visit& visit) const {
        each(unknowns, [&](int j) { each(serial(equations), [&](int i) { visit(i, j, jacobian(i, j)); }); });
    }

    RS_INLINE void minimum_norm_step(const Real* x, const Jacobian& jacobian, Values f, const Real* weights,
                                     Point step) const {
        linearize(x, f, jacobian);  // `solve` has destroyed both.
        by_rows(jacobian, [&](int i, int j, Real entry) { jacobian(i, j) = weights[i] * entry; });
        each(equations, [&](int i) { f[i] = f[i] * weights[i]; });
        solve_minimum_norm(equations, unknowns, jacobian, f, LargeSpace(*this).values(), step);
    }
};

}  // namespace rootsweep::kernel
