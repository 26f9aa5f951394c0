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
    Studies
        window;  ///< How the app was left: its tab, zooms, selection and the like. No result depends on it.
    std::string autosaved_from;   ///< In a copy of unsaved work, the file that it belongs to.
    std::string origin_checksum;  ///< And of that file's bytes, as the work found them.
    std::string unknown_members;  ///< As JSON, those that this release does not know. They are saved again.
    bool is_bare_text = false;    ///< It was read from a file of equations. This is not saved.
    /// Present if that text is the translation of another format: what the translation noted. Nor is this.
    std::optional<std::vector<std::string>> import_notes;
};

/// The version of the format that this release writes, and the newest that it reads.
inline constexpr int project_version = 2;

/// As it is, with all that it carries.
std::string write_project(const Project& project);

/// Throws InputError, whose message starts with `source_name`.
Project read_project(std::string_view bytes, const std::string& source_name);

/// Whether a file is a project and not equation text: its name ends in .rsproj, or it holds a JSON object.
bool is_project(std::string_view bytes, std::string_view name);

/// Reads a project, or equation text in any supported encoding as a project with default settings.
/// A model of another format (language/import/import.hpp) becomes such a text.
Project read_document(std::string_view bytes, const std::string& source_name);

// The rest is in project_file.cpp.

/// `read_document` on a file's bytes. Its data are looked for beside it, and only a bare text's anywhere
/// else.
Project load_document(const std::string& path);
/// Gives a document the folder of the file that holds it, as `load_document` does.
void place_beside(Project& project, const std::string& path, bool is_own_text);

/// The setup's files, with a copy of what each of its `data` lines reads now. Throws InputError.
DataFiles with_copies(const Setup& setup);
/// Reads whole the tables that come from standard input or a pipe, so that they can be read twice.
void carry_streams(const System& system, DataFiles& files);

/// Saves it with just the columns that its texts read, and returns those. No file is read for a kept run.
/// Where its text cannot read a table, as in the middle of an edit, `last_valid` says which columns count.
/// Atomic: the old file stays whole unless the new one is. Throws as OutputFile does.
DataFiles save_project(const Project& project, const std::string& path, const Setup& last_valid = {});
/// For the user's own recovery: with all that it carries, and reading no table.
void save_whole_project(Project project, const std::string& path);
/// Throws InputError if saving over the file at `path` would destroy what no command can make again.
void check_replaceable(const std::string& path, const Project& project);

}  // namespace rootsweep
