#pragma once

#include <functional>
#include <string>
#include <vector>

#include "formats/table_rows.hpp"

namespace rootsweep {

struct WantedColumn {
    std::string title;
    int number = 0;            ///< From 1. If it is given, the title is only what the column is called.
    bool takes_place = false;  ///< In a table with no titles, these take the columns in order.
    bool is_label = false;     ///< Its cells need not be numbers.
};

/// What is asked of a table.
struct TableQuery {
    /// A fit pools its rows and wants every column. A batch answers row by row, with the columns that it
    /// finds.
    enum class Use { fit, batch };

    std::vector<WantedColumn> columns;
    Use use = Use::fit;
    std::string decimal;  ///< "point" or "comma". Empty: the table shows it.
    /// If given, the table is one that we wrote: rows of these columns, between commas. Nothing is guessed.
    std::vector<std::string> known_titles;
    std::vector<std::string> other_names;  ///< Of the text. A column with one of these is no wanted one.
    /// If given, the first day of other tables, from which this one's dates count too unless they are
    /// earlier.
    std::function<int()> first_day_elsewhere;
};

/// Where a table's rows begin, and what its columns are.
struct TableLayout {
    char separator = ',';
    TextPlace body;          ///< After the titles.
    std::string title_line;  ///< Empty if there is none, and then the titles are made up.
    std::vector<std::string> titles;
    std::size_t width = 0;       ///< Of the titles, with the empty ones at the end.
    bool has_row_names = false;  ///< In a first column that the titles leave out.
    /// Of each wanted column: none, one, or one for each replicate.
    std::vector<std::vector<int>> columns;
    std::vector<std::string> units;  ///< Of each column, from its title or a row of units.
};

/// Works it out from the start of a table's text, which ends with a line end. Throws InputError, with a
/// message that is to follow the table's name.
TableLayout find_layout(std::string_view text, const TableQuery& query);

}  // namespace rootsweep
