#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "sweep/engine.hpp"

namespace rootsweep::cli {

/// What differs between programs that share the command line.
struct Host {
    std::string program = "rootsweep";
    /// Called at most once, when a command first needs to run starts.
    std::function<std::unique_ptr<Engine>(const DeviceChoice&)> open_engine = rootsweep::open_engine;
};

enum ExitStatus { ran = 0, internal_error = 1, bad_input = 2, machine_lacks = 3, interrupted = 130 };

/// Runs a command line, given without the program's name, and returns its exit status. It reports every error
/// on standard error and throws nothing. It handles Ctrl-C, SIGTERM and SIGHUP while it runs.
int run(const std::vector<std::string>& words, const Host& host = {});

}  // namespace rootsweep::cli
