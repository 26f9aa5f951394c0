#include <fmt/core.h>

#include <map>

#include "cli/command.hpp"
#include "cli/study_report.hpp"
#include "io/png.hpp"
#include "io/study_formats.hpp"

namespace rootsweep::cli {
namespace {

/// Those of `--param`; without it, the one that the project's diagram has, or the only one.
std::vector<ParameterAxis> chosen_axes(Invocation& invocation, const StudySettings& saved) {
    const System& system = invocation.problem().system();
    std::vector<ParameterAxis> axes;
    invocation.arguments().each("--param", [&](const std::string& list) {
        for (const std::string& text : split_list(list)) axes.push_back(ParameterAxis::read(system, text));
    });
    if (axes.size() > 2)
        throw InputError("scan takes one parameter for a diagram, or two for a map. For more, use batch");
    if (!axes.empty()) return axes;
    if (!saved.diagram.parameter.empty()) return {ParameterAxis::read(system, saved.diagram.parameter)};
    if (system.parameters.size() == 1) return {ParameterAxis::read(system, system.parameters.front().name)};
    throw InputError(system.parameters.empty()
                         ? "scan needs a parameter. Declare one, as in: param a = 1 in [0, 2]"
                         : "say which parameter to scan, as in --param " + system.parameters.front().name);
}

void refuse(const Arguments& arguments, const char* flag, const char* reason) {
    if (arguments.has(flag)) throw InputError(fmt::format("{} is for a scan of {}", flag, reason));
}

void run_diagram(Invocation& invocation, const ParameterAxis& axis, int steps) {
    const Arguments& arguments = invocation.arguments();
    for (const char* flag : {"--png", "--stable"})
        refuse(arguments, flag, "two parameters. The app exports a diagram's plot");
    Console& console = invocation.console();
    std::vector<double> values = axis.values(steps, Diagram::most_steps);
    const auto progress = [&](const Diagram& so_far) {
        console.progress(fmt::format("{} of {} values, {}", so_far.points.size(), steps,
                                     counted(so_far.branches.size(), "branch", "branches")));
    };
    const Problem& problem = invocation.problem();
    Engine& engine = invocation.engine();
    const Diagram diagram = scan_diagram(engine, problem, invocation.options(), axis, std::move(values),
                                         progress, invocation.limited_stop());
    console.clear_progress();
    if (!diagram.finished)
        console.note("the scan was stopped early, so values, branches and events may be missing");

    if (invocation.wants_json()) {
        print_diagram_json(invocation, diagram);
    } else {
        console.print(diagram_text(problem, diagram));
    }
    if (arguments.has("--csv")) write_diagram_csv(arguments.text("--csv"), problem, diagram);
    if (arguments.has("--events")) write_events_csv(arguments.text("--events"), problem, diagram);
}

std::string map_text(const System& system, const RootMap& map) {
    const bool dynamic = has_dynamics(system);
    std::map<std::tuple<bool, std::uint32_t, std::uint32_t>, std::uint64_t> kinds;
    for (const MapCell& cell : map.cells) ++kinds[{cell.non_isolated, cell.roots, cell.stable}];

    TextRows rows{{"roots", "stable", "points", "share"}};
    for (const auto& [kind, count] : kinds) {
        const auto [non_isolated, roots, stable] = kind;
        rows.push_back({std::to_string(roots) + (non_isolated ? " and a curve" : ""), std::to_string(stable),
                        with_commas(count),
                        fmt::format("{:.2f}%", 100 * static_cast<double>(count) /
                                                   static_cast<double>(map.cells.size()))});
    }
    for (std::size_t row = 0; !dynamic && row < rows.size(); ++row) rows[row].erase(rows[row].begin() + 1);
    return fmt::format("{} of {} and {}\n\n{}", counted(map.cells.size(), "pair", "pairs"),
                       system.parameters[map.first.parameter].name,
                       system.parameters[map.second.parameter].name, format_table(rows));
}

void run_map(Invocation& invocation, const std::vector<ParameterAxis>& axes, int steps) {
    const Arguments& arguments = invocation.arguments();
    const Problem& problem = invocation.problem();
    refuse(arguments, "--events", "one parameter");
    if (!has_dynamics(problem.system())) refuse(arguments, "--stable", "steady states, written as x' = ...");
    Console& console = invocation.console();

    std::optional<PointsJson> json;
    MapObserver observer{.progress = [&](const RootMap& so_far) {
        console.progress(
            fmt::format("{} of {} points", with_commas(so_far.cells.size()), with_commas(so_far.size())));
    }};
    if (invocation.wants_json()) {
        json.emplace(invocation, std::vector{axes[0].parameter, axes[1].parameter});
        observer.points = [&](const ParameterSets& sets, std::span<const PointResult> results) {
            json->add(sets.values, results, true);
        };
    }
    Engine& engine = invocation.engine();
    const RootMap map = scan_map(engine, problem, invocation.options(), axes[0], axes[1], steps, observer,
                                 invocation.limited_stop());
    console.clear_progress();
    if (!map.finished())
        console.note("the scan was stopped early, so its last points are missing, and no picture is written");

    if (json) {
        json->finish({}, map.finished());
    } else {
        console.print(map_text(problem.system(), map));
    }
    if (arguments.has("--csv")) write_map_csv(arguments.text("--csv"), problem.system(), map);
    if (arguments.has("--png") && map.finished()) {
        PngWriter png(arguments.text("--png"), steps, steps);
        png.write(map_pixels(map, arguments.has("--stable")));
        png.commit();
    }
}

void run_scan(Invocation& invocation) {
    const StudySettings saved = read_study_settings(invocation.project().studies);
    const std::vector<ParameterAxis> axes = chosen_axes(invocation, saved);
    int steps = axes.size() == 1 ? saved.diagram.steps : saved.map.steps;
    invocation.arguments().read("--steps", steps, parse_int);
    if (axes.size() == 1) return run_diagram(invocation, axes.front(), steps);
    run_map(invocation, axes, steps);
}

}  // namespace

Command scan_command() {
    return {.name = "scan",
            .summary = "All roots as one parameter varies, or their number over two",
            .run = run_scan,
            .flags = {{"--param", "NAME[=LOW:HIGH]", "A parameter to vary; give it twice for a map"},
                      {"--steps", "N", "Values of each parameter, both ends included"},
                      {"--events", "FILE", "Write the folds, branch points and Hopf points as CSV", true},
                      {"--png", "FILE", "Write a map's picture, a pixel a point", true},
                      {"--stable", "", "Colour that picture by the number of stable roots"}},
            .ignores = {"--prove"}};
}

}  // namespace rootsweep::cli
