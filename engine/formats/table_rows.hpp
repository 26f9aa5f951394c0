#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Cutting a table's text into rows and cells.

namespace rootsweep {

/// Beside single characters, a separator may be any run of spaces and tabs,
inline constexpr char any_gap = ' ';
/// or only a run that is more than one space, so that a cell may hold several words.
inline constexpr char wide_gap = '\0';
/// A table of one column fits all, and then it takes the first, which leaves decimal commas whole.
inline constexpr char separators[] = {'\t', ';', ',', '|', any_gap, wide_gap};

inline bool is_gap(char separator) {
    return separator == any_gap || separator == wide_gap;
}

/// A slash marks a comment only when it is doubled.
inline constexpr std::string_view comment_marks = "#%!@;/";

/// A quote that stays open for longer is taken for a stray one.
inline constexpr std::size_t longest_quoted_cell = std::size_t{1} << 17;

/// The start of a row in a text.
struct TextPlace {
    std::size_t offset = 0;
    std::uint64_t rows_before = 0;
};

struct TableRow {
    std::uint64_t number = 0;  ///< As a spreadsheet counts it.
    std::string_view line;
    std::span<const std::string_view> cells;  ///< Without the empty ones at the end.
    std::size_t width = 0;                    ///< With them.

    std::string_view operator[](std::size_t column) const {
        return column < cells.size() ? cells[column] : std::string_view();
    }
    /// In the text that it was cut from.
    TextPlace place_in(std::string_view text) const {
        return {static_cast<std::size_t>(line.data() - text.data()), number - 1};
    }
    TextPlace place_after(std::string_view text) const {
        return {place_in(text).offset + line.size() + 1, number};
    }
    /// Its first cell starts with one of the marks.
    bool is_comment() const;
    /// A line such as "-----" or "|---|---|".
    bool is_rule() const;
};

/// Consecutive rows, the empty ones left out. They point into the text, and into this object.
class TableRows {
public:
    TableRows() = default;
    TableRows(const TableRows&) = delete;
    TableRows& operator=(const TableRows&) = delete;

    /// Takes at most `most` rows that start before the offset `until`, and returns the place after them. The
    /// text ends with a line end.
    TextPlace split(std::string_view text, TextPlace from, char separator, std::size_t most,
                    std::size_t until = std::string_view::npos);

    std::vector<TableRow> rows;

private:
    bool take_quoted(std::string_view text, std::size_t& offset, char separator);
    void split_at_separator(std::string_view text, std::size_t& offset, char separator);
    void split_at_gaps(std::string_view text, std::size_t& offset, char gap);

    std::vector<std::string_view> cells_;
    std::vector<std::size_t> ends_;      // Of each row's cells.
    std::deque<std::string> unescaped_;  // Cells that held doubled quotes.
};

}  // namespace rootsweep
