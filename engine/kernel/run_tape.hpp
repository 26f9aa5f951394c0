#pragma once

// Runs the routines of kernel/tape_format.hpp in any number type. The threads of a block share each level.

#include "kernel/loops.hpp"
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

/// Only a plain float or double can run a tape that has special functions or integrals.
template <class Real>
inline constexpr bool is_one_number = sizeof(Real) == sizeof(ScalarOf<Real>);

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
RS_INLINE void run_instruction(const Routine<ScalarOf<Real>>& routine, Real* workspace,
                               const Instruction instruction, const ScalarOf<Real>& immediate) {
    const auto opcode = Opcode(instruction.target_and_opcode % (1U << Instruction::opcode_bits));
    Real& target = workspace[instruction.target_and_opcode >> Instruction::opcode_bits];
    if (opcode == Opcode::weighted_sum) {
        const auto sum_by = [&](u32 step) RS_LAMBDA {
            return weighted_sum(routine, workspace, instruction.a, instruction.b, step,
                                workspace[instruction.c]);
        };
        // A constant step halves a GPU's instructions.
        const auto step = u32(immediate);
        target = RS_GPU && step == Instruction::widest_step ? sum_by(Instruction::widest_step) : sum_by(step);
        return;
    }
    if constexpr (!RS_GPU && !is_one_number<Real>) {
        const Real& a = workspace[instruction.a];
        const Real& c = workspace[instruction.c];
        const bool has_immediate = instruction.b == Instruction::immediate;
        if (opcode == Opcode::multiply_add && has_immediate) {
            target = a * Real(immediate) + c;
        } else if (opcode == Opcode::multiply_add) {
            target = a * workspace[instruction.b] + c;
        } else if (has_immediate) {
            apply_in_place(opcode, a, Real(immediate), c, target);
        } else {
            apply_in_place(opcode, a, workspace[instruction.b], c, target);
        }
    } else {
        const Real a = workspace[instruction.a];
        Real b = immediate;
        if (instruction.b != Instruction::immediate) b = workspace[instruction.b];
        const Real c = workspace[instruction.c];
        Real result = a * b + c;  // Sums, products and copies come as this too, so a warp rarely branches.
        if (opcode != Opcode::multiply_add) {
            result = apply_function(opcode, a, b, c);
#if defined(RS_SPECIAL)
            if constexpr (is_one_number<Real>) {
                if (opcode == Opcode::special) result = Real(special_value(int(immediate), a, b, c));
            }
#endif
        }
        target = result;
    }
}

template <class Real>
RS_INLINE void run_level(const Routine<ScalarOf<Real>>& routine, Real* workspace, int begin, int end) {
    each(begin, GroupCount{end}, [&](int position) RS_LAMBDA {
        run_instruction(routine, workspace, routine.instructions[position], routine.immediates[position]);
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
        if constexpr (is_one_number<Real>) {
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

/// For a routine that is not empty, has no loops or entry terms, and is too long for a GPU's nearest cache.
/// Each thread fetches its next instruction while it runs the last.
template <class Real>
RS_INLINE void run_long_routine(const Routine<ScalarOf<Real>>& routine, Real* workspace) {
#if RS_GPU
    const int last = routine.level_ends[routine.levels - 1] - 1;
    const int thread = int(threadIdx.x);
    Instruction next_instruction;
    ScalarOf<Real> next_immediate;
    const auto fetch = [&](int position) {
        next_instruction = routine.instructions[position < last ? position : last];
        next_immediate = routine.immediates[position < last ? position : last];
    };
    fetch(thread);
    wait_for_group();
    RS_ROLLED
    for (int level = 0, first = 0, end = routine.level_ends[0]; level < routine.levels; ++level) {
        const int next_end = routine.level_ends[level + 1 < routine.levels ? level + 1 : level];
        RS_ROLLED
        while (first < end) {
            const Instruction instruction = next_instruction;
            const ScalarOf<Real> immediate = next_immediate;
            const bool has_work = first + thread < end;
            first = first + group_size() < end ? first + group_size() : end;
            fetch(first + thread);
            if (has_work) run_instruction(routine, workspace, instruction, immediate);
        }
        wait_for_group();
        end = next_end;
    }
#else
    run_routine(routine, workspace);
#endif
}

}  // namespace rootsweep::kernel
