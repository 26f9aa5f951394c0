#pragma once

// Newton's step in SIMD lanes for a system that is too large for straight-line code: the tape is run, and the
// Jacobian factored, by loops. Only the CPU uses it.

#include "kernel/large_space.hpp"

namespace rootsweep::kernel {

/// Crout's form of elimination, in which each entry is one dot product and is stored once. The right-hand
/// side is the last column.
template <class Number, int N, int Stride>
class Crout {
public:
    RS_INLINE explicit Crout(Number* by_columns) : entries_(by_columns) {}

    RS_INLINE void solve(Number* x) {
        for (int k = 0; k < N; ++k) {
            subtract_products<1, Stride, 1>(N - k, k, &at(k, k), &at(k, 0), &at(0, k));
            choose_pivot(k);
            const Number inverse = at(k, k) = reciprocal(at(k, k));
            for (int i = k + 1; i < N; ++i) at(i, k) = at(i, k) * inverse;
            subtract_products<Stride, 1, Stride>(N - k, k, &at(k, k + 1), &at(0, k + 1), &at(k, 0));
        }
        for (int k = N - 1; k >= 0; --k) {
            const Number solved = x[k] = at(k, N) * at(k, k);
            for (int i = 0; i < k; ++i) at(i, N) = less_product(at(i, N), at(i, k), solved);
        }
    }

private:
    static constexpr int widest_block = sizeof(Number) > sizeof(magnitude(Number{})) ? 4 : 8;

    RS_INLINE Number& at(int row, int column) const { return entries_[column * Stride + row]; }

    /// For i below `count`, takes the sum of own[i, j] * common[j] over j below `length` from targets[i].
    template <int Step, int OwnStep, int CommonStep, int Block = widest_block>
    static RS_INLINE void subtract_products(int count, int length, Number* targets, const Number* own,
                                            const Number* common) {
        for (; count >= Block; count -= Block, targets += Block * Step, own += Block * Step) {
            Number sums[Block];
            each(Fixed<Block>{}, [&](int i) RS_LAMBDA { sums[i] = targets[i * Step]; });
            for (int j = 0; j < length; ++j) {
                const Number factor = common[j * CommonStep];
                each(Fixed<Block>{}, [&](int i) RS_LAMBDA {
                    sums[i] = less_product(sums[i], own[i * Step + j * OwnStep], factor);
                });
            }
            each(Fixed<Block>{}, [&](int i) RS_LAMBDA { targets[i * Step] = sums[i]; });
        }
        if constexpr (Block > 1)
            subtract_products<Step, OwnStep, CommonStep, Block / 2>(count, length, targets, own, common);
    }

    RS_INLINE void choose_pivot(int k) {
        choose_pivot_in_lanes(
            k, N, [&](int i) RS_LAMBDA { return at(i, k); },
            [&](const auto& lanes, int i) RS_LAMBDA {
                for (int j = 0; j <= N; ++j) exchange<Number>(lanes, at(k, j), at(i, j));
            });
    }

    Number* entries_;
};

/// The functions that `SmallSpace` needs for Newton's method. `Data` has a `TapeData` by columns, whose
/// outputs follow the Jacobian as one more column.
template <class Data>
struct TapedEquations {
    static constexpr WorkspaceMap map = Data::tape.map;
    static constexpr int unknowns = map.unknowns;
    static constexpr int equations = map.equations;
    static constexpr int entries = 0;
    static constexpr int uniforms = map.constants - map.uniforms;
    static constexpr bool is_parameter_plane = false;
    static constexpr bool has_conditions = false;
    static constexpr bool has_switches = false;
    static constexpr bool has_events = false;
    static constexpr bool exchanges_rows = true;

    template <class Real>
    static RS_NOINLINE void residuals(const Real* x, const Real* p, Real* f) {
        Real workspace[map.free];
        run(Data::tape.residuals, x, p, workspace);
        each(equations, [&](int i) RS_LAMBDA { f[i] = workspace[map.outputs + i]; });
    }

    template <class Real>
    static RS_NOINLINE MaskOf<Real> newton_step(const Real* x, const Real* p, Real* step) {
        Real workspace[map.free];
        if (Data::tape.main.entry_terms == 0) each(map.outputs, [&](int i) RS_LAMBDA { workspace[i] = 0; });
        run(Data::tape.main, x, p, workspace);
        if constexpr (Data::is_complex) {
            // Every second column is unused, so one complex column spans two.
            using Number = ComplexOf<Real>;
            Crout<Number, unknowns / 2, map.stride>(reinterpret_cast<Number*>(workspace))
                .solve(reinterpret_cast<Number*>(step));
        } else {
            Crout<Real, unknowns, map.stride>(workspace).solve(step);
        }
        return true;
    }

private:
    template <class Real>
    static RS_NOINLINE void run(const Routine<ScalarOf<Real>>& routine, const Real* x, const Real* p,
                                Real* workspace) {
        each(unknowns, [&](int i) RS_LAMBDA { workspace[map.inputs + i] = x[i]; });
        each(uniforms, [&](int k) RS_LAMBDA { workspace[map.uniforms + k] = p[k]; });
        each(map.constant_count,
             [&](int k) RS_LAMBDA { workspace[map.constants + k] = Real(Data::tape.constants[k]); });
        run_routine(routine, workspace);
    }
};

}  // namespace rootsweep::kernel
