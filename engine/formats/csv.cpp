#include "formats/csv.hpp"

#include <algorithm>
#include <set>

#include "base/parallel.hpp"
#include "formats/table_number.hpp"

namespace rootsweep {
namespace {

bool would_run_as_formula(std::string_view text) {
    if (text.starts_with('\t') || text.starts_with('\r')) return true;
    const std::size_t first = text.find_first_not_of(" \n");
    if (first == std::string_view::npos) return false;
    text.remove_prefix(first);
    return std::string_view("=+-@").find(text.front()) != std::string_view::npos && !is_plain_number(text) &&
           text != "-inf";
}

}  // namespace

std::vector<std::string> distinct_titles(TitleGroups groups) {
    std::vector<std::string> titles;
    std::set<std::string> taken;
    for (const std::vector<std::string>& group : groups) {
        for (const std::string& base : group) {
            std::string title = base;
            for (std::size_t number = 2; !taken.insert(title).second;
                 number = std::max(number, titles.size()) + 1)
                title = base + "_" + std::to_string(number);
            titles.push_back(std::move(title));
        }
    }
    return titles;
}

void append_cell(std::string& row, std::string_view text, char separator) {
    // A spreadsheet may be set to split at semicolons or tabs, which would start a new cell inside this one.
    const bool quoted = text.find_first_of("\"\r\n;\t") != std::string_view::npos ||
                        text.find(separator) != std::string_view::npos;
    if (quoted) row += '"';
    if (would_run_as_formula(text)) row += '\'';
    for (const char character : text) row.append(character == '"' ? 2 : 1, character);
    if (quoted) row += '"';
}

CsvWriter::CsvWriter(std::string path, TitleGroups titles) : file_(std::move(path)) {
    texts(distinct_titles(titles)).end_row();
}

void CsvWriter::rows(std::size_t count, int threads,
                     const std::function<void(std::string&, std::size_t, std::size_t)>& append) {
    write_in_order([this](std::string_view text) { file_.write(text); }, count, threads, append);
}

void CsvWriter::separate() {
    if (row_begun_) row_ += ',';
    row_begun_ = true;
}

CsvWriter& CsvWriter::text(std::string_view cell) {
    separate();
    append_cell(row_, cell);
    return *this;
}

CsvWriter& CsvWriter::texts(std::span<const std::string> cells) {
    for (const std::string& cell : cells) text(cell);
    return *this;
}

CsvWriter& CsvWriter::number(double cell) {
    separate();
    row_ += exact_text(cell);
    return *this;
}

CsvWriter& CsvWriter::numbers(std::span<const double> cells) {
    for (const double cell : cells) number(cell);
    return *this;
}

CsvWriter& CsvWriter::integer(std::int64_t cell) {
    separate();
    row_ += std::to_string(cell);
    return *this;
}

void CsvWriter::end_row() {
    row_ += '\n';
    file_.write(row_);
    row_.clear();
    row_begun_ = false;
}

}  // namespace rootsweep
