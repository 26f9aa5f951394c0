// Projects on disk. One that is sent to others must hold no more than its texts have read, and one that is
// received must not be able to gather its reader's files.

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/file.hpp"
#include "language/import/import.hpp"
#include "language/syntax/objective_lines.hpp"
#include "report/column_copies.hpp"
#include "report/data_reader.hpp"
#include "report/table_source.hpp"
#include "task/batch.hpp"
#include "task/project.hpp"

namespace rootsweep {
namespace {

using Copy = std::shared_ptr<const ColumnCopy>;

std::string folder_of(const std::string& path) {
    const std::string folder = std::filesystem::path(path).parent_path();
    return folder.empty() ? "." : folder;
}

/// Its `data` lines that name a table.
std::vector<DataSource> lines_of(const System& system) {
    std::vector<DataSource> lines = system.objective ? system.objective->sources : std::vector<DataSource>();
    std::erase_if(lines, [](const DataSource& line) { return line.path.empty(); });
    return lines;
}

void add_copy(DataFiles& files, const Copy& copy) {
    const auto is_alike = [&](const Copy& other) {
        return other->path == copy->path && other->titles == copy->titles;
    };
    if (std::ranges::none_of(files.copies, is_alike)) files.copies.push_back(copy);
}

/// Adds what the setup's text reads of one table. Says whether it reads the table, and without a fault.
bool copy_what_is_read(const Setup& setup, const DataFiles& files, const std::string& path, DataFiles& kept) {
    bool reads_it = false;
    try {
        const System system = setup.read("");
        for (const DataSource& line : lines_of(system)) {
            if (line.path != path || TableSource::find(line, files).is_stream()) continue;
            add_copy(kept, copy_columns(system, line, files));
            reads_it = true;
        }
    } catch (const TableTooLong&) {
        throw;
    } catch (const InputError&) {
        return false;
    }
    return reads_it;
}

/// A fault in a text must not cost the data that came with it.
void keep_as_it_is(const DataFiles& files, const std::string& path, DataFiles& kept) {
    for (const Copy& copy : files.copies) {
        if (copy->path == path) add_copy(kept, copy);
    }
    if (files.carried.contains(path)) kept.carried[path] = files.carried.at(path);
}

DataFiles tables_to_save(const Project& project, const Setup& last_valid) {
    const DataFiles& files = project.setup.files;
    DataFiles kept{.decimal = files.decimal};
    DataFiles own = files;
    own.reloads = false;
    own.keeps_data = true;
    for (const std::string& path : language::data_paths(project.setup.text)) {
        if (!copy_what_is_read(project.setup, own, path, kept) &&
            !copy_what_is_read(last_valid, own, path, kept))
            keep_as_it_is(files, path, kept);
    }
    keep_as_it_is(files, petab_parameters_name, kept);
    for (const KeptRun& run : project.runs) {
        // With no folder, no file is read.
        DataFiles held{
            .carried = files.carried, .decimal = run.setup.files.decimal, .copies = run.setup.files.copies};
        held.copies.insert(held.copies.end(), files.copies.begin(), files.copies.end());
        for (const std::string& path : language::data_paths(run.setup.text)) {
            if (!copy_what_is_read(run.setup, held, path, kept)) keep_as_it_is(held, path, kept);
        }
    }
    return kept;
}

/// In a file, the batch's table is relative to the project, so that the two can move together.
template <class Change>
void change_batch_table(Project& project, const Change& change) {
    auto batch = project.studies.get<BatchRequest>();
    if (batch.table.empty()) return;
    batch.table = change(std::filesystem::path(batch.table));
    project.studies.set(batch);
}

void write_to(Project project, const std::string& path) {
    if (has_imported_ending(path))
        throw InputError(fmt::format(
            "cannot save a project as '{}', which names another format. End the name in .rsproj", path));
    change_batch_table(project, [&](const std::filesystem::path& table) {
        return std::filesystem::path(real_path(table))
            .lexically_proximate(real_path(folder_of(path)))
            .string();
    });
    const std::string bytes = write_project(project);
    if (bytes.size() > largest_input) {
        throw InputError(
            fmt::format("cannot save '{}': a project may be at most {} MB. Remove some kept runs, or keep "
                        "long data beside a .eqs file",
                        path, largest_input >> 20));
    }
    write_file(path, bytes);
}

/// What `old` holds that `project` does not, and that no command gives. Empty if there is nothing.
std::string only_in(const Project& old, const Project& project) {
    const auto is_lost = [&](const KeptRun& run) {
        return std::ranges::none_of(project.runs, [&](const KeptRun& other) {
            return other.name == run.name && other.date == run.date && other.setup.text == run.setup.text;
        });
    };
    if (const auto lost = std::ranges::count_if(old.runs, is_lost); lost > 0)
        return counted(lost, "kept run");
    const DataFiles& files = old.setup.files;
    const std::vector<std::string> named = language::data_paths(project.setup.text);
    for (const std::string& path : language::data_paths(old.setup.text)) {
        if (files.carries(path) && std::ranges::count(named, path) == 0 &&
            !is_regular_file(without_sheet(files.file_of(path))))
            return fmt::format("the table '{}'", path);
    }
    return old.unknown_members.empty() || old.unknown_members == project.unknown_members
               ? ""
               : "members that this release does not know";
}

}  // namespace

Project load_document(const std::string& path) {
    Project project = read_document(read_file(path), path);
    place_beside(project, path, project.is_bare_text);
    change_batch_table(project, [&](const std::filesystem::path& table) {
        return real_path(project.setup.files.folder / table);
    });
    return project;
}

void place_beside(Project& project, const std::string& path, bool is_own_text) {
    project.setup.files.folder = folder_of(path);
    if (is_own_text) project.setup.files.allow_all_files();
}

DataFiles with_copies(const Setup& setup) {
    DataFiles files = setup.files;
    if (language::data_paths(setup.text).empty()) return files;
    files.copies.clear();
    const System system = setup.read("");
    for (const DataSource& line : lines_of(system)) add_copy(files, checked_copy(system, line, setup.files));
    for (const Copy& copy : setup.files.copies) add_copy(files, copy);
    return files;
}

void carry_streams(const System& system, DataFiles& files) {
    for (const DataSource& line : lines_of(system)) {
        const TableSource source = TableSource::find(line, files);
        if (!source.is_stream()) continue;
        std::optional<std::string> text = table_text(source.open(), source.name());
        if (!text)
            throw TableTooLong(source.name() +
                               " is too long for a project. Keep long data beside a .eqs file");
        files.carried[line.path] = std::make_shared<const std::string>(std::move(*text));
        std::erase_if(files.copies, [&](const Copy& copy) { return copy->path == line.path; });
    }
}

DataFiles save_project(const Project& project, const std::string& path, const Setup& last_valid) {
    Project saved = project;
    saved.setup.files = tables_to_save(project, last_valid);
    write_to(saved, path);
    return saved.setup.files;
}

void save_whole_project(Project project, const std::string& path) {
    for (const KeptRun& run : project.runs) {
        for (const Copy& copy : run.setup.files.copies) add_copy(project.setup.files, copy);
    }
    write_to(std::move(project), path);
}

void check_replaceable(const std::string& path, const Project& project) {
    std::error_code ignored;
    if (path == "-" || !is_regular_file(path) || std::filesystem::is_empty(path, ignored)) return;
    std::string lost;
    try {
        lost = only_in(load_document(path), project);
    } catch (const InputError&) {
        lost = "what this release cannot read";
    }
    if (lost.empty()) return;
    throw InputError(fmt::format(
        "--save would replace '{}', and with it {}. Choose another name, or delete that file first", path,
        lost));
}

}  // namespace rootsweep
