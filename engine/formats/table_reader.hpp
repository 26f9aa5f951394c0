#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/decode.hpp"
#include "formats/table_number.hpp"

namespace rootsweep {

/// Gives the next bytes of a file on each call, and none at its end.
using ByteSource = std::function<std::string()>;

/// "-" is standard input. It and the source throw InputError.
ByteSource open_byte_source(const std::string& path);

/// Consecutive rows of a table, the empty ones left out.
struct TableRows {
    std::vector<std::uint64_t> numbers;  ///< Of each row, as a spreadsheet counts them.
    std::vector<std::size_t> ends;       ///< Of each row's cells.
    std::vector<std::string_view> cells;

    std::size_t size() const { return numbers.size(); }
    std::span<const std::string_view> operator[](std::size_t row) const {
        const std::size_t begin = row == 0 ? 0 : ends[row - 1];
        return std::span(cells).subspan(begin, ends[row] - begin);
    }
};

/// Streams a table as spreadsheets save it. It works out the encoding, the separator and the header's row,
/// and holds a few megabytes whatever the table's length.
class TableReader {
public:
    static constexpr int no_column = -1;

    /// With `any`, where no row has one of the names, the header is the row with most words above numbers.
    enum class Header { named, any };

    /// The header is the row that has most of `names`. Throws InputError when there is none.
    TableReader(ByteSource source, std::string source_name, const std::vector<std::string>& names,
                Header header = Header::named);

    const std::vector<std::string>& titles() const { return titles_; }
    /// The column of each of the names, or `no_column`.
    const std::vector<int>& columns() const { return columns_; }
    /// What the first rows show of the decimal marks of a name's column.
    const NumberStyle& style(std::size_t name) const { return styles_[name]; }

    /// At most `most` rows, valid until the next call; none at the end. Throws InputError.
    const TableRows& next(std::size_t most);

private:
    struct Cursor {
        std::size_t offset = 0;
        std::uint64_t row = 0;
        std::size_t width = 0;  // Of the row just passed, with the empty cells at its end.
    };

    void read_more();
    bool split_row(std::size_t& offset, char separator);
    Cursor split_rows(Cursor from, char separator, std::size_t most);
    void find_header(const std::vector<std::string>& names, Header header);
    void learn_from_first_rows();

    ByteSource source_;
    std::string source_name_;
    TextDecoder decoder_;
    std::string last_line_;  // As much of it as has been read.
    bool at_end_ = false;
    std::string text_;  // Whole lines.
    Cursor cursor_;
    char separator_ = ',';

    std::vector<std::string> titles_;
    std::vector<int> columns_;
    std::vector<NumberStyle> styles_;
    TableRows rows_;
    std::deque<std::string> unescaped_;  // Cells that held doubled quotes.
};

}  // namespace rootsweep
