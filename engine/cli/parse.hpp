#pragma once

#include <optional>
#include <string>
#include <vector>

#include "task/arguments.hpp"

namespace rootsweep::cli {

struct CommandLine {
    std::string command;
    Arguments arguments;  ///< All but those below, which only a command line has.
    std::optional<std::string> file;
    std::vector<std::string> lines;  ///< Of -e.
    bool json = false;
    std::string save;
};

/// Absent when the words ask for the help or the version, which is then printed. Throws InputError.
std::optional<CommandLine> parse_command_line(const std::string& program,
                                              const std::vector<std::string>& words);

}  // namespace rootsweep::cli
