#pragma once

#include <span>
#include <string>

#include "io/colour.hpp"
#include "sweep/sweep.hpp"
#include "sweep/trace.hpp"

namespace rootsweep {

/// One row an iterate: step, the unknowns, residual, step length, order and evaluation counts.
void write_path_csv(const std::string& path, const System& system, std::span<const TraceStep> steps);

/// Where a basin grid goes. Files whose path is empty are not written.
struct BasinFiles {
    std::string png;
    std::string csv;
    std::string npy;
    Colouring colouring = Colouring::root;
    /// Gives each root's palette slot, by its id. Without it, colours follow the roots' numbers.
    std::function<std::vector<int>(const std::vector<Root>&)> palette_slots;
    /// Grids of up to this many pixels are kept in memory. A larger one is swept a second time, straight into
    /// the files, since a root's number is known only when every root is.
    std::uint64_t pixels_in_memory = std::uint64_t{1} << 23;

    bool any() const { return !png.empty() || !csv.empty() || !npy.empty(); }
};

struct BasinExport {
    Tally tally;
    bool written = false;  ///< False when the sweep ended early. Old files are then left as they were.
};

/// Sweeps a plane of starts and writes its grid, with roots numbered from 1 in the order of `table.roots()`.
/// `observer` sees each start once. `progress` gets the share of the whole work that is done.
BasinExport export_basins(Engine& engine, RootTable& table, const Iteration& iteration, const Starts& plane,
                          const BasinFiles& files, const SweepObserver& observer = {},
                          const std::function<void(double)>& progress = {}, const Stop& stop = {});

}  // namespace rootsweep
