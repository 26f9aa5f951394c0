#include "formats/table_rows.hpp"

#include <algorithm>

#include "formats/table_number.hpp"

namespace rootsweep {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool is_blank(char byte) {
    return byte == ' ' || byte == '\t';
}

}  // namespace

bool TableRow::is_comment() const {
    const std::string_view start = trimmed_cell(cells.front());
    if (start.empty() || comment_marks.find(start.front()) == npos) return false;
    return start.front() == '/' ? start.starts_with("//") : !is_missing(start);
}

bool TableRow::is_rule() const {
    // A lone dash is a missing value.
    return line.find_first_not_of("-=+|_*:~,; \t") == npos &&
           line.find_first_of("-=_*~") != line.find_last_of("-=_*~");
}

/// Takes the cell at `offset` if it is properly quoted, and moves past it.
bool TableRows::take_quoted(std::string_view text, std::size_t& offset, char separator) {
    const std::size_t open = text.find_first_not_of(' ', offset);
    if (text[open] != '"') return false;
    const std::string_view rest = text.substr(open + 1, longest_quoted_cell);
    std::size_t close = rest.find('"');
    while (close != npos && text[open + close + 2] == '"') close = rest.find('"', close + 2);
    if (close == npos) return false;
    const std::size_t after =
        is_gap(separator) ? open + close + 2 : text.find_first_not_of(' ', open + close + 2);
    if (text[after] != '\n' && (is_gap(separator) ? !is_blank(text[after]) : text[after] != separator))
        return false;
    std::string_view cell = rest.substr(0, close);
    if (cell.find('"') != npos) {
        std::string& plain = unescaped_.emplace_back();
        for (std::size_t at = 0; at < cell.size(); at += cell[at] == '"' ? 2 : 1) plain += cell[at];
        cell = plain;
    }
    cells_.push_back(cell);
    offset = after;
    return true;
}

/// These two append the cells of the row at `offset`, and move past it.
void TableRows::split_at_separator(std::string_view text, std::size_t& offset, char separator) {
    const char* const bytes = text.data();
    do {
        if ((bytes[offset] == '"' || bytes[offset] == ' ') && take_quoted(text, offset, separator)) continue;
        std::size_t end = offset;
        while (bytes[end] != separator && bytes[end] != '\n') ++end;
        cells_.emplace_back(bytes + offset, end - offset);
        offset = end;
    } while (bytes[offset++] != '\n');
}

void TableRows::split_at_gaps(std::string_view text, std::size_t& offset, char gap) {
    const auto ends_cell = [&](std::size_t at) {
        if (text[at] != ' ') return text[at] == '\n' || text[at] == '\t';
        return gap == any_gap || is_blank(text[at + 1]) || text[at + 1] == '\n';
    };
    for (const std::size_t first = cells_.size();;) {
        while (is_blank(text[offset])) ++offset;
        if (text[offset] == '\n') break;
        if (take_quoted(text, offset, gap)) continue;
        const std::size_t begin = offset;
        while (!ends_cell(offset)) ++offset;
        const std::string_view cell = text.substr(begin, offset - begin);
        if (cells_.size() > first && cell.front() == '#' && !is_missing(cell)) {
            offset = text.find('\n', offset);
        } else {
            cells_.push_back(cell);
        }
    }
    ++offset;
}

TextPlace TableRows::split(std::string_view text, TextPlace from, char separator, std::size_t most,
                           std::size_t until) {
    rows.clear();
    cells_.clear();
    ends_.clear();
    unescaped_.clear();
    until = std::min(until, text.size());
    while (from.offset < until && rows.size() < most) {
        const std::size_t first = cells_.size();
        const std::size_t begin = from.offset;
        if (is_gap(separator)) {
            split_at_gaps(text, from.offset, separator);
        } else {
            split_at_separator(text, from.offset, separator);
        }
        ++from.rows_before;
        const std::size_t width = cells_.size() - first;
        while (cells_.size() > first && trimmed_cell(cells_.back()).empty()) cells_.pop_back();
        if (cells_.size() == first) continue;
        rows.push_back({from.rows_before, {text.data() + begin, from.offset - 1 - begin}, {}, width});
        ends_.push_back(cells_.size());
    }
    // The cells have stopped moving.
    for (std::size_t row = 0, first = 0; row < rows.size(); first = ends_[row++])
        rows[row].cells = {cells_.data() + first, ends_[row] - first};
    return from;
}

}  // namespace rootsweep
