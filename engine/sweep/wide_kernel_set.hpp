#pragma once

// Is included within a namespace, once for each width of SIMD. See sweep/wide_kernels.hpp.

#include "kernel/lanes.hpp"
// The lanes come first, so that the functions below know them.
#include "kernel/methods/all.hpp"
#include "kernel/minima/taped_rows.hpp"
#include "kernel/paths/sweep.hpp"
#include "kernel/sparse/sweep.hpp"
#include "kernel/sweep_lanes.hpp"

namespace rootsweep::kernel {

template <class Set>
Set wide_kernel_set() {
    using StartLanes = Lanes < double, Lanes<double, 1>::count<Set::starts_at_once ? 2 : 1>;
    using RowLanes = Lanes<double, 2>;
    static_assert(StartLanes::count <= Set::starts_at_once && RowLanes::count <= Set::most_rows_at_once);
    static_assert(StartLanes::count <= most_sparse_lanes);
    using Given = Arguments<double>;
    Set set{};
    set.track_paths = [](const void* given) {
        sweep_paths<PolynomialHomotopy<Lanes<double, 1>>>(*static_cast<const Given*>(given));
    };
    set.solve_sparsely = [](const void* given) {
        sweep_sparse<StartLanes>(*static_cast<const Given*>(given));
    };
    set.add_rows = [](const void* given) { add_rows<RowLanes>(*static_cast<const RowSum*>(given)); };
#define RS_ROW(name, Class, ...) set.name = sweep_tape_in_lanes<StartLanes, Class, Set::starts_at_once>;
    RS_METHODS(RS_ROW)
#undef RS_ROW
    return set;
}

}  // namespace rootsweep::kernel
