#pragma once

#include <functional>
#include <optional>
#include <string>

#include "formats/csv.hpp"
#include "formats/npy.hpp"
#include "formats/png.hpp"
#include "report/colour.hpp"
#include "sweep/sweep.hpp"

namespace rootsweep {

/// Where a basin grid goes. Files whose path is empty are not written.
struct BasinFiles {
    std::string png;
    std::string csv;
    std::string npy;
    Colouring colouring = Colouring::root;
    /// Gives each root's palette slot, by its id. Without it, colours follow the roots' numbers.
    std::function<std::vector<int>(const std::vector<Basin>&)> palette_slots;
    /// Grids of up to this many pixels are kept in memory. A larger one is swept a second time, straight into
    /// the files, since a root's number is known only when every root is.
    std::uint64_t pixels_in_memory = std::uint64_t{1} << 23;

    bool any() const { return !png.empty() || !csv.empty() || !npy.empty(); }
};

/// The numbers, from 1, by which tables and files know the basins.
class BasinNumbers {
public:
    /// A basin's number is its id plus 1.
    BasinNumbers() = default;
    /// The numbers of these sorted roots. The cycles of a solver count down from -1.
    explicit BasinNumbers(const std::vector<Basin>& roots, const std::vector<Basin>& cycles = {});

    /// 0 for `no_root`.
    int operator()(int id) const {
        return id >= 0 && id < std::ssize(positions_) ? positions_[id] + 1 : id + 1;
    }
    int of_cycle(int id) const { return id >= 0 && id < std::ssize(cycles_) ? -1 - cycles_[id] : 0; }
    int operator()(const Fate& fate) const {
        return fate.outcome == Outcome::root ? (*this)(fate.root) : of_cycle(fate.root);
    }
    /// Each root's position from 0, by its id.
    const std::vector<int>& positions() const { return positions_; }

private:
    std::vector<int> positions_;
    std::vector<int> cycles_;
};

/// Streams a grid's fates, row by row from the top, into each of its files. The files are opened at once, so
/// that a bad path is reported before a long sweep.
class GridWriter {
public:
    struct Side {
        std::string name;  ///< Empty for the height of a line of starts, which has no coordinate.
        Axis range;
        int pixels = 1;
    };

    /// `basin_of` titles the column of numbers, such as "root".
    GridWriter(Side across, Side up, std::string_view basin_of, const BasinFiles& files,
               std::span<const std::string_view> outcome_names = names_of<Outcome>());

    /// Call it once every basin is known, before `write`.
    void set_legend(BasinNumbers numbers, Colourer colourer);
    void write(std::span<const Fate> fates);
    void commit();

private:
    void write_within_row(std::span<const Fate> fates);

    Side up_;
    std::span<const std::string_view> outcome_names_;
    std::vector<double> x_;
    BasinNumbers numbers_;
    std::optional<Colourer> colourer_;
    std::vector<Rgb> pixels_;
    std::optional<PngWriter> png_;
    std::optional<CsvWriter> csv_;
    std::optional<NpyWriter> npy_;
    std::size_t column_ = 0;
    int row_ = 0;
};

/// The shades for basins of attractors, and otherwise `shading` as it is.
inline Shading shading_for(const EndpointTable& table, Shading shading) {
    if (table.usual_iterations() > 0) shading = {shading.palette, 0, table.usual_iterations()};
    return shading;
}

struct BasinExport {
    Tally tally;
    bool written = false;  ///< False when the sweep ended early. Old files are then left as they were.
};

/// Sweeps a plane of starts and writes its grid, with roots numbered from 1 in the order of `table.basins()`.
/// `observer` sees each start once. `progress` gets the share of the whole work that is done.
BasinExport export_basins(Engine& engine, EndpointTable& table, const Iteration& iteration,
                          const Starts& plane, const BasinFiles& files, const SweepObserver& observer = {},
                          const std::function<void(double)>& progress = {}, const Stop& stop = {});

}  // namespace rootsweep
