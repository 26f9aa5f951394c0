#pragma once

#include <complex>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <variant>

#include "arithmetic/bounds.hpp"
#include "base/names.hpp"
#include "base/text.hpp"
#include "model/system.hpp"

// Every result is a table, and its text, CSV, JSON, NumPy arrays and view in the app are written from that.
// A kind of result states its columns once:
//
//     const auto of = reader_of(roots);
//     ResultTable table{roots.size(), {{"status", of(&Root::status)}, {"residual", of(&Root::residual)}}};
//
// and an output picks those that it shows, in its own order: `table.pick("residual,
// status").write_csv(path)`. A cell is worked out only when it is read.

namespace rootsweep {

/// A list of numbers; or with a width, a list of such lists.
struct Numbers {
    std::vector<double> values;
    std::size_t width = 0;
};

/// An absent one is left out of JSON, and is blank elsewhere.
using Cell = std::variant<std::monostate, bool, std::int64_t, double, std::complex<double>, std::string,
                          std::span<const double>, Numbers, std::vector<std::string>>;

/// Empty unless the cell is a list of numbers.
std::span<const double> numbers_in(const Cell& cell);

/// An enum becomes its name, and a box or a list of complex numbers a list of pairs, or absent if it is
/// empty.
template <class Given>
Cell as_cell(Given&& value) {
    using T = std::remove_cvref_t<Given>;
    if constexpr (requires { value.has_value(); }) {
        return value ? as_cell(*value) : Cell();
    } else if constexpr (std::is_enum_v<T>) {
        return std::string(name_of(value));
    } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
        return static_cast<std::int64_t>(value);
    } else if constexpr (std::is_same_v<T, std::string_view>) {
        return std::string(value);
    } else if constexpr (std::is_same_v<T, Box> || std::is_same_v<T, std::vector<std::complex<double>>>) {
        const auto* const first = reinterpret_cast<const double*>(value.data());
        return value.empty() ? Cell() : Numbers{{first, first + 2 * value.size()}, 2};
    } else {
        return Cell(std::forward<Given>(value));
    }
}

/// Gives the cell of a row.
using Reader = std::function<Cell(std::size_t)>;
/// Gives the item that a row is about, or null for a row whose cells are absent.
template <class Item>
using Rows = std::function<const Item*(std::size_t)>;

/// The items must outlive it.
template <class Item>
Rows<Item> each_of(const std::vector<Item>& items) {
    return [first = items.data()](std::size_t row) { return first + row; };
}

/// `reader_of(rows)(read)` is the Reader that applies `read`, a function or a member, to each row's item.
template <class Item>
auto reader_of(const Rows<Item>& rows) {
    return [rows](auto read) -> Reader {
        return [rows, read](std::size_t row) {
            const Item* const item = rows(row);
            return item != nullptr ? as_cell(std::invoke(read, *item)) : Cell();
        };
    };
}

template <class Item>
auto reader_of(const std::vector<Item>& items) {
    return reader_of(each_of(items));
}

/// Numbers the rows from `first`.
Reader ordinal(std::int64_t first = 1);
/// A position as people count it. Absent for a negative one.
inline Cell from_one(int position) {
    return position < 0 ? Cell() : as_cell(position + 1);
}

/// How a number is rounded for reading.
using Format = std::function<std::string(double)>;
Format significant(int digits);
/// By a pattern of fmt's, such as "{:.2f}". NaN is left blank.
Format printed(const char* pattern, double factor = 1);
/// "1.5 - 2i" from "1.5" and "-2".
std::string complex_text(const std::string& real, const std::string& imaginary);

/// One number of a list.
struct ListPart {
    std::string name;
    Part part = Part::whole;
};

/// It refers to the results that it was made from. Use it, and its copies, from one thread at a time.
struct ResultTable {
    enum class Style {
        reading,  ///< Rounded.
        exact,    ///< For other programs: digits that read back exactly, and titles that are distinct.
    };

    struct Column {
        /// What it is picked by. "status/words" is another form of "status", and has that title.
        std::string name;
        Reader read;
        Format format = significant(10);
        /// Of a list, such as a point. JSON keeps the list, and other outputs have a column for each part.
        std::optional<std::vector<ListPart>> parts;
        bool is_named = false;  ///< In JSON the list is an object, with its parts' names.
        /// For a list, a part's title is "error(a)" if this is "error()", and otherwise "a".
        std::string title = name.substr(0, name.find('/'));

        nlohmann::ordered_json json(const Cell& cell) const;
    };

    std::size_t size = 0;
    std::vector<Column> columns;
    bool blanks_nan = false;  ///< In place of "nan" or "undefined".

    void add(std::vector<Column> more);
    /// Those of "x, status/words, residual=size" that it has, where "size" is a new title.
    ResultTable pick(std::string_view names) const;
    /// Only these rows.
    ResultTable select(const std::vector<std::size_t>& rows) const;
    /// At most `most` rows, spread evenly from the first to the last.
    ResultTable sample(std::size_t most) const;
    /// With at most `most` parts of each list.
    ResultTable narrowed(std::size_t most) const;
    /// With a column for each part of a list; or if it `joins_complex`, one for each complex pair.
    ResultTable split(bool joins_complex = false) const;

    // These two are for a table that has been split.
    std::string text(const Column& column, std::size_t row, Style style = Style::reading) const;
    std::vector<std::string> cells(std::size_t row, Style style = Style::reading) const;

    std::vector<std::string> titles() const;
    /// The titles, and then each row.
    TextRows rows(Style style = Style::reading) const;
    /// The rows from `first` up to `last`, or up to the end.
    void append_csv(std::string& text, std::size_t first = 0, std::size_t last = SIZE_MAX) const;
    /// More threads are only for a table whose readers keep no state.
    void write_csv(const std::string& path, int threads = 1) const;
    /// Adds a row's cells to an object.
    void add_json(nlohmann::ordered_json& object, std::size_t row) const;
    nlohmann::ordered_json json(std::size_t row) const;
    /// An object for each row.
    nlohmann::ordered_json json() const;
    /// An object with a list for each column.
    nlohmann::ordered_json json_by_column() const;
};

/// Less the columns that have nothing but a title.
TextRows without_blank_columns(TextRows rows);

}  // namespace rootsweep
