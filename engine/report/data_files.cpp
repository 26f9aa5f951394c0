#include "report/data_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/file.hpp"
#include "formats/table_file.hpp"

namespace rootsweep {

std::string DataFiles::file_of(const std::string& path) const {
    if (path == "-") return path;
    const std::string file = (std::filesystem::path(folder) / path).lexically_normal().string();
    return file == "-" ? "./-" : file;
}

bool DataFiles::may_read(const std::string& file) const {
    if (file == "-") return std::ranges::count(allowed, file) > 0;
    const auto holds_it = [&file](const std::string& place) {
        return place == "/" || lies_within(without_sheet(file), without_sheet(place));
    };
    return holds_it(folder) || std::ranges::any_of(allowed, holds_it);
}

void DataFiles::require_allowed(const std::string& file, const std::string& naming) const {
    if (may_read(file)) return;
    if (file == "-")
        throw InputError(naming + " names standard input, which is not read here. Name a file in its place");
    throw InputError(fmt::format(
        "{0} names the file '{1}', which is outside the folder '{2}' and is not read unasked. Copy it into "
        "that folder, or allow it with --allow '{1}'",
        naming, real_path(without_sheet(file)), real_path(folder)));
}

bool DataFiles::carries(const std::string& path) const {
    return carried.contains(path) || std::ranges::count(copies, path, &ColumnCopy::path) > 0;
}

bool DataFiles::operator==(const DataFiles& other) const {
    const auto same = [](const auto& a, const auto& b) { return a == b || *a == *b; };
    return folder == other.folder && decimal == other.decimal && allowed == other.allowed &&
           reloads == other.reloads && keeps_data == other.keeps_data &&
           std::ranges::equal(copies, other.copies, same) &&
           std::ranges::equal(carried, other.carried, [&same](const auto& a, const auto& b) {
               return a.first == b.first && same(a.second, b.second);
           });
}

}  // namespace rootsweep
