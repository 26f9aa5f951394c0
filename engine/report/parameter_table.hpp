#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/table_reader.hpp"
#include "model/problem.hpp"

namespace rootsweep {

/// Reads a table's rows as values of a problem's parameters, and as guesses, some thousands at a time. The
/// problem must outlive it.
class ParameterTable {
public:
    /// Reads the header. `decimal` is "point" or "comma", or empty to let the table show it. Throws
    /// InputError.
    ParameterTable(const Problem& problem, const std::string& path, bool takes_guesses,
                   const std::string& decimal);

    /// How the columns were understood.
    std::vector<std::string> notes() const;
    /// Of the rows that were no data, so far.
    std::vector<std::string> left_out() const { return reader_.left_out(); }
    const std::vector<std::string>& titles() const { return reader_.titles(); }
    /// The parameters that have a column.
    const std::vector<int>& varied() const { return varied_; }
    bool is_used(std::size_t column) const { return input_of_[column] >= 0; }
    bool is_guess(std::size_t column) const {
        return is_used(column) && inputs_[input_of_[column]].unknown >= 0;
    }

    /// Reads at most `most` more rows, which the calls below count from 0. Returns how many: none at the end.
    std::size_t read_next(std::size_t most, int threads);

    /// As a spreadsheet counts them.
    std::uint64_t row_number(std::size_t row) const { return rows_[row].number; }
    std::string_view cell(std::size_t row, std::size_t column) const { return rows_[row][column]; }
    /// A cell of a used column, as it was understood.
    double number(std::size_t row, std::size_t column) const;
    /// Those of `varied`, row after row. NaN where a cell cannot be read.
    std::span<const double> values() const { return values_; }
    /// Every unknown; empty when no column holds a guess.
    std::span<const double> guess(std::size_t row) const {
        return std::span(guesses_).subspan(row * own_guess_.size(), own_guess_.size());
    }
    /// Why the row could not be read; empty if it could.
    const std::string& error(std::size_t row) const { return errors_[row]; }

private:
    /// A column that is read as numbers.
    struct Input {
        int column = 0;
        int unknown = -1;  // Of a guess; -1 for a parameter.
    };

    std::string read_row(std::size_t row);

    const Problem* problem_;
    std::vector<std::string> names_;  // That a column may have: the parameters, then the unknowns.
    TableReader reader_;
    std::vector<int> varied_;
    std::vector<Input> inputs_;  // The parameters first.
    std::vector<int> input_of_;  // For each column, or -1.
    std::vector<double> own_guess_;

    // Of the rows last read.
    std::span<const TableRow> rows_;
    std::vector<double> values_;
    std::vector<double> guesses_;
    std::vector<std::string> errors_;
};

}  // namespace rootsweep
