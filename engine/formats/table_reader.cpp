#include "formats/table_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <tuple>
#include <utility>

#include "base/errors.hpp"

namespace rootsweep {
namespace {

constexpr std::size_t block_size = std::size_t{1} << 20;
constexpr std::size_t longest_line = std::size_t{8} << 20;
/// A quote that stays open for longer is taken for a stray one.
constexpr std::size_t longest_quoted_cell = std::size_t{1} << 17;
constexpr std::size_t most_title_rows = 200;
constexpr std::size_t rows_that_set_the_style = 5000;
// A table of one column fits all, and then it takes the first, which leaves decimal commas whole.
constexpr std::string_view separators = "\t;,|";
constexpr std::size_t npos = std::string_view::npos;

/// Without spaces, and with Latin and Greek letters in lower case.
std::string folded(std::string_view title) {
    std::string key;
    for (title = trimmed_cell(title); !title.empty();) {
        const Character character = first_character(title);
        title.remove_prefix(character.bytes);
        const char32_t code = character.code;
        const bool is_capital =
            (code >= 'A' && code <= 'Z') || (code >= U'À' && code <= U'Þ') || (code >= U'Α' && code <= U'Ω');
        if (code != ' ') key += std::to_string(code + (is_capital ? 32 : 0)) + ' ';
    }
    return key;
}

/// "T" from "T (K)" or "T [K]".
std::string_view without_unit(std::string_view title) {
    title = trimmed_cell(title);
    if (!title.ends_with(')') && !title.ends_with(']')) return title;
    const std::size_t open = title.rfind(title.ends_with(')') ? '(' : '[');
    if (open == npos) return title;
    // "k[3]" is an indexed name.
    return title.find_first_not_of("0123456789, ]", open + 1) == npos ? title : title.substr(0, open);
}

struct HeaderMatch {
    std::vector<int> columns;
    int count = 0;
    std::string conflict;
};

/// Exact titles come first, then those with a unit, then those in another letter case.
HeaderMatch match_titles(std::span<const std::string_view> titles, const std::vector<std::string>& names) {
    HeaderMatch match{std::vector<int>(names.size(), TableReader::no_column)};
    std::vector<int> owners(titles.size(), -1);
    const auto match_by = [&](auto name_key, auto title_key) {
        std::vector<std::pair<std::string, int>> keys;
        for (int name = 0; name < std::ssize(names); ++name) {
            if (match.columns[name] == TableReader::no_column) keys.emplace_back(name_key(names[name]), name);
        }
        std::ranges::sort(keys);
        for (int column = 0; column < std::ssize(titles) && !keys.empty(); ++column) {
            if (owners[column] >= 0) continue;
            const std::string key = title_key(titles[column]);
            for (auto found = std::ranges::lower_bound(keys, std::pair(key, 0));
                 found != keys.end() && found->first == key; ++found) {
                const int name = found->second;
                if (owners[column] >= 0) {
                    match.conflict = fmt::format("the column '{}' could be {} or {}. Use the exact name",
                                                 titles[column], names[owners[column]], names[name]);
                } else if (match.columns[name] != TableReader::no_column) {
                    match.conflict = fmt::format("columns {} and {} are both named {}. Rename one",
                                                 match.columns[name] + 1, column + 1, names[name]);
                } else {
                    match.columns[name] = column;
                    owners[column] = name;
                    ++match.count;
                }
            }
        }
    };
    const auto exact = [](std::string_view title) { return std::string(trimmed_cell(title)); };
    match_by(exact, exact);
    match_by(exact, [&](std::string_view title) { return exact(without_unit(title)); });
    match_by(folded, folded);
    match_by(folded, [](std::string_view title) { return folded(without_unit(title)); });
    return match;
}

bool has_number_under(const HeaderMatch& match, std::span<const std::string_view> row) {
    return std::ranges::any_of(match.columns, [&](int column) {
        return column != TableReader::no_column && column < std::ssize(row) && may_be_number(row[column]);
    });
}

int words_above_numbers(std::span<const std::string_view> titles, std::span<const std::string_view> row) {
    int count = 0;
    for (std::size_t column = 0; column < std::min(titles.size(), row.size()); ++column)
        count += !trimmed_cell(titles[column]).empty() && !may_be_number(titles[column]) &&
                 may_be_number(row[column]);
    return count;
}

std::string listed(const std::vector<std::string>& names) {
    constexpr std::size_t most = 12;
    std::string list;
    for (std::size_t name = 0; name < std::min(names.size(), most); ++name)
        list += (name == 0 ? "" : ", ") + names[name];
    return names.size() > most ? list + ", ..." : list;
}

}  // namespace

ByteSource open_byte_source(const std::string& path) {
    const auto failure = [path] {
        return InputError(
            fmt::format("cannot read the table '{}': {}", path, std::generic_category().message(errno)));
    };
    FILE* const opened = path == "-" ? stdin : std::fopen(path.c_str(), "rbe");
    if (opened == nullptr) throw failure();
    const std::shared_ptr<FILE> file(opened,
                                     [](FILE* stream) { return stream == stdin ? 0 : std::fclose(stream); });
    return [file, failure] {
        std::string block(block_size, '\0');
        block.resize(std::fread(block.data(), 1, block.size(), file.get()));
        if (std::ferror(file.get()) != 0) throw failure();
        return block;
    };
}

TableReader::TableReader(ByteSource source, std::string source_name, const std::vector<std::string>& names,
                         Header header)
    : source_(std::move(source)), source_name_(std::move(source_name)) {
    read_more();
    if (text_.starts_with("PK\3\4") || text_.starts_with("ÐÏ\x11à"))
        throw InputError(source_name_ + " is a workbook, not a table of text. Save it as CSV");
    find_header(names, header);
    learn_from_first_rows();
}

void TableReader::read_more() {
    text_.erase(0, std::exchange(cursor_.offset, 0));
    do {
        std::string bytes;
        for (std::string block; bytes.size() < block_size && !(block = source_()).empty();) bytes += block;
        at_end_ = bytes.size() < block_size;
        last_line_ += decoder_.decode(bytes, at_end_);
        if (text_.size() + last_line_.size() > longest_line + block_size) {
            throw InputError(fmt::format("{}: row {} is longer than {} MB. Is it a table of text?",
                                         source_name_, cursor_.row + 1, longest_line >> 20));
        }
    } while (!at_end_ && last_line_.find('\n') == npos);
    if (at_end_ && !last_line_.ends_with('\n')) last_line_ += '\n';
    const std::size_t whole = last_line_.rfind('\n') + 1;
    text_.append(last_line_, 0, whole);
    last_line_.erase(0, whole);
}

/// Appends the cells of the row at `offset`, and moves past it. False when the text ends inside a quote.
bool TableReader::split_row(std::size_t& offset, char separator) {
    const std::string_view text = text_;
    const auto ends_cell = [&](std::size_t at) { return text[at] == separator || text[at] == '\n'; };
    do {
        const std::size_t first = text[offset] == ' ' ? text.find_first_not_of(' ', offset) : offset;
        if (text[first] == '"') {
            std::size_t close = text.find('"', first + 1);
            for (; close != npos && text[close + 1] == '"'; close = text.find('"', close + 2)) {
            }
            if (close == npos && !at_end_ && text.size() - first < longest_quoted_cell) return false;
            if (close != npos && close - first < longest_quoted_cell &&
                ends_cell(text.find_first_not_of(' ', close + 1))) {
                std::string_view cell = text.substr(first + 1, close - first - 1);
                if (cell.find('"') != npos) {
                    std::string& plain = unescaped_.emplace_back();
                    for (std::size_t at = 0; at < cell.size(); at += cell[at] == '"' ? 2 : 1)
                        plain += cell[at];
                    cell = plain;
                }
                rows_.cells.push_back(cell);
                offset = text.find_first_not_of(' ', close + 1);
                continue;
            }
        }
        const std::size_t begin = offset;
        while (!ends_cell(offset)) ++offset;
        rows_.cells.push_back(text.substr(begin, offset - begin));
    } while (text[offset++] != '\n');
    return true;
}

TableReader::Cursor TableReader::split_rows(Cursor from, char separator, std::size_t most) {
    rows_.numbers.clear();
    rows_.ends.clear();
    rows_.cells.clear();
    unescaped_.clear();
    while (from.offset < text_.size() && rows_.size() < most) {
        const std::size_t begin = rows_.cells.size();
        std::size_t offset = from.offset;
        if (!split_row(offset, separator)) break;
        from = {offset, from.row + 1, rows_.cells.size() - begin};
        while (rows_.cells.size() > begin && trimmed_cell(rows_.cells.back()).empty()) rows_.cells.pop_back();
        if (rows_.cells.size() == begin) continue;
        rows_.numbers.push_back(from.row);
        rows_.ends.push_back(rows_.cells.size());
    }
    return from;
}

void TableReader::find_header(const std::vector<std::string>& names, Header header) {
    // Of rows with as many names, one with numbers under it is the header, and the others are titles.
    std::tuple<int, int, bool> best_score{};
    HeaderMatch best;
    std::size_t rows_before_data = 0;
    for (const char separator : separators) {
        split_rows({}, separator, most_title_rows);
        for (std::size_t row = 0; row < rows_.size(); ++row) {
            HeaderMatch match = match_titles(rows_[row], names);
            const auto below = row + 1 < rows_.size() ? rows_[row + 1] : std::span<const std::string_view>();
            const int words = header == Header::any ? words_above_numbers(rows_[row], below) : 0;
            const std::tuple score(match.count, match.count > 0 ? int{has_number_under(match, below)} : words,
                                   rows_[row].size() > 1);
            if (match.count + words == 0 || score <= best_score) continue;
            best_score = score;
            best = std::move(match);
            separator_ = separator;
            rows_before_data = row + 1;
        }
    }
    if (rows_before_data == 0) {
        throw InputError(fmt::format(
            "{} has no header: none of its first rows has a column named {}{}. Name the columns in a row, "
            "separated by commas, semicolons or tabs",
            source_name_, names.size() > 1 ? "one of " : "", listed(names)));
    }
    if (!best.conflict.empty()) throw InputError(source_name_ + ": " + best.conflict);
    cursor_ = split_rows({}, separator_, rows_before_data);
    for (const std::string_view title : rows_[rows_before_data - 1])
        titles_.emplace_back(trimmed_cell(title));
    columns_ = std::move(best.columns);
}

void TableReader::learn_from_first_rows() {
    split_rows(cursor_, separator_, rows_that_set_the_style);
    // A spreadsheet pads the header over a last column that has no title.
    for (std::size_t row = 0; row < rows_.size(); ++row) {
        titles_.resize(std::max(titles_.size(), std::min(rows_[row].size(), cursor_.width)));
    }
    styles_.resize(columns_.size());
    DecimalMarks table;
    for (std::size_t name = 0; name < columns_.size(); ++name) {
        DecimalMarks& marks = styles_[name].column;
        for (std::size_t row = 0; row < rows_.size() && columns_[name] != no_column; ++row) {
            if (columns_[name] < std::ssize(rows_[row])) marks.note(rows_[row][columns_[name]]);
        }
        table = {table.point || marks.point, table.comma || marks.comma};
    }
    for (NumberStyle& style : styles_) style.table = table;
}

const TableRows& TableReader::next(std::size_t most) {
    while (true) {
        cursor_ = split_rows(cursor_, separator_, most);
        if (rows_.size() > 0 || at_end_) return rows_;
        read_more();
    }
}

}  // namespace rootsweep
