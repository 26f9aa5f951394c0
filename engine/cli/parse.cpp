// The only file that includes CLI11. It splits the words; values are converted elsewhere, free of the locale.

#include "cli/parse.hpp"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "task/request.hpp"

namespace rootsweep::cli {
namespace {

constexpr const char* examples = R"(Examples:
  rootsweep solve -e 'x^2 + y^2 = 4' -e 'x*y = 1'
  rootsweep solve reactor.eqs --set T=350 --prove --json
  rootsweep basins -e 'complex z in [-2, 2] x [-2, 2]' -e 'z^3 = 1' --png basins.png

Add --help after a command for its options.)";

constexpr const char* file_help =
    "A .eqs file, a .rsproj project, a model such as SBML or PEtab, or - for standard input";

void add_flag(CLI::App& app, const Field& field, const std::string& group) {
    const std::string flag = (field.name.size() == 1 ? "-" : "--") + std::string(field.name);
    if (field.role == Field::Role::saved || app.get_option_no_throw(flag) != nullptr) return;
    std::string help = field.help;
    if (const auto* choice = std::get_if<Choice>(&field.target))
        help = list_of_choices(choice->names) + ". " + help;
    CLI::Option* option = field.value_name.empty()
                              ? app.add_flag(flag)
                              : app.add_option(flag)->option_text(std::string(field.value_name));
    option->description(help)->group(group)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void add_command(CLI::App& app, Request request) {
    Setup setup;
    Fields common = rows_of(setup);
    common.insert(common.begin(),
                  {"e", {}, "TEXT", "A line of the system, in place of FILE; repeat it for more"});
    common.insert(common.end(), {{"json", {}, "", "Print JSON in place of a table"},
                                 {"csv", {}, "FILE", "Write the results as CSV; - is standard output"},
                                 {"save", {}, "FILE", "Save the text and the options as a .rsproj project"}});
    const Command& command = command_of(request);
    const std::string name(command.name);
    if (app.get_subcommands([&](const CLI::App* known) { return known->get_name() == name; }).empty()) {
        CLI::App& added = *app.add_subcommand(name, std::string(command.summary))->group("Commands");
        added.add_option("FILE")->description(file_help)->option_text(" ");
    }
    CLI::App& own = *app.get_subcommand(name);
    for (const Field& field : rows_of(request)) {
        if (find_field(common, field.name) == nullptr) add_flag(own, field, "Options");
    }
    const std::vector<std::string> hidden = split_list(command.ignores);
    for (const Field& field : common)
        add_flag(own, field, std::ranges::count(hidden, field.name) > 0 ? "" : "Common options");
}

CommandLine collect(const CLI::App& command) {
    CommandLine line{command.get_name()};
    for (const CLI::Option* option : command.get_options()) {
        const std::string name = option->get_single_name();
        for (const std::string& value : option->results()) {
            if (name == "FILE") {
                line.file = value;
            } else if (name == "e") {
                line.lines.push_back(value);
            } else if (name == "json") {
                Field{name, &line.json}.set(value);
            } else if (name == "save") {
                if (value != "-" && !is_project("", value))
                    throw InputError("--save writes a project, whose name must end in .rsproj");
                line.save = value;
            } else {
                line.arguments.add(name, value);
            }
        }
    }
    return line;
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
    for (const Request& request : offered_requests()) add_command(app, request);
    app.add_subcommand("convert", "Print a model of another format, or a project's equations, as text")
        ->group("Commands")
        ->add_option("FILE")
        ->description(file_help)
        ->option_text(" ")
        ->required();
    app.add_subcommand("devices", "Say which back ends work here, and what the others need")
        ->group("Commands")
        ->add_flag("--json")
        ->description("Print JSON");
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

    for (const CLI::App* command : app.get_subcommands()) {
        for (const std::string& word : app.remaining(true)) {
            if (word != "--") refuse_word(word, program + " " + command->get_name());
        }
        return collect(*command);
    }
    throw InputError(
        fmt::format("{}\n\n{}", words.empty() ? "give a command" : "'" + words.front() + "' is not a command",
                    app.help()));
}

}  // namespace rootsweep::cli
