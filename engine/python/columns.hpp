#pragma once

// A study's table as columns of doubles, on its way from Python and back.

#include "task/batch.hpp"
#include "task/solve.hpp"

namespace rootsweep::python {

/// Columns that are named after unknowns are guesses, as in a batch's file.
struct BatchColumns {
    const char* const* names;
    const double* const* columns;
    std::size_t column_count;
    std::size_t count;
};

/// The rows of a batch, laid out as its request wants them.
class BatchArrays {
public:
    /// Throws InputError.
    BatchArrays(const BatchColumns& rows, const Problem& problem, bool from_guess);

    /// It points into this.
    ArrayBatchRequest request() const;

private:
    std::size_t count_;
    bool from_guess_;
    std::vector<int> varied_;
    std::vector<double> values_;
    std::vector<double> starts_;
};

/// `words` has a line for each text in the column, whose values are then the numbers of those lines.
using ColumnReceiver = void (*)(const char* kind, const char* title, const double* values, std::size_t count,
                                const char* words);

/// Those of the report's table that `names` picks, a list as a column for each part. An absent cell is NaN.
void hand_over_columns(const Report& report, std::string_view names, ColumnReceiver receive);

/// For set N of a fit at its best minimum, "rows N" are a column to draw across, the data and sigma. "curve
/// N" are that column, the model and its band. Nothing is handed over for anything but a single fit.
void hand_over_curves(const SolveReport& report, ColumnReceiver receive);

}  // namespace rootsweep::python
