#pragma once

#include "kernel/lu_tiles.hpp"
#include "kernel/svd.hpp"
#include "kernel/tape_format.hpp"

// Host only:
#include "kernel/quadrature.hpp"
// End of host only.

namespace rootsweep::kernel {

#if RS_GPU
using GroupCount = Shared;
#else
using GroupCount = int;
#endif

template <class Real>
RS_INLINE Real function_value(Opcode opcode, const Real& a, const Real& b, const Real& c) {
#define RS_OPERATOR(name, ...) \
    case Opcode::name:         \
        return math::name(a, b);
#define RS_FUNCTION(name, ...) \
    case Opcode::name:         \
        return math::name(a);
    switch (opcode) {
        RS_OPERATORS(RS_OPERATOR)
        RS_FUNCTIONS(RS_FUNCTION)
        case Opcode::select:
            return math::choose(a, b, c);
        case Opcode::special:
        case Opcode::weighted_sum:
        case Opcode::multiply_add:
            break;
    }
#undef RS_OPERATOR
#undef RS_FUNCTION
    return a * b + c;
}

template <class Real>
RS_NOINLINE Real apply_function(Opcode opcode, Real a, Real b, Real c) {
    return function_value(opcode, a, b, c);
}

/// SIMD lanes stay where they are, since passing them as values would copy them through the stack.
template <class Real>
RS_NOINLINE void apply_in_place(Opcode opcode, const Real& a, const Real& b, const Real& c, Real& result) {
    result = function_value(opcode, a, b, c);
}

template <class Real>
RS_INLINE Real weighted_sum(const Routine<ScalarOf<Real>>& routine, const Real* workspace, u32 first,
                            u32 count, u32 step, Real total) {
    const ScalarOf<Real>* weights = routine.weights + first;
    const u32* sources = routine.sources + first;
#if RS_GPU
#pragma unroll 8
#endif
    for (u32 k = 0; k < count; ++k, weights += step, sources += step)
        total = total + Real(*weights) * workspace[*sources];
    return total;
}

/// Several at a time, since a store keeps the loads that follow it waiting.
template <class Real>
RS_INLINE void fill_jacobian(const Routine<ScalarOf<Real>>& routine, Real* workspace) {
    constexpr int batch = Routine<ScalarOf<Real>>::batch;
    const int step = routine.entry_terms / batch;
    each(GroupCount{step}, [&](int first) RS_LAMBDA {
        Real entries[batch];
        each(Fixed<batch>{}, [&](int k) RS_LAMBDA {
            entries[k] =
                Real(routine.weights[first + k * step]) * workspace[routine.sources[first + k * step]];
        });
        each(Fixed<batch>{}, [&](int k) RS_LAMBDA { workspace[first + k * step] = entries[k]; });
    });
}

template <class Real>
RS_INLINE void run_level(const Routine<ScalarOf<Real>>& routine, Real* workspace, int begin, int end) {
    each(begin, GroupCount{end}, [&](int position) RS_LAMBDA {
        const Instruction instruction = routine.instructions[position];
        const auto opcode = Opcode(instruction.target_and_opcode % (1U << Instruction::opcode_bits));
        Real& target = workspace[instruction.target_and_opcode >> Instruction::opcode_bits];
        if (opcode == Opcode::weighted_sum) {
            const auto sum_by = [&](u32 step) RS_LAMBDA {
                return weighted_sum(routine, workspace, instruction.a, instruction.b, step,
                                    workspace[instruction.c]);
            };
            // A constant step halves a GPU's instructions.
            const auto step = u32(routine.immediates[position]);
            target =
                RS_GPU && step == Instruction::widest_step ? sum_by(Instruction::widest_step) : sum_by(step);
            return;
        }
        if constexpr (LaneTraits<Real>::count > 1) {
            const Real& a = workspace[instruction.a];
            const Real& c = workspace[instruction.c];
            const bool has_immediate = instruction.b == Instruction::immediate;
            if (opcode == Opcode::multiply_add && has_immediate) {
                target = a * Real(routine.immediates[position]) + c;
            } else if (opcode == Opcode::multiply_add) {
                target = a * workspace[instruction.b] + c;
            } else if (has_immediate) {
                apply_in_place(opcode, a, Real(routine.immediates[position]), c, target);
            } else {
                apply_in_place(opcode, a, workspace[instruction.b], c, target);
            }
        } else {
            const Real a = workspace[instruction.a];
            Real b = routine.immediates[position];
            if (instruction.b != Instruction::immediate) b = workspace[instruction.b];
            const Real c = workspace[instruction.c];
            Real result =
                a * b + c;  // Sums, products and copies come as this too, so a warp rarely branches.
            if (opcode != Opcode::multiply_add) {
                result = apply_function(opcode, a, b, c);
#if defined(RS_SPECIAL)
                if (opcode == Opcode::special)
                    result = Real(special_value(int(routine.immediates[position]), a, b, c));
#endif
            }
            target = result;
        }
    });
}

#if defined(RS_LOOPS)
/// Runs the loop whose head is at `level`, and moves that and `begin` past it. Every thread of the group sums
/// the same values, so they all take the same turns.
template <class Real>
RS_NOINLINE void run_loop(const Routine<Real>& routine, Real* workspace, int& level, int& begin) {
    const LoopHead head{routine.level_ends[level], routine.level_ends[level + 1]};
    const int* ends = routine.level_ends + level + 2;
    const int levels = -head.negated_levels;
    Real* places = workspace + head.abscissa;
    Real result;
    integrate<1>(&result, [&](Real abscissa, Real* integrand) {
        each(GroupCount{1}, [&](int) { places[0] = abscissa; });
        RS_ROLLED
        for (int k = 0; k < levels; ++k) run_level(routine, workspace, k == 0 ? begin : ends[k - 1], ends[k]);
        *integrand = places[1];
    });
    each(GroupCount{1}, [&](int) { places[2] = result; });
    begin = ends[levels - 1];
    level += levels + 1;
}
#endif

template <class Real>
RS_INLINE void run_routine(const Routine<ScalarOf<Real>>& routine, Real* workspace) {
    int begin = 0;
    RS_ROLLED
    for (int level = 0; level < routine.levels; ++level) {
        const int end = routine.level_ends[level];
#if defined(RS_LOOPS)
        if constexpr (LaneTraits<Real>::count == 1) {
            if (end < 0) {
                run_loop(routine, workspace, level, begin);
                continue;
            }
        }
#endif
        run_level(routine, workspace, begin, end);
        begin = end;
    }
    if (routine.entry_terms > 0) fill_jacobian(routine, workspace);
}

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
            lu_solve_in_lanes(unknowns, jacobian, f, step);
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
        svd_minimum_norm(equations, unknowns, jacobian, f, step);
    }
};

}  // namespace rootsweep::kernel
