#pragma once

#include <string>

#include "codegen/lowering.hpp"

namespace rootsweep {

/// Long straight-line code runs as fast this way, and GCC compiles it in half the time.
inline constexpr std::string_view light_optimisation =
    R"(#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#pragma GCC optimize("O1", "expensive-optimizations", "tree-slp-vectorize", "fp-contract=fast", "no-math-errno", "inline")
#endif
)";

/// Whether a kernel follows starts to their attractors, and for a flow with which integrator.
enum class Watching { nothing, orbits, stiff_orbits };

/// All that selects a sweep kernel, besides the equations.
struct KernelChoice {
    Method method = Method::newton;
    bool single_precision = false;
    std::string iteration;  ///< These two as `lower` takes them.
    std::vector<int> plane;
    Watching watching = Watching::nothing;
    bool descends = false;
    bool tracks = false;      ///< Paths of a homotopy.
    bool is_sparse = false;   ///< Newton's method on a large system.
    bool is_hurried = false;  ///< A quick compile is worth more than a quick kernel.

    bool operator==(const KernelChoice&) const = default;
};

/// The threads of a GPU that share one system in the large layout.
struct Group {
    static constexpr int warp_size = 32;

    int warps = 1;
    /// As in kernel/lu_tiles.hpp. All 0 for a method that does not eliminate.
    int parts = 0;
    int rows = 0;
    int columns = 0;
    bool stores_jacobian = true;       ///< Otherwise the tiles take its entries from their terms.
    bool workspace_is_shared = false;  ///< Otherwise it is in global memory.

    /// The rows that its tiles cover.
    int height() const { return rows * warps * warp_size / parts; }

    static Group for_system(const Lowered& lowered, Method method);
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

/// The small layout for the CPU with the equations as a tape, which gives SIMD to Newton's method on a system
/// that does not fit otherwise. Empty where that is not possible.
std::string taped_kernel_text(const Lowered& lowered, const KernelChoice& choice);

/// A whole sweep kernel in the large layout, for a GPU. The equations come as data, so it serves every system
/// that has the same size, group and special functions.
std::string large_kernel_text(const Lowered& lowered, const KernelChoice& choice, const Group& group);

/// The path tracker for a GPU. The polynomials come as data, so it serves every system.
std::string tracker_kernel_text();

/// Newton's method on large systems for a GPU. It too serves every system.
std::string sparse_kernel_text();

}  // namespace rootsweep
