#include "report/column_copies.hpp"

#include <unordered_map>

#include "base/file.hpp"
#include "base/interruption.hpp"
#include "report/data_reader.hpp"
#include "report/row_parser.hpp"

namespace rootsweep {
namespace {

constexpr std::string_view bad_cell = "unreadable";

std::string in_quotes(std::string_view text) {
    if (text.find_first_of(",\"\n") == std::string_view::npos) return std::string(text);
    std::string cell = "\"";
    for (const char byte : text) cell.append(byte == '"' ? 2 : 1, byte);
    return cell + '"';
}

/// A cell's exact value in plain spelling. A bad cell stays bad, however the copy is read.
std::string copied_cell(std::string_view cell, const NumberStyle& style, Clock& clock) {
    std::string decimal;
    const CellNumber read = read_cell_number(cell, style, &decimal);
    if (read.fault == CellNumber::Fault::empty) return "NA";
    std::optional<double> value;
    if (read.fault == CellNumber::Fault::none)
        value = style.time == TimeForm::clock ? clock.follow(read.value) : read.value;
    if (!value) return in_quotes(fmt::format("{}: {}", bad_cell, shortened(trimmed_cell(cell))));
    return decimal.empty() ? fmt::format("{}", *value) : decimal;
}

ColumnCopy copy_of(const TableSource& source, std::span<const Unknown> unknowns) {
    RowParser parser(source, true);
    TableReader& reader = parser.reader;
    const std::vector<std::string> titles = titles_in_copy(source.line);
    const bool has_key = !source.line.by.empty();
    ColumnCopy copy{.path = source.line.path};
    std::vector<int> columns;
    const auto add = [&](int column, const std::string& title) {
        columns.push_back(column);
        copy.titles.push_back(title);
    };
    for (std::size_t at = 0; at < source.line.names.size(); ++at) {
        if (std::ranges::count(copy.titles, titles[at]) > 0) continue;
        for (const int column : reader.columns(at)) add(column, titles[at]);
    }
    for (const int column : has_key ? parser.guess_columns(unknowns) : std::vector<int>()) {
        if (column != no_column) add(column, reader.titles()[column]);
    }
    if (has_key) copy.titles.push_back(titles.back());
    const int key_column = has_key ? parser.key_column() : no_column;

    std::unordered_map<std::string, std::vector<Clock>> clocks;  // Of each fit.
    for (auto rows = reader.next(rows_at_once); !rows.empty(); rows = reader.next(rows_at_once)) {
        checkpoint();
        for (const TableRow& row : rows) {
            const std::string key = has_key ? in_quotes(trimmed_cell(row[key_column])) : "";
            std::vector<Clock>& own = clocks.try_emplace(key, columns.size()).first->second;
            // The cells of a row that is out of shape may belong to any column.
            const bool is_in_shape = reader.shape_error(row).empty();
            for (std::size_t at = 0; at < columns.size(); ++at) {
                if (at > 0) copy.rows += ',';
                copy.rows += is_in_shape ? copied_cell(row[columns[at]], reader.style(columns[at]), own[at])
                                         : fmt::format("{} row", bad_cell);
            }
            copy.rows += has_key ? ',' + key + '\n' : "\n";
        }
        if (copy.rows.size() > largest_input)
            throw TableTooLong(source.name() +
                               " is too long for a project. Keep long data beside a .eqs file");
    }
    copy.notes = parser.lasting_notes();
    return copy;
}

/// Only what the line reads counts, so a file may gain a remark or be saved in another form.
bool differs_from_file(const TableSource& source, std::span<const Unknown> unknowns) {
    if (!source.is_carried() || !source.has_file()) return false;
    const auto content_of =
        [&](const TableSource& one) -> std::optional<std::pair<std::vector<std::string>, std::string>> {
        try {
            ColumnCopy copy = copy_of(one, unknowns);
            return std::pair(std::move(copy.titles), std::move(copy.rows));
        } catch (const InputError&) {
            return std::nullopt;
        }
    };
    return content_of(source) != content_of({source.line, source.files});
}

}  // namespace

TableSource current_source(const DataSource& line, const DataFiles& files,
                           std::span<const Unknown> unknowns) {
    TableSource source = TableSource::find(line, files);
    if (files.keeps_data || !differs_from_file(source, unknowns)) return source;
    throw InputError(
        fmt::format("the file '{}' differs from the project's copy of it. Add --reload to use the file, or "
                    "--keep-data to "
                    "use the copy",
                    files.file_of(line.path)));
}

std::shared_ptr<const ColumnCopy> copy_columns(const System& system, const DataSource& line,
                                               const DataFiles& files) {
    const TableSource source = current_source(line, files, system.unknowns);
    ColumnCopy copy = copy_of(source, system.unknowns);
    if (source.copy && source.copy->titles == copy.titles) return source.copy;
    return std::make_shared<const ColumnCopy>(std::move(copy));
}

std::shared_ptr<const ColumnCopy> checked_copy(const System& system, const DataSource& line,
                                               const DataFiles& files) {
    std::shared_ptr<const ColumnCopy> copy = copy_columns(system, line, files);
    // Reading it names the cell as the file has it. Among many fits, a bad cell spoils only its own.
    std::vector<std::string> notes;
    if (line.by.empty() && copy->rows.find(bad_cell) != std::string::npos)
        read_data_table(line, files, notes);
    return copy;
}

bool file_has_changed(const System& system, const DataSource& line, const DataFiles& files) {
    return differs_from_file(TableSource::find(line, files), system.unknowns);
}

}  // namespace rootsweep
