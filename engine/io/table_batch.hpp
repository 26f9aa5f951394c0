#pragma once

#include <functional>
#include <string>
#include <vector>

#include "io/point_format.hpp"
#include "io/table_reader.hpp"
#include "study/settings.hpp"
#include "sweep/engine.hpp"

namespace rootsweep {

struct BatchTotals {
    std::uint64_t rows = 0;
    std::uint64_t solved = 0;  ///< Rows with a root.
    std::uint64_t unreadable = 0;
    std::uint64_t roots = 0;
    std::vector<std::string> first_errors;

    /// "1000 rows: 997 solved, 2 with no root, 1 unreadable".
    std::string text() const;
};

/// Solves a table of parameter values, some thousands of rows at a time, and writes the rows out again with
/// their roots. The problem must outlive it.
class TableBatch {
public:
    /// Reads the header. Throws InputError.
    TableBatch(const Problem& problem, ByteSource source, const StudySettings::Batch& settings);

    /// How the columns were understood.
    std::vector<std::string> notes() const;
    /// The parameters that have a column.
    const std::vector<int>& varied() const { return varied_; }

    /// Reads and solves the next rows. False at the end of the table, and when stopped before any was done.
    bool solve_next(Engine& engine, const Options& options, const Stop& stop);
    bool finished() const { return finished_; }
    const BatchTotals& totals() const { return totals_; }

    const std::vector<std::string>& titles() const { return reader_.titles(); }
    /// One for each of the rows last solved, which the next four calls count from 0.
    std::span<const PointResult> results() const { return results_; }
    std::uint64_t row_number(std::size_t row) const { return rows_->numbers[row]; }
    std::string_view cell(std::size_t row, std::size_t column) const;
    std::span<const double> values_of(std::size_t row) const;
    /// Why the row could not be read; empty if it could.
    const std::string& error(std::size_t row) const { return errors_[row]; }

    std::string csv_header() const;
    /// These write the rows last solved: a line for each root, or one that says why there is none.
    void write_csv(OutputFile& file, int threads) const;
    /// The items of "points", each after a comma but for the table's first.
    void write_json(OutputFile& file, int threads) const;

private:
    /// A column that is read as numbers.
    struct Input {
        int column = 0;
        NumberStyle style;
        int unknown = -1;  // Of a guess; -1 for a parameter.
    };

    std::string read_row(std::size_t row, std::span<const double> own_guess);
    void solve_readable_rows(Engine& engine, const Options& options, const Stop& stop);

    void append_csv(PointFormat& format, std::string& text, std::size_t row) const;

    const Problem* problem_;
    bool from_guess_;
    TableReader reader_;
    std::vector<int> varied_;
    std::vector<Input> inputs_;  // The parameters first.
    std::vector<int> input_of_;  // For each column, or -1.
    bool has_guesses_ = false;
    std::size_t rows_at_a_time_ = 256;
    bool finished_ = false;
    BatchTotals totals_;

    // Of the rows last read.
    const TableRows* rows_ = nullptr;
    std::vector<double> values_;
    std::vector<double> guesses_;
    std::vector<std::string> errors_;
    std::vector<PointResult> results_;
};

}  // namespace rootsweep
