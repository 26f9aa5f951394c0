#pragma once

#include <string>

#include "codegen/lowering.hpp"

namespace rootsweep {

/// Whether a kernel follows starts to their attractors, and for a flow with which integrator.
enum class Watching { nothing, orbits, stiff_orbits };

/// All that selects a sweep kernel, besides the equations.
struct KernelChoice {
    Method method = Method::newton;
    bool single_precision = false;
    std::string iteration;  ///< These two as `lower` takes them.
    std::vector<int> plane;
    Watching watching = Watching::nothing;

    bool operator==(const KernelChoice&) const = default;
};

/// The threads of a GPU that share one system in the large layout.
struct Group {
    static constexpr int warp_size = 32;

    int warps = 1;
    bool rows_in_registers = false;
    bool workspace_is_shared = false;  ///< Otherwise it is in global memory.

    /// A thread for each row, which keeps one start, and so a launch, short.
    static Group for_unknowns(int count) {
        return {(count + warp_size - 1) / warp_size, count > warp_size / 2 && count <= warp_size};
    }
};

/// About how many arithmetic operations one iteration takes.
double iteration_cost(const Lowered& lowered, Method method, Watching watching = Watching::nothing);

/// Whether straight-line code for this system compiles quickly enough. If not, the large layout serves it.
bool fits_small_layout(const Lowered& lowered, Method method, Watching watching = Watching::nothing);

/// `struct Equations`: the functions that `kernel::SmallSpace` lacks, for use inside namespace
/// rootsweep::kernel.
std::string equations_text(const Lowered& lowered, Method method);

/// A whole sweep kernel in the small layout. The same text compiles for a GPU and for the CPU.
std::string small_kernel_text(const Lowered& lowered, const KernelChoice& choice);

/// A whole sweep kernel in the large layout, for a GPU. The equations come as data, so it serves every system
/// that has the same special functions.
std::string large_kernel_text(const Lowered& lowered, const KernelChoice& choice, const Group& group);

}  // namespace rootsweep
