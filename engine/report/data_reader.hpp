#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/errors.hpp"
#include "formats/table_reader.hpp"
#include "model/data.hpp"
#include "model/objective.hpp"
#include "model/problem.hpp"
#include "report/data_files.hpp"

// The tables of `data` lines. All of it throws InputError, also for a file that differs from its copy.

namespace rootsweep {

/// The whole table of a single fit. It adds a note of the rows that were dropped.
DataTable read_data_table(const DataSource& line, const DataFiles& files, std::vector<std::string>& notes);

/// Every point of a `data` line that has all its values, also those that it omits.
struct TablePoints {
    /// Only a line that keeps gaps has other rows.
    bool is_whole(std::size_t row) const {
        return std::ranges::none_of(columns, [row](const Column& column) { return std::isnan(column[row]); });
    }

    std::vector<Column> columns;
    std::vector<std::uint64_t> numbers;  ///< As `omit` counts.
    std::vector<std::uint32_t> groups;   ///< The position of each one's key.
    std::vector<std::string> keys;  ///< Of `by`, in the order of the fits. Without it, one that is empty.
};

/// The points of further groups, and those with a bad cell, are passed over.
TablePoints read_points(DataSource line, const DataFiles& files, std::size_t most_groups);

using PointTables = std::vector<std::shared_ptr<const TablePoints>>;

/// The problem on which one group's curves are drawn. A model's forcings are among that group's own rows,
/// which a problem of many fits does not hold. `tables` has the points of each `data` line.
Problem with_rows_of_group(const Problem& problem, const PointTables& tables, std::uint32_t group);

/// The titles of the columns of numbers in a table's text. Empty if no row names them.
std::vector<std::string> numeric_titles(const std::shared_ptr<const std::string>& text);

/// Some of the fits of a table with `by`.
struct FitChunk {
    DataTable table;
    std::vector<Column> guesses;
    std::vector<std::string> keys;
    std::vector<std::string> errors;  ///< Of each fit: its first bad cell. It then has no rows.
};

/// Streams the fits of a table with `by`, in the order in which they first appear. A table whose fits' rows
/// are not together is read whole. A column with an unknown's name holds each fit's guess, in its first row.
class FitReader {
public:
    FitReader(const System& system, const DataFiles& files);
    ~FitReader();

    /// No fits at the end.
    FitChunk next();
    /// So far.
    std::vector<std::string> notes() const;

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace rootsweep
