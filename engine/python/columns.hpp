#pragma once

// A study's table as columns of doubles, on its way from Python and back.

#include "task/batch.hpp"
#include "task/root_arrays.hpp"

namespace rootsweep::python {

/// Columns that are named after unknowns are guesses, as in a batch's file.
struct Rows {
    const char* const* names;
    const double* const* columns;
    std::size_t column_count;
    std::size_t count;
};

/// The rows of a batch, laid out as its request wants them.
class BatchArrays {
public:
    /// Throws InputError.
    BatchArrays(const Rows& rows, const Problem& problem, bool from_guess);

    /// It points into this.
    ArrayBatchRequest request() const;

private:
    std::size_t count_;
    bool from_guess_;
    std::vector<int> varied_;
    std::vector<double> values_;
    std::vector<double> starts_;
};

using ColumnReceiver = void (*)(const char* kind, const char* name, const double* values, std::size_t count);

/// Each "parameter" has a value for each set. Each "show" value and the code of the "stability", or -1, have one
/// for each root.
void hand_over_columns(const RootArrays& arrays, const Report& report, ColumnReceiver receive);

}  // namespace rootsweep::python
