#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "dynamics/census.hpp"
#include "report/view.hpp"
#include "roots/solve.hpp"
#include "task/setup.hpp"

namespace rootsweep {

struct KeptRun {
    std::string name;
    std::string date;  ///< ISO 8601.
    Setup setup;
    View view;
    std::string thumbnail;  ///< The bytes of a PNG file; may be empty.
    Summary results;
    std::optional<Census> census;
    std::string unknown_members;  ///< As in a Project.
};

/// The settings of a project's studies and commands, each under its type's `key`. Results are not stored:
/// with the project's options and seed they come out the same.
class Studies {
public:
    /// A member that is absent or malformed keeps its default: the equations matter more, and still open.
    template <class Settings>
    Settings get(std::string_view key = Settings::key) const {
        Settings settings;
        read(key, fields_of(settings));
        return settings;
    }
    /// Settings that are as they were leave no trace.
    template <class Settings>
    void set(Settings settings, std::string_view key = Settings::key) {
        Settings old = get<Settings>(key);
        write(key, fields_of(old), fields_of(settings));
    }

    bool operator==(const Studies&) const = default;

    std::string json;  ///< Empty, or an object, with the members that this release does not know.

private:
    void read(std::string_view key, const Fields& fields) const;
    void write(std::string_view key, const Fields& old, const Fields& fields);
};

struct Project {
    Setup setup;
    std::vector<View> views;  ///< The first is the main plot's. May be empty.
    std::vector<KeptRun> runs;
    Studies studies;
    std::string autosaved_from;   ///< In a copy of unsaved work, the file that it belongs to.
    std::string unknown_members;  ///< As JSON, those that this release does not know. They are saved again.
    bool is_bare_text = false;    ///< It was read from a file of equations. This is not saved.
};

/// The version of the format that this release writes, and the newest that it reads.
inline constexpr int project_version = 1;

/// It carries the tables that its texts name.
std::string write_project(Project project);

/// Throws InputError, whose message starts with `source_name`.
Project read_project(std::string_view bytes, const std::string& source_name);

/// Whether a file is a project and not equation text: its name ends in .rsproj, or it holds a JSON object.
bool is_project(std::string_view bytes, std::string_view name);

/// Reads a project, or equation text in any supported encoding as a project with default settings.
Project read_document(std::string_view bytes, const std::string& source_name);

/// `read_document` on a file's bytes. Its data are looked for beside it.
Project load_document(const std::string& path);

/// Atomic: the old file stays whole unless the new one is. Throws as OutputFile does.
void save_project(const Project& project, const std::string& path);

}  // namespace rootsweep
