#pragma once

#include <map>
#include <memory>
#include <string>

namespace rootsweep {

/// Where the tables that a text names are found.
struct DataFiles {
    std::string folder;  ///< Paths are relative to it. Empty: no file is read.
    /// The text of tables that came with a project or were pasted, by their paths. These hide files.
    std::map<std::string, std::shared_ptr<const std::string>> carried;
    std::string decimal;  ///< Their decimal mark, "point" or "comma". Empty: each table shows it.

    /// The same, carrying just the tables that `text` names. One that cannot be read is left out.
    DataFiles carrying_all_of(std::string_view text) const;
    bool operator==(const DataFiles& other) const;
};

}  // namespace rootsweep
