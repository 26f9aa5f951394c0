#pragma once

// The built-in kernels for wider SIMD than every x86-64 processor has. Each set is compiled with its own
// instructions, and with the kernels' headers in a namespace of its own: otherwise the linker could pick its
// copy of an inline function for a processor that cannot run it. For that reason this includes no library.

#include "kernel/methods/rows.hpp"

namespace rootsweep {

struct WideKernels {
    using Entry = void (*)(const void* arguments);

    static constexpr int starts_at_once = 8;
    static constexpr int most_rows_at_once = 16;

    Entry track_paths;
    Entry solve_sparsely;
    Entry add_rows;  ///< Takes a `kernel::RowSum`.
#define RS_ROW(name, ...) Entry name;
    RS_METHODS(RS_ROW)
#undef RS_ROW
};

WideKernels kernels_with_avx2();
WideKernels kernels_with_avx512();

/// The widest that this processor runs. Null if it runs none.
const WideKernels* wide_kernels();

}  // namespace rootsweep
