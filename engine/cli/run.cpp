#include "cli/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <new>
#include <system_error>

#include "base/file.hpp"
#include "base/interruption.hpp"
#include "cli/console.hpp"
#include "cli/devices.hpp"
#include "cli/interrupt.hpp"
#include "cli/parse.hpp"
#include "formats/decode.hpp"
#include "formats/json.hpp"
#include "model/objective.hpp"
#include "task/request.hpp"

namespace rootsweep::cli {
namespace {

std::string source_name(const CommandLine& line) {
    return !line.file ? "<-e>" : *line.file == "-" ? "<stdin>" : *line.file;
}

/// The text or project that the line names, with its common flags applied.
Project read_input(const CommandLine& line) {
    if (line.file && !line.lines.empty()) {
        throw InputError(fmt::format(
            "give either a file ('{}') or -e, not both. An equation with spaces needs quotes", *line.file));
    }
    if (!line.file && line.lines.empty())
        throw InputError("give a .eqs or .rsproj file, - for standard input, or equations like -e 'x^2 = 2'");
    Project project = !line.file          ? Project()
                      : *line.file == "-" ? read_document(read_file("-"), source_name(line))
                                          : load_document(*line.file);
    if (project.setup.files.folder.empty()) place_beside(project, "", !line.file || project.is_bare_text);
    project.setup.files.allowed.emplace_back("-");
    for (const std::string& text : line.lines) project.setup.text += decode_text(text) + '\n';
    line.arguments.apply(project.setup);
    return project;
}

/// Settles who gets standard input and output, and says whether the readable report does.
bool share_streams(const CommandLine& line, const Setup& setup, const System& system, Request& request) {
    const std::vector<std::string> tables = tables_of(request, system, setup.files);
    const bool carries_input = setup.files.carries("-") && !setup.files.reloads;
    auto* batch = std::get_if<BatchRequest>(&request);
    if (line.file == "-" && std::ranges::count(tables, "-") > (carries_input ? 1 : 0))
        throw InputError("the text and its table cannot both come from standard input");
    if (batch != nullptr && batch->csv.empty() && !line.json) batch->csv = '-';
    auto* solve = std::get_if<SolveRequest>(&request);
    if (solve != nullptr && system.objective && system.objective->grouped() != nullptr &&
        system.objective->shared == 0 && solve->csv.empty() && !line.json)
        solve->csv = '-';
    Outputs outputs = outputs_of(request);
    if (line.json) outputs.emplace(outputs.begin(), "json", "-");
    if (!line.save.empty()) outputs.emplace_back("save", line.save);
    check_outputs(outputs, line.file.value_or(""), tables);
    return std::ranges::count(outputs, "-", &Outputs::value_type::second) == 0;
}

std::unique_ptr<Engine> chosen_engine(const CommandLine& line, const Host& host, DeviceChoice choice,
                                      bool is_light) {
    // A project saved beside a GPU must still run where there is none: only the flags insist.
    const bool insists = choice.backend == Backend::cuda && line.arguments.has("backend");
    if (!insists && choice.backend != Backend::cpu)
        choice.backend = is_light ? Backend::cpu : Backend::automatic;
    return is_light ? open_engine(choice) : host.open_engine(choice);
}

/// Reading and printing may go on this long after a stop, so that a usual run loses nothing by it.
constexpr double grace_seconds = 0.5;

Problem read_problem(const CommandLine& line, const Project& project, const Stop& stop) {
    const Interruptible interruptible(stop);
    // The place of a fault is in the text that `convert` prints.
    return Problem(project.setup.read(source_name(line) + (project.import_notes ? " (converted)" : "")));
}

/// The run goes on with the tables that were read for it.
void save(Project& project, const System& system, const Request& request, const std::string& path) {
    check_replaceable(path, project);
    save_in(project, request);
    carry_streams(system, project.setup.files);
    Project saved = project;
    saved.setup.files = with_copies(project.setup);
    save_project(saved, path);
}

void carry_out(const CommandLine& line, const Host& host, Project project, Console& console,
               const Stop& stop) {
    const Stopwatch clock;
    const Options& options = project.setup.options;
    const double time_limit = options.time_limit.value_or(HUGE_VAL);
    const Stop limited = stop.within(time_limit);
    const Stop with_grace = stop.within(time_limit + grace_seconds);
    const Problem problem = read_problem(line, project, with_grace);
    Observer observer{.note = [&console](const std::string& text) { console.note(text); },
                      .progress = [&console](const Progress& progress) { console.progress(progress.text); }};
    Request request = read_request(line.command, line.arguments, project, problem, observer.note);
    const bool prints_text = share_streams(line, project.setup, problem.system(), request);
    if (!line.save.empty()) obeying(stop, [&] { save(project, problem.system(), request, line.save); });

    std::unique_ptr<Engine> engine;
    const auto open = [&]() -> Engine& {
        if (!engine) engine = chosen_engine(line, host, options.device, command_of(request).is_light);
        return *engine;
    };
    OutputFile out("-");
    JsonWriter json([&out](std::string_view text) { out.write(text); });
    if (line.json) observer.json = &json;
    const std::shared_ptr<const Report> report =
        rootsweep::run(request, {open, problem, options, observer, limited, clock, project.setup.files});
    console.clear_progress();
    const Stop printing = limited.due() ? Stop().within(grace_seconds) : with_grace;
    const Interruptible interruptible(printing);
    // After a signal the terminal may be gone, so the files come first.
    const bool is_interrupted = stop.requested();
    if (is_interrupted) report->write_files();
    if (line.json) report->write_json(json);
    json.finish();
    if (prints_text) out.write(report->text());
    out.commit();
    if (!is_interrupted) report->write_files();
    if (report->ending == Ending::interrupted || report->ending == Ending::time_limit) {
        console.note(fmt::format("the run was stopped by {}, so its results are incomplete",
                                 report->ending == Ending::interrupted ? "an interrupt" : "the time limit"));
    }
    if (printing.due() && (line.arguments.has("digits") || !problem.system().shown.empty())) {
        console.note("stopped while refining the roots, so some values may have fewer digits");
    }
}

ExitStatus execute(const CommandLine& line, const Host& host) {
    if (line.command == "devices") {
        write_file("-", devices_report(line.json));
        return ran;
    }
    Console console;
    Project project = read_input(line);
    if (line.command == "convert") {
        write_file("-", project.setup.text);
        return ran;
    }
    for (const std::string& note : project.import_notes.value_or(std::vector<std::string>()))
        console.note(note);
    const InterruptGuard interrupt;
    const Stop stop(interrupt.token());
    try {
        carry_out(line, host, std::move(project), console, stop);
    } catch (const Cancelled&) {
        const Ending ending = stop.requested() ? Ending::interrupted : Ending::time_limit;
        console.note(stop.requested() ? "interrupted before there was a result"
                                      : "the time limit passed before there was a result");
        if (line.json)
            write_file(
                "-", Json{{"roots", Json::array()}, {"complete", false}, {"ending", name_of(ending)}}.dump() +
                         '\n');
    } catch (const std::runtime_error&) {
        // Ctrl-C also reaches a running compiler, whose failure is then no news.
        if (!stop.requested()) throw;
        console.note("interrupted before there was a result");
    }
    return stop.requested() ? interrupted : ran;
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
    } catch (const DiskError& error) {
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
