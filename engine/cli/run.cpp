#include "cli/run.hpp"

#include <fmt/core.h>

#include <csignal>
#include <cstdio>
#include <new>
#include <system_error>

#include "cli/common_flags.hpp"
#include "cli/interrupt.hpp"
#include "cli/invocation.hpp"
#include "cli/parse.hpp"
#include "model/decode.hpp"

namespace rootsweep::cli {
namespace {

Input read_input(const Host& host, const Arguments& arguments) {
    if (arguments.file && arguments.has("-e")) {
        throw InputError(
            fmt::format("give either a file ('{}') or -e, not both. An equation with spaces needs quotes",
                        *arguments.file));
    }
    if (!arguments.file && !arguments.has("-e"))
        throw InputError("give a .eqs or .rsproj file, - for standard input, or equations like -e 'x^2 = 2'");

    Input input{.source_name = !arguments.file          ? "<-e>"
                               : *arguments.file == "-" ? "<stdin>"
                                                        : *arguments.file};
    if (arguments.file) input.project = read_document(host.read_input(*arguments.file), input.source_name);
    for (const std::string& line : arguments.values("-e"))
        input.project.setup.text += decode_text(line) + '\n';
    apply_common_flags(arguments, input.project.setup);
    return input;
}

/// Refuses outputs that would destroy the input or each other, and tries each before any long work.
void check_outputs(const CommandLine& line, Console& console) {
    const Arguments& arguments = line.arguments;
    std::vector<std::pair<std::string, std::string>> taken;
    if (arguments.has("--json")) taken.emplace_back("--json", "-");

    for (const Flag& flag : line.command.flags) {
        if (!flag.is_output || !arguments.has(flag.name)) continue;
        const std::string path = arguments.text(flag.name) == "/dev/stdout" ? "-" : arguments.text(flag.name);
        const bool updates_project = flag.name == "--save";
        if (updates_project && path != "-" && !is_project("", path))
            throw InputError("--save writes a project, whose name must end in .rsproj");
        if (arguments.file && path != "-" && !updates_project && same_file(path, *arguments.file))
            throw InputError(
                fmt::format("{} would overwrite the input, '{}'. Choose another name", flag.name, path));
        for (const auto& [other_flag, other_path] : taken) {
            if (!same_file(path, other_path)) continue;
            throw InputError(fmt::format("{} and {} cannot both write to {}", other_flag, flag.name,
                                         path == "-" ? "standard output" : "'" + path + "'"));
        }
        taken.emplace_back(flag.name, path);
        if (path == "-") console.mute_results();
        check_writable(path);
    }
}

void check_flags(const CommandLine& line, Console& console) {
    if (!line.command.compares && listed_iterations(line.arguments, {}).size() > 1)
        throw InputError(line.command.name + " takes one method and one precision; basins compares several");
    for (const std::string& flag : line.command.ignores) {
        if (line.arguments.has(flag))
            console.note(fmt::format("{} has no effect on {}", flag, line.command.name));
    }
    check_outputs(line, console);
}

ExitStatus execute(const CommandLine& line, const Host& host) {
    Console console;
    Input input = line.command.reads_system ? read_input(host, line.arguments) : Input();
    check_flags(line, console);

    const InterruptGuard interrupt;
    Invocation invocation(host, line.arguments, std::move(input), console, Stop(interrupt.token()));
    try {
        if (line.arguments.has("--save")) {
            invocation.read_system();
            save_project(invocation.project(), line.arguments.text("--save"));
        }
        line.command.run(invocation);
    } catch (const std::runtime_error&) {
        // Ctrl-C also reaches a running compiler, whose failure is then no news.
        if (!invocation.stop().requested()) throw;
        console.note("interrupted before there was a result");
    }
    if (std::ferror(stdout) != 0)
        throw MachineError("cannot write the results to standard output. Is the disk full?");
    return invocation.stop().requested() ? interrupted : ran;
}

}  // namespace

int run(const std::vector<std::string>& words, const Host& host) {
    const auto fail = [&host](ExitStatus status, const char* message, const char* detail = "") {
        std::fprintf(stderr, "%s: %s%s\n", host.program.c_str(), message, detail);
        return status;
    };
    // A file that outgrows its quota then gives an error, as on a full disk.
    std::signal(SIGXFSZ, SIG_IGN);
    try {
        const std::optional<CommandLine> line = parse_command_line(host.program, words);
        return line ? execute(*line, host) : ran;
    } catch (const TextError& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return bad_input;
    } catch (const InputError& error) {
        return fail(bad_input, error.what());
    } catch (const MachineError& error) {
        return fail(machine_lacks, error.what());
    } catch (const std::system_error& error) {
        return fail(machine_lacks, "the system refused a request: ", error.what());
    } catch (const std::bad_alloc&) {
        return fail(machine_lacks, "out of memory");
    } catch (const std::exception& error) {
        return fail(internal_error, "internal error, please report it: ", error.what());
    }
}

}  // namespace rootsweep::cli
