#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/numbers.hpp"
#include "model/problem.hpp"
#include "roots/root.hpp"

namespace rootsweep {

/// "1.5 - 2i" from "1.5" and "-2".
std::string complex_text(const std::string& real, const std::string& imaginary);
/// "certified", "singular (multiplicity 2)", "unverified, on the boundary".
std::string status_text(const Root& root);
/// A sentence that says what the status means.
std::string explain_status(const Root& root);

/// The root table as text, a cell at a time, so that a view formats only the rows that it shows.
/// The columns are the unknowns, the `show` values, status, residual, condition and share; for `x' =` systems
/// also stability and eigenvalues.
/// Use it, and its copies, from one thread at a time.
class RootColumns {
public:
    enum class Style {
        reading,  ///< Rounded, with a complex value in one cell and the share in per cent.
        exact,    ///< For other programs: digits that read back exactly, and re and im in cells of their own.
    };
    enum class Kind { unknown, shown, status, residual, condition, share, added };

    struct Column {
        std::string title;
        Kind kind = Kind::added;
        std::function<std::string(const Root&)> text;
        std::function<double(const Root&)> sort_key;  ///< Empty: sort by the text.
    };

    /// A root's share is its hits over `uniform_starts`. With `digits` above 0, the unknowns are refined to
    /// that many correct digits, which is slow.
    RootColumns(const Problem& problem, std::uint64_t uniform_starts, Style style, int digits = 0);

    /// Shows as many more digits as it takes for neighbours in this sorted list to read differently.
    void tell_apart(std::span<const Root> roots);
    /// Gives the values with digits that read back exactly, in the style for reading too.
    void show_every_digit();

    /// Appends a column of the caller's, such as stability.
    void add(Column column) { columns_.push_back(std::move(column)); }

    const std::vector<Column>& columns() const { return columns_; }
    std::vector<std::string> titles() const;
    std::vector<std::string> row(const Root& root) const;

    /// With a header and a first column `root`, which numbers the roots from 1.
    void write_csv(const std::string& path, std::span<const Root> roots) const;

private:
    class Values;
    void add_quantity(const std::string& name, Kind kind, std::size_t position, bool is_complex, Style style);

    std::shared_ptr<Values> values_;
    std::vector<Column> columns_;
};

}  // namespace rootsweep
