#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/command.hpp"

namespace rootsweep::cli {

struct CommandLine {
    Command command;
    Arguments arguments;
};

/// Absent when the words ask for the help or the version, which is then printed. Throws InputError.
std::optional<CommandLine> parse_command_line(const std::string& program,
                                              const std::vector<std::string>& words);

}  // namespace rootsweep::cli
