#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/json.hpp"
#include "io/view.hpp"
#include "model/read.hpp"
#include "search/solve.hpp"

namespace rootsweep {

/// All that decides the roots.
struct Setup {
    std::string text;  ///< UTF-8, exactly as typed.
    Options options;
    std::vector<std::string> set;  ///< These four as in ReadOptions.
    std::vector<std::string> fix;
    std::vector<std::string> free;
    bool complex = false;

    ReadOptions read_options(std::string source_name) const;
    bool operator==(const Setup&) const = default;
};

struct KeptRun {
    std::string name;
    std::string date;  ///< ISO 8601.
    Setup setup;
    View view;
    std::string thumbnail;  ///< The bytes of a PNG file; may be empty.
    Summary results;
    Json extra;  ///< Members that this release does not know. They are saved again.
};

struct Project {
    Setup setup;
    std::vector<View> views;  ///< The first is the main plot's. May be empty.
    std::vector<KeptRun> runs;
    Json studies;  ///< An object with a member for each study, which holds its settings and results.
    Json extra;    ///< Members that this release does not know. They are saved again.
};

/// The version of the format that this release writes, and the newest that it reads.
inline constexpr int project_version = 1;

std::string write_project(const Project& project);
/// Throws InputError, whose message starts with `source_name`.
Project read_project(std::string_view bytes, const std::string& source_name);

/// Whether a file is a project and not equation text: its name ends in .rsproj, or it holds a JSON object.
bool is_project(std::string_view bytes, std::string_view name);
/// Reads a project, or equation text in any supported encoding as a project with default settings.
Project read_document(std::string_view bytes, const std::string& source_name);

/// `read_document` on a file's bytes.
Project load_document(const std::string& path);
/// Atomic: the old file stays whole unless the new one is. Throws as OutputFile does.
void save_project(const Project& project, const std::string& path);

}  // namespace rootsweep
