#pragma once

#include <span>

#include "model/problem.hpp"
#include "report/data_files.hpp"

namespace rootsweep {

/// A caller's column of data, or the guesses of an unknown, by its name in the text.
struct NamedArray {
    std::string name;
    const void* values = nullptr;
    bool is_float = false;
    std::size_t fits = 0;  ///< 0: all fits share its one row.
    std::size_t rows = 0;
    /// Where the fits differ in length: each one's first row, and then the end. `rows` is then the most.
    std::span<const std::uint64_t> starts;
};

/// The columns that the arrays give as re(Z) and im(Z). Absent where neither they nor the fit are complex,
/// so that the text need not be read again.
std::optional<std::vector<std::string>> complex_columns_of(const System& system,
                                                           std::span<const NamedArray> arrays);

/// The fit with its data: the arrays, and the tables of the `data` lines that have none. Many fits keep
/// viewing the arrays. A table with `by` is left to be streamed. Throws InputError.
Problem with_arrays(const Problem& problem, std::span<const NamedArray> arrays, const DataFiles& files = {});

/// The same with no arrays. Any other problem, or one that has its data, comes back as it is.
Problem with_tables(const Problem& problem, const DataFiles& files);

/// Of a single fit. Throws InputError for a row whose weight is negative or not finite.
void check_weights(const Problem& problem);

/// Of a model in time that starts long before its data, as x(0) does beside calendar years.
std::optional<std::string> early_start_note(const Problem& problem);

}  // namespace rootsweep
