#pragma once

// The sums of a fit for the built-in kernel: a tape gives the terms of as many rows at once as there are
// lanes. Only the CPU uses it.

#include "kernel/lanes.hpp"
// The lanes come first, so that the functions below know them.
#include "kernel/run_tape.hpp"

namespace rootsweep::kernel {

struct RowSum {
    /// Its `residuals` are the terms of one row, and its inputs the unknowns and then the row's cells.
    TapeData<double> tape;
    const double* uniforms;
    const double* x;
    int unknowns;
    const double* const* columns;
    u32 rows;
    void* workspace;  ///< For the tape and a total of each term, in every lane.
    double* sums;     ///< They are added to.
};

/// Lanes beyond the end repeat a row, since the maths library is slow on what lies there.
template <class Real>
RS_INLINE Real load_rows(const double* cells, u32 left) {
    using Traits = LaneTraits<Real>;
    if constexpr (Traits::count > 1) {
        if (left >= Traits::count) return Real::load(cells);
    }
    Real some = Real(cells[0]);
    for (u32 lane = 1; lane < Traits::count && lane < left; ++lane) Traits::set(some, int(lane), cells[lane]);
    return some;
}

/// A row with a missing cell adds nothing.
template <class Real>
RS_INLINE void add_rows(const RowSum& sum) {
    using Traits = LaneTraits<Real>;
    const WorkspaceMap map = sum.tape.map;
    auto* const workspace = static_cast<Real*>(sum.workspace);
    const Real* const terms = workspace + map.outputs;
    Real* const cells = workspace + map.inputs + sum.unknowns;
    Real* const totals = workspace + map.size;
    const auto fill = [&](int first, int count, const double* values) {
        each(count, [&](int k) { workspace[first + k] = Real(values[k]); });
    };
    fill(map.inputs, sum.unknowns, sum.x);
    fill(map.uniforms, map.constants - map.uniforms, sum.uniforms);
    fill(map.constants, map.constant_count, sum.tape.constants);
    each(map.equations, [&](int k) { totals[k] = Real(0); });
    Real lanes = Real(0);
    each(Traits::count, [&](int lane) { Traits::set(lanes, lane, lane); });

    for (u32 row = 0; row < sum.rows; row += Traits::count) {
        MaskOf<Real> counts = lanes < Real(sum.rows - row);
        each(map.unknowns - sum.unknowns, [&](int k) {
            cells[k] = load_rows<Real>(sum.columns[k] + row, sum.rows - row);
            counts = counts && is_defined(cells[k]);
        });
        if (!any(counts)) continue;
        run_routine(sum.tape.residuals, workspace);
        each(map.equations, [&](int k) { totals[k] = select(counts, totals[k] + terms[k], totals[k]); });
    }
    each(map.equations, [&](int k) { sum.sums[k] += total_of_lanes(totals[k]); });
}

}  // namespace rootsweep::kernel
