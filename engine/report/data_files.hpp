#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace rootsweep {

/// The columns that a `data` line has read of a table, as they were understood: plain numbers, with no units,
/// totals or comments. So they read the same without the columns and rows that were left behind.
struct ColumnCopy {
    std::string path;
    /// As the line asks for them: "Time", "column 3" or "by spot". A replicate repeats its title.
    std::vector<std::string> titles;
    std::string rows;                ///< Lines of CSV.
    std::vector<std::string> notes;  ///< Of how the table was understood.
    std::string unknown_members;     ///< As in a Project.

    bool operator==(const ColumnCopy&) const = default;
};

/// Where the tables that a text names are found: among the copies, then the whole tables, then the files.
struct DataFiles {
    std::string folder;  ///< Paths are relative to it. Empty: no file is read.
    /// The text of whole tables by their paths, such as those that were pasted.
    std::map<std::string, std::shared_ptr<const std::string>> carried;
    std::string decimal;  ///< Their decimal mark, "point" or "comma". Empty: each table shows it.
    std::vector<std::shared_ptr<const ColumnCopy>> copies;
    /// The files and folders outside `folder` that may be read, with "-" for standard input. No project keeps
    /// this, since the paths in a project are its sender's choice.
    std::vector<std::string> allowed;
    /// A file that differs from what is carried of it is refused, unless one of these chooses.
    bool reloads = false;
    bool keeps_data = false;

    /// For a text that is the user's own.
    void allow_all_files() { allowed.emplace_back("/"); }

    /// The file that a `data` line means by `path`. It may end in the name of a sheet.
    std::string file_of(const std::string& path) const;
    bool may_read(const std::string& file) const;
    /// Throws InputError unless it may. `naming` is who wants it, as "line 3".
    void require_allowed(const std::string& file, const std::string& naming) const;
    /// Whether anything is carried of it.
    bool carries(const std::string& path) const;

    bool operator==(const DataFiles& other) const;
};

}  // namespace rootsweep
