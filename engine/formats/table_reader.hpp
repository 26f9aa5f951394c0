#pragma once

#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/decode.hpp"
#include "formats/row_sieve.hpp"
#include "formats/table_file.hpp"

namespace rootsweep {

/// Streams a table as people save it, for fits and batches alike, and holds a few megabytes of it whatever
/// its length. Its steps are in table_file (unpacking), decode, table_layout (separator, titles and columns),
/// table_rows (cells), row_sieve (which rows are data) and table_number (what a cell means).
class TableReader {
public:
    /// `name` is the table's path, or what messages call it. Throws InputError.
    TableReader(ByteSource source, std::string name, const TableQuery& query);
    TableReader(const TableReader&) = delete;
    TableReader& operator=(const TableReader&) = delete;

    const std::vector<std::string>& titles() const { return layout_.titles; }
    /// If not, they are made up.
    bool has_titles() const { return !layout_.title_line.empty(); }
    /// Of one of the query's columns: none, one, or one for each replicate.
    const std::vector<int>& columns(std::size_t wanted) const { return layout_.columns[wanted]; }
    /// What the first rows show of how a column is spelled.
    const NumberStyle& style(std::size_t column) const { return styles_[column]; }

    /// From which its dates count. The largest int if it has none.
    int first_day() const { return first_day_; }

    /// At most `most` rows of data, valid until the next call; none at the end. Throws InputError.
    std::span<const TableRow> next(std::size_t most);
    /// Whether the rest of the table is in memory.
    bool has_read_all() const { return at_end_; }

    /// Why a row's cells cannot be given to the columns; empty if they can.
    std::string shape_error(const TableRow& row) const;
    /// Names the row, the column, the fault and the way out.
    std::string cell_error(const TableRow& row, std::size_t column, CellNumber::Fault fault) const;

    /// How the table was understood.
    const std::vector<std::string>& notes() const { return notes_; }
    /// Of the rows that have been left out so far.
    std::vector<std::string> left_out() const;

private:
    void read_more();
    void take_known_layout(const TableQuery& query);
    void find_footer();
    void learn_decimal_marks(std::span<const TableRow> sample, const std::string& decimal);
    void learn_times(std::span<const TableRow> sample, const TableQuery& query);
    void learn_widths(std::span<const TableRow> sample, const TableQuery& query);
    bool has_split_number(const TableRow& row) const;

    std::string name_;
    std::vector<std::string> notes_;
    ByteSource source_;
    TextDecoder decoder_;
    bool at_end_ = false;
    std::string text_;       // Whole lines.
    std::string last_line_;  // As much of it as has been read.
    TextPlace place_;

    TableLayout layout_;
    std::vector<int> value_columns_;  // Those that are read as numbers, from the left.
    std::vector<NumberStyle> styles_;
    int first_day_ = std::numeric_limits<int>::max();
    std::size_t usual_width_ = SIZE_MAX;       // Of rows in which no comma may have split a number.
    std::optional<std::size_t> spare_column_;  // After the used ones, if it has no number of its own.
    std::optional<RowSieve> sieve_;
    TableRows table_;
};

}  // namespace rootsweep
