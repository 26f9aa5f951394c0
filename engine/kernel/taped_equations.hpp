#pragma once

// Newton's step in SIMD lanes for a system that is too large for straight-line code: the tape is run, and the
// Jacobian factored, by loops. Only the CPU uses it.

#include "kernel/large_space.hpp"

namespace rootsweep::kernel {

/// The functions that `SmallSpace` needs for Newton's method. `Data` has a `TapeData` by columns.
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
            Crout<Number>{unknowns / 2, reinterpret_cast<Number*>(workspace), 1, map.stride}.solve(
                reinterpret_cast<Number*>(workspace + map.outputs), reinterpret_cast<Number*>(step));
        } else {
            Crout<Real>{unknowns, workspace, 1, map.stride}.solve(workspace + map.outputs, step);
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
