#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace rootsweep {

/// One column of data. It owns its values, or views a caller's doubles or floats. NaN drops a row.
struct Column {
    /// A cell with more digits than its double can give back.
    struct LongCell {
        std::uint32_t row = 0;
        std::uint32_t end = 0;  ///< Of its text in `digits`.
    };

    std::vector<double> own;
    std::span<const double> doubles;
    std::span<const float> floats;
    bool is_shared = false;   ///< Of many fits, each has these same rows.
    bool is_decimal = false;  ///< Each value stands for the decimal that was read.
    std::vector<LongCell> long_cells;
    std::string digits;

    std::size_t size() const { return own.size() + doubles.size() + floats.size(); }
    double operator[](std::size_t at) const {
        return !own.empty() ? own[at] : !doubles.empty() ? doubles[at] : floats[at];
    }
    /// `decimal` is the cell's exact value, or empty if the shortest digits of `value` are that.
    void append(double value, std::string_view decimal = {});
    /// The exact value of a decimal column's cell.
    std::string decimal(std::size_t at) const;
};

/// The columns of one `data` line. Of many fits, those that are not shared hold one fit's rows after another.
struct DataTable {
    std::vector<Column> columns;
    std::size_t rows = 0;               ///< Of one fit; the most, where they differ.
    std::vector<std::uint64_t> starts;  ///< Where they differ: each fit's first row, and then the end.

    std::size_t first_row(std::size_t fit) const { return starts.empty() ? fit * rows : starts[fit]; }
    std::size_t rows_of(std::size_t fit) const { return first_row(fit + 1) - first_row(fit); }
    double cell(std::size_t fit, std::size_t row, std::size_t column) const {
        return columns[column][columns[column].is_shared ? row : first_row(fit) + row];
    }
};

/// What a text's `data` lines stand for.
struct Data {
    std::vector<DataTable> tables;
    std::size_t fits = 0;  ///< 0 for a single fit.
    /// Of many fits: none, or a column for each unknown. An empty one, or a NaN, leaves the text's guess.
    std::vector<Column> guesses;
    std::uint64_t fingerprint = 0;   ///< Of data that were read from tables.
    std::vector<std::string> notes;  ///< For the user, such as of dropped rows.
    bool has_states = false;         ///< A simulation has added its cells to the rows.
    bool is_pooled = false;          ///< The rows of several fits stand as those of one.
    /// Of rows at which a simulation is only drawn: the data that were fitted, which have its forcings. It
    /// then runs to the rows that the conditions leave out too.
    std::shared_ptr<const Data> fitted;

    /// Of one fit, in all tables.
    std::size_t rows() const;
};

/// These of many fits, with their guesses.
Data chosen_fits(const Data& data, std::span<const std::size_t> fits);
/// A view of so many of them from `first` on, with their guesses.
Data part_of(const Data& data, std::size_t first, std::size_t count);
/// One of them, as the data of a single fit.
Data single_fit(const Data& data, std::size_t fit);

}  // namespace rootsweep
