#include "report/data_files.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/file.hpp"
#include "formats/table_file.hpp"
#include "language/syntax/objective_lines.hpp"

namespace rootsweep {
namespace {

/// Null for a damaged file, which must not keep the rest of a project from being saved.
std::shared_ptr<const std::string> text_to_carry(const std::string& file, const std::string& path) {
    std::string bytes = read_file(file);
    std::optional<std::string> text;
    try {
        text = table_text(std::move(bytes), path);
    } catch (const InputError&) {
        return nullptr;
    }
    if (!text) throw InputError(path + " is too long for a project. Keep long data beside a .eqs file");
    return std::make_shared<const std::string>(std::move(*text));
}

}  // namespace

DataFiles DataFiles::carrying_all_of(std::string_view text) const {
    DataFiles whole{.folder = folder, .decimal = decimal};
    for (const std::string& path : language::data_paths(text)) {
        const std::filesystem::path file = std::filesystem::path(folder) / without_sheet(path);
        std::error_code ignored;
        if (carried.contains(path)) {
            whole.carried[path] = carried.at(path);
        } else if (!folder.empty() && std::filesystem::is_regular_file(file, ignored)) {
            if (auto table = text_to_carry(file, path)) whole.carried[path] = std::move(table);
        }
    }
    return whole;
}

bool DataFiles::operator==(const DataFiles& other) const {
    return folder == other.folder && decimal == other.decimal &&
           std::ranges::equal(carried, other.carried, [](const auto& a, const auto& b) {
               return a.first == b.first && (a.second == b.second || *a.second == *b.second);
           });
}

}  // namespace rootsweep
