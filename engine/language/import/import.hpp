#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Other programs' models are translated into the language, and nothing below it knows of them. A format is
// one function, and one row in import.cpp.

namespace rootsweep {

struct Translation {
    /// The whole problem, with the end of its time in the `time` line if the file has one.
    std::string text;
    /// What was assumed or renamed. `import_model` also puts each at the top of the text, as a comment.
    std::vector<std::string> notes;
    std::string petab_parameters;  ///< A PEtab problem's own table, which has more than the text says.
};

/// The name under which a document carries that table.
inline constexpr const char* petab_parameters_name = "PEtab parameters";

/// Whether the name has the ending of such a format, so that nothing of ours may be saved under it.
bool has_imported_ending(std::string_view name);

/// Absent for a file of no such format. The name's ending decides. With an ending that says nothing, such as
/// that of standard input, the bytes do. The files that it names are looked for beside it. Throws InputError,
/// whose message starts with the name.
std::optional<Translation> import_model(std::string_view bytes, const std::string& name);

/// "# text", on one line whatever the text holds.
std::string comment_line(std::string_view text);

}  // namespace rootsweep
