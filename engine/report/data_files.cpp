#include "report/data_files.hpp"

#include <algorithm>
#include <filesystem>

#include "base/file.hpp"
#include "formats/decode.hpp"
#include "language/syntax/objective_lines.hpp"

namespace rootsweep {

DataFiles DataFiles::carrying_all_of(std::string_view text) const {
    DataFiles whole{folder};
    for (const std::string& path : language::data_paths(text)) {
        const std::filesystem::path file = std::filesystem::path(folder) / path;
        std::error_code ignored;
        if (carried.contains(path)) {
            whole.carried[path] = carried.at(path);
        } else if (!folder.empty() && std::filesystem::is_regular_file(file, ignored)) {
            whole.carried[path] = std::make_shared<const std::string>(decode_text(read_file(file)));
        }
    }
    return whole;
}

bool DataFiles::operator==(const DataFiles& other) const {
    return folder == other.folder &&
           std::ranges::equal(carried, other.carried, [](const auto& a, const auto& b) {
               return a.first == b.first && (a.second == b.second || *a.second == *b.second);
           });
}

}  // namespace rootsweep
