#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "cli/run.hpp"
#include "io/project.hpp"

namespace rootsweep::cli {

/// The text or project that a command line names, with its flags applied.
struct Input {
    std::string source_name;
    Project project;
};

/// What a command works with. The problem and the engine are made when first asked for, and their notes are
/// printed then. Ask for the problem first, so that a fault in the text is reported without opening a device.
class Invocation {
public:
    Invocation(const Host& host, const Arguments& arguments, Input input, Console& console, Stop stop)
        : host_(host),
          arguments_(arguments),
          input_(std::move(input)),
          console_(console),
          stop_(std::move(stop)) {}

    const Arguments& arguments() const { return arguments_; }
    const Project& project() const { return input_.project; }
    const Options& options() const { return input_.project.setup.options; }
    bool wants_json() const { return arguments_.has("--json"); }
    Console& console() { return console_; }

    /// Reads the text again on each call, and differentiates nothing.
    System read_system() const;
    const Problem& problem();
    Engine& engine();

    /// Due on Ctrl-C. A command that returns after it ends the program with status 130.
    const Stop& stop() const { return stop_; }
    /// Due also when `--time-limit` has passed, counted from this call.
    Stop limited_stop() const { return options().time_limit ? stop_.within(*options().time_limit) : stop_; }
    double seconds() const { return clock_.seconds(); }

private:
    const Host& host_;
    const Arguments& arguments_;
    Input input_;
    Console& console_;
    Stop stop_;
    Stopwatch clock_;
    std::optional<Problem> problem_;
    std::unique_ptr<Engine> engine_;
};

}  // namespace rootsweep::cli
