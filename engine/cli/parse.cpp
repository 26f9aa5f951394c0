// The only file that includes CLI11. It splits the words; values are converted elsewhere, free of the locale.

#include "cli/parse.hpp"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "cli/common_flags.hpp"

namespace rootsweep::cli {
namespace {

constexpr const char* examples = R"(Examples:
  rootsweep solve -e 'x^2 + y^2 = 4' -e 'x*y = 1'
  rootsweep solve reactor.eqs --set T=350 --prove --json
  rootsweep basins -e 'complex z in [-2, 2] x [-2, 2]' -e 'z^3 = 1' --png basins.png

Add --help after a command for its options.)";

void add_flags(CLI::App& app, const std::vector<Flag>& flags, const std::string& group) {
    for (const Flag& flag : flags) {
        CLI::Option* option = flag.value.empty() ? app.add_flag(flag.name)->disable_flag_override()
                                                 : app.add_option(flag.name)->option_text(flag.value);
        option->description(flag.help)->group(group)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    }
}

void add_command(CLI::App& app, const Command& command) {
    CLI::App& own = *app.add_subcommand(command.name, command.summary)->group("Commands");
    add_flags(own, command.flags, "Options");
    if (!command.reads_system) return;
    own.add_option("FILE")
        ->description("A .eqs file, a .rsproj project, or - for standard input")
        ->option_text(" ");
    add_flags(own, common_flags(), "Common options");
    for (const std::string& ignored : command.ignores) own.get_option(ignored)->group("");
}

CommandLine collect(const CLI::App& app, Command command) {
    if (command.reads_system) {
        const std::vector<Flag> common = common_flags();
        command.flags.insert(command.flags.end(), common.begin(), common.end());
    }
    Arguments arguments;
    for (const Flag& flag : command.flags) {
        for (const std::string& value : app.get_option(flag.name)->results()) {
            if (flag.is_output && value.empty()) throw InputError(flag.name + " needs the name of a file");
            arguments.add(flag.name, value);
        }
    }
    if (command.reads_system && app.count("FILE") > 0)
        arguments.file = app.get_option("FILE")->results().front();
    return {std::move(command), std::move(arguments)};
}

[[noreturn]] void refuse_word(const std::string& word, const std::string& invoked) {
    throw InputError(
        fmt::format(word.starts_with('-')
                        ? fmt::runtime("unknown option '{}'. '{} --help' lists the options")
                        : fmt::runtime("unexpected '{}': give one file, and put an equation after -e in "
                                       "quotes. See '{} --help'"),
                    word, invoked));
}

}  // namespace

std::optional<CommandLine> parse_command_line(const std::string& program,
                                              const std::vector<std::string>& words) {
    CLI::App app("Finds every root of a system of nonlinear equations, on a GPU or on the CPU.", program);
    app.set_version_flag("--version", "Rootsweep " ROOTSWEEP_VERSION)
        ->description("Print the version and exit");
    app.allow_extras()->require_subcommand(0, 1);
    app.get_formatter()->label("SUBCOMMAND", "COMMAND");
    const std::vector<Command> commands = all_commands();
    for (const Command& command : commands) add_command(app, command);
    app.footer(examples);

    std::vector<std::string> reversed(words.rbegin(), words.rend());
    for (std::string& word : reversed) {
        if (word == "--color" || word.starts_with("--color=")) word.insert(word.begin() + 6, 'u');
    }
    try {
        app.parse(reversed);
    } catch (const CLI::Success& request) {
        app.exit(request);
        return std::nullopt;
    } catch (const CLI::ArgumentMismatch& error) {
        const std::string message = error.what();
        if (!message.ends_with("missing")) throw InputError(message);
        throw InputError(message.substr(0, message.find(':')) + " needs a value");
    } catch (const CLI::ParseError& error) {
        throw InputError(error.what());
    }

    for (const Command& command : commands) {
        const CLI::App& own = *app.get_subcommand(command.name);
        if (own.count() == 0) continue;
        for (const std::string& word : app.remaining(true)) {
            if (word != "--") refuse_word(word, program + " " + command.name);
        }
        return collect(own, command);
    }
    throw InputError(
        fmt::format("{}\n\n{}", words.empty() ? "give a command" : "'" + words.front() + "' is not a command",
                    app.help()));
}

}  // namespace rootsweep::cli
