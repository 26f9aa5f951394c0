#include "language/import/petab_tables.hpp"

#include <yaml-cpp/yaml.h>

#include <cmath>
#include <filesystem>

#include "base/file.hpp"
#include "base/text.hpp"
#include "formats/csv.hpp"
#include "formats/decode.hpp"
#include "formats/numbers.hpp"
#include "formats/table_rows.hpp"
#include "language/import/formula_text.hpp"
#include "model/limits.hpp"

namespace rootsweep::petab {
namespace {

using translation::refuse;

/// It only lists files.
constexpr std::size_t longest_yaml = 1 << 20;

class Folder {
public:
    explicit Folder(const std::string& yaml) : path_(std::filesystem::path(real_path(yaml)).parent_path()) {}

    /// The names under a key, which may be one or a list.
    static std::vector<std::string> names(const YAML::Node& parent, const char* key) {
        const YAML::Node node = parent[key];
        if (!node || node.IsNull() || (node.IsSequence() && node.size() == 0))
            refuse("it has no '{}', which a PEtab problem needs", key);
        return node.IsSequence() ? node.as<std::vector<std::string>>() : std::vector{node.as<std::string>()};
    }

    std::string read(const std::string& name) const {
        const std::string file = (path_ / name).string();
        if (name.find("://") != std::string::npos || !lies_within(file, path_.string()))
            refuse("it names '{}', which is outside its own folder. Put that file beside it",
                   shortened(name, 200));
        if (!is_regular_file(file))
            refuse("it names the file '{}', which is not beside it", shortened(name, 200));
        return read_file(file);
    }

    std::vector<Row> rows(const YAML::Node& parent, const char* key) const {
        std::vector<Row> all;
        for (const std::string& name : names(parent, key)) {
            const std::string bytes = read(name);
            if (bytes.size() > 4 * limits::text_bytes) refuse("the table '{}' is longer than 16 MB", name);
            const std::string text = decode_text(bytes) + '\n';
            TableRows table;
            table.split(text, {}, '\t', SIZE_MAX);
            if (table.rows.empty()) refuse("the table '{}' is empty", name);
            for (const TableRow& line : std::span(table.rows).subspan(1))
                add(line, table.rows.front(), name, all);
        }
        return all;
    }

private:
    static void add(const TableRow& line, const TableRow& titles, const std::string& name,
                    std::vector<Row>& rows) {
        Row row{fmt::format("{}, line {}", name, line.number)};
        if (line.cells.size() > titles.cells.size())
            refuse("{} has more cells than there are titles", row.place);
        for (std::size_t column = 0; column < line.cells.size(); ++column) {
            const std::string_view cell = trimmed(line[column]);
            if (!cell.empty() && lower_case(cell) != "nan")
                row.cells[std::string(trimmed(titles[column]))] = cell;
        }
        if (!row.cells.empty()) rows.push_back(std::move(row));
    }

    std::filesystem::path path_;
};

}  // namespace

std::string Row::operator[](const std::string& title) const {
    const auto found = cells.find(title);
    return found == cells.end() ? "" : found->second;
}

std::string Row::required(const std::string& title) const {
    if (!cells.contains(title))
        refuse("{} has no '{}'. PEtab's tables have tabs between their cells", place, title);
    return cells.at(title);
}

double Row::number(const std::string& title) const {
    const std::string text = lower_case(required(title));
    if (text == "inf" || text == "+inf" || text == "-inf") return text[0] == '-' ? -HUGE_VAL : HUGE_VAL;
    try {
        return parse_number(text);
    } catch (const InputError&) {
        refuse("{}: the {} '{}' is no number", place, title, shortened(required(title)));
    }
}

Tables read_tables(std::string_view yaml, const std::string& path) try {
    if (yaml.size() > longest_yaml) refuse("a PEtab problem's YAML file may have at most 1 MB");
    const YAML::Node root = YAML::Load(decode_text(yaml));
    if (!root.IsMap() || !root["format_version"])
        refuse("this YAML has no 'format_version', so it is no PEtab problem");
    const auto version = root["format_version"].as<std::string>();
    if (version != "1" && !version.starts_with("1."))
        refuse("it is PEtab version {}, and only version 1 is read", shortened(version));
    for (const auto& extension : root["extensions"])
        refuse("it needs the PEtab extension '{}', which is not read",
               shortened(extension.first.as<std::string>("")));
    const YAML::Node problems = root["problems"];
    if (!problems || !problems.IsSequence() || problems.size() != 1 ||
        Folder::names(problems[0], "sbml_files").size() != 1)
        refuse("only a PEtab file with one problem and one SBML model is read");
    const Folder folder(path);
    const YAML::Node problem = problems[0];
    return {folder.read(Folder::names(problem, "sbml_files").front()), folder.rows(root, "parameter_file"),
            folder.rows(problem, "condition_files"), folder.rows(problem, "observable_files"),
            folder.rows(problem, "measurement_files")};
} catch (const YAML::Exception& error) {
    refuse("this is not the YAML of a PEtab problem{}: {}",
           error.mark.is_null() ? "" : fmt::format(", in line {}", error.mark.line + 1), error.msg);
}

std::string table_text(const TextRows& rows) {
    std::string text;
    for (const std::vector<std::string>& row : rows) {
        for (const std::string& cell : row) {
            if (&cell != row.data()) text += '\t';
            // A guard against spreadsheets would spoil a prior's "-1;0.2", and a bound.
            if (cell == "-inf" || cell.find_first_not_of("0123456789+-.eE; ") == std::string::npos) {
                text += cell;
            } else {
                append_cell(text, cell, '\t');
            }
        }
        text += '\n';
    }
    return text;
}

}  // namespace rootsweep::petab
