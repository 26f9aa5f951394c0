#include "report/table_source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <climits>
#include <filesystem>

#include "base/file.hpp"
#include "base/text.hpp"

namespace rootsweep {
namespace {

/// The one that was made for this line if there is one, and else the first that has its columns.
std::shared_ptr<const ColumnCopy> copy_for(const DataSource& line, const DataFiles& files) {
    const std::vector<std::string> wanted = titles_in_copy(line);
    const auto includes = [](const std::vector<std::string>& all, const std::vector<std::string>& some) {
        return std::ranges::all_of(some,
                                   [&](const std::string& one) { return std::ranges::count(all, one) > 0; });
    };
    std::shared_ptr<const ColumnCopy> found;
    for (const std::shared_ptr<const ColumnCopy>& copy : files.copies) {
        if (copy->path != line.path || !includes(copy->titles, wanted)) continue;
        // With `by`, its further columns are guesses.
        if (!line.by.empty() || includes(wanted, copy->titles)) return copy;
        if (!found) found = copy;
    }
    return found;
}

/// Of those that can be read again. A copy has its days counted already.
int first_day_of(const std::vector<DataSource>& lines, const DataFiles& files) {
    int first = INT_MAX;
    for (const DataSource& line : lines) {
        const TableSource source{line, files, nullptr, TableSource::find(line, files).whole};
        if (source.whole || source.has_file())
            first = std::min(first, TableReader(source.open(), source.name(), source.query()).first_day());
    }
    return first;
}

}  // namespace

ByteSource bytes_of(const std::shared_ptr<const std::string>& text) {
    return [text, done = std::size_t{0}]() mutable {
        std::string block = text->substr(done, table_block_size);
        done += block.size();
        return block;
    };
}

std::vector<std::string> titles_in_copy(const DataSource& line) {
    std::vector<std::string> titles = line.titles;
    for (std::size_t at = 0; at < titles.size(); ++at) {
        if (line.numbers[at] > 0) titles[at] = fmt::format("column {}", line.numbers[at]);
    }
    if (!line.by.empty()) titles.push_back("by " + line.by);
    return titles;
}

TableSource TableSource::find(const DataSource& line, const DataFiles& files) {
    if (files.reloads && files.keeps_data) throw InputError("give either --reload or --keep-data, not both");
    if (!line.rows.empty()) return {line, files, nullptr, std::make_shared<const std::string>(line.rows)};
    TableSource source{line, files, copy_for(line, files)};
    if (!source.copy && files.carried.contains(line.path)) source.whole = files.carried.at(line.path);
    if (!files.reloads || files.folder.empty()) return source;
    // A stream that is carried whole has just been read. A pasted table has no file.
    const TableSource file{line, files};
    const bool has_newer =
        file.is_stream() ? !source.whole : file.has_file() || !files.may_read(files.file_of(line.path));
    return has_newer ? file : source;
}

bool TableSource::has_file() const {
    const std::string file = files.file_of(line.path);
    return !files.folder.empty() && file != "-" && files.may_read(file) &&
           is_regular_file(without_sheet(file));
}

bool TableSource::is_stream() const {
    std::error_code ignored;
    return !is_carried() &&
           (line.path == "-" || std::filesystem::is_other(files.file_of(line.path), ignored));
}

std::string TableSource::name() const {
    const std::string table = !line.rows.empty() ? fmt::format("the table in line {}", line.line)
                              : line.path == "-" ? "the table"
                                                 : line.path;
    return copy ? "the project's copy of " + table : table;
}

ByteSource TableSource::open() const {
    if (copy) return bytes_of({copy, &copy->rows});
    if (whole) return bytes_of(whole);
    const std::string file = files.file_of(line.path);
    if (!files.folder.empty()) files.require_allowed(file, fmt::format("line {}", line.line));
    const auto other = std::ranges::find(files.copies, line.path, &ColumnCopy::path);
    if (other != files.copies.end() && !has_file() && !is_stream()) {
        throw InputError(fmt::format(
            "line {} needs other columns of {} than the project carries, which are: {}. Put that file beside "
            "the project",
            line.line, line.path, shortened(fmt::to_string(fmt::join((*other)->titles, ", ")), 200)));
    }
    if (files.folder.empty()) {
        throw InputError(
            fmt::format("line {} names the file '{}', but no folder was given to read it from. Set the "
                        "option 'folder', or "
                        "in the app save the text beside that file",
                        line.line, line.path));
    }
    return open_byte_source(file);
}

TableQuery TableSource::query() const {
    TableQuery query;
    if (line.rows.empty()) query.decimal = files.decimal;
    if (copy) {
        query.known_titles = copy->titles;
        for (const std::string& title : titles_in_copy(line)) query.columns.push_back({title});
        return query;
    }
    for (std::size_t at = 0; at < line.names.size(); ++at)
        query.columns.push_back({line.titles[at], line.numbers[at], line.titles[at] == line.names[at]});
    if (!line.by.empty() && place_of_key() == line.names.size())
        query.columns.push_back({line.by, line.by_number, false, true});
    if (line.dated_with) query.first_day_elsewhere = [this] { return first_day_of(*line.dated_with, files); };
    return query;
}

std::size_t TableSource::place_of_key() const {
    return copy ? line.titles.size() : std::ranges::find(line.titles, line.by) - line.titles.begin();
}

void TableSource::add_note(std::vector<std::string>& notes) const {
    if (!is_carried() || !line.rows.empty() || files.keeps_data || files.folder.empty()) return;
    const std::string file = files.file_of(line.path);
    if (file == "-") {
        if (copy)
            notes.emplace_back("the data are the project's copy. --reload reads standard input in its place");
    } else if (!files.may_read(file)) {
        notes.push_back(fmt::format(
            "the data are the project's copy of {}. That file is outside the project's folder, so they are "
            "compared with it only after --allow '{}'",
            line.path, without_sheet(file)));
    }
}

void TableSource::refuse_missing(std::string_view title, const TableReader& reader) const {
    constexpr std::size_t most_listed = 40;
    const std::vector<std::string>& titles = reader.titles();
    if (!reader.has_titles()) {
        throw InputError(fmt::format(
            "{} has no column '{}': it has {} and no titles. Give columns by number, as in: data {} = 1",
            name(), title, counted(titles.size(), "column"), line.names.front()));
    }
    std::string list;
    for (std::size_t at = 0; at < std::min(titles.size(), most_listed); ++at)
        list += fmt::format("{}\"{:.60}\"", at == 0 ? "" : ", ", titles[at]);
    throw InputError(fmt::format(
        "{0} has no column '{1}'. Its columns are {2}{3}. To use one under another name, write "
        "as in: data {4} = \"{5:.60}\", or by its number: data {4} = 1",
        name(), title, list, titles.size() > most_listed ? ", ..." : "", line.names.front(), titles.front()));
}

}  // namespace rootsweep
