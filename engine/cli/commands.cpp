#include "cli/command.hpp"

namespace rootsweep::cli {

Command solve_command();
Command basins_command();
Command trace_command();
Command scan_command();
Command batch_command();
Command check_command();
Command export_command();
Command devices_command();

std::vector<Command> all_commands() {
    std::vector<Command> commands;
    commands.push_back(solve_command());
    commands.push_back(basins_command());
    commands.push_back(trace_command());
    commands.push_back(scan_command());
    commands.push_back(batch_command());
    commands.push_back(check_command());
    commands.push_back(export_command());
    commands.push_back(devices_command());
    return commands;
}

}  // namespace rootsweep::cli
