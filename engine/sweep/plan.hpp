#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "backend/device.hpp"
#include "codegen/kernel_text.hpp"
#include "codegen/tape_program.hpp"

namespace rootsweep {

/// Only `large` records a start's path.
enum class Layout { best, large };

struct SparseProgram;

/// A kernel that is ready to run one system, at any parameter values, on one device.
struct Plan {
    std::shared_ptr<const Program> program;
    bool single_precision = false;
    bool descends = false;  ///< Its kernel is the descent, whose launches carry rows of data.
    bool tracks = false;    ///< Its kernel is the path tracker.
    Tape uniforms;
    std::optional<TapeProgram> tape;              ///< Present in the large layout.
    std::shared_ptr<const SparseProgram> sparse;  ///< For a large system.
    Group group;
    int lanes = 1;  ///< The starts that share a CPU's workspace in the large layout.
    double iteration_cost = 0;
    std::string note;  ///< Set when a compile failed and the built-in kernel stands in.
    /// Starts a second: a cautious guess at first, then the last measurement. It sizes launches, and changes
    /// no result.
    mutable std::atomic<double> speed = 0;

    /// How many starts the device works on at once, at the least.
    std::uint64_t width(const DeviceInfo& device, const Problem& problem) const;
    std::size_t workspace_bytes() const {
        return lanes * (single_precision ? sizeof(float) : sizeof(double)) * tape->map.size;
    }
};

/// Chooses the layout, and compiles. Throws InputError when the method does not suit the problem.
std::shared_ptr<const Plan> make_plan(Device& device, const Problem& problem, const KernelChoice& choice,
                                      Layout layout, const Stop& stop);

/// The kernel of fits and minima for the CPU, compiled into this program. It works in doubles.
std::shared_ptr<const Program> builtin_descent(const Problem& problem);

/// The path tracker for the CPU, compiled into this program.
std::shared_ptr<const Program> builtin_tracker();

/// Newton's method on large systems for the CPU, compiled into this program.
std::shared_ptr<const Program> builtin_sparse();

/// The large layout for the CPU, compiled into this program.
std::shared_ptr<const Program> builtin_kernel(const KernelChoice& choice);

/// The same in SIMD lanes, and some times faster. Null where the processor or the job does not suit that.
std::shared_ptr<const Program> builtin_kernel_in_lanes(const Lowered& lowered, const KernelChoice& choice);

}  // namespace rootsweep
