#pragma once

#include <string>
#include <vector>

namespace rootsweep::cli {

class Invocation;

struct Flag {
    std::string name;   ///< "--size"
    std::string value;  ///< How the help names its value, such as "WxH". Empty for a switch.
    std::string help;
    bool is_output = false;  ///< Its value is a file that will be written.
};

struct Command {
    std::string name;
    std::string summary;
    void (*run)(Invocation&) = nullptr;  ///< Reports a failure by throwing InputError or MachineError.
    std::vector<Flag> flags;             ///< Its own, beside the common ones.
    std::vector<std::string> ignores;    ///< Common flags that mean nothing to it. Using one earns a note.
    bool reads_system = true;            ///< It takes FILE, -e and the common flags.
    bool compares = false;               ///< It takes a list of methods or precisions.
};

/// In the order of the help. To add a command, write its file and add a line in commands.cpp.
std::vector<Command> all_commands();

}  // namespace rootsweep::cli
