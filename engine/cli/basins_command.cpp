#include <fmt/core.h>

#include <algorithm>

#include "cli/common_flags.hpp"
#include "cli/report.hpp"
#include "cli/study_report.hpp"
#include "io/comparison.hpp"
#include "io/exports.hpp"
#include "io/json_fields.hpp"
#include "io/study_formats.hpp"
#include "io/summary_json.hpp"

namespace rootsweep::cli {
namespace {

/// One method's picture.
struct Picture {
    Iteration iteration;  ///< As run.
    Summary summary;
    MethodFigures figures;
    std::optional<BasinMetrics> metrics;
};

/// "x" or "x=-1:1".
ViewAxis parse_axis(const std::string& text, const Problem& problem) {
    const std::vector<std::string> names = coordinate_names(problem.system());
    const std::vector<std::string> sides = split_list(text, '=');
    const int position = coordinate_named(names, sides.front());
    if (sides.size() == 1) return {names[position]};

    const std::vector<std::string> ends = split_list(sides.back(), ':');
    if (sides.size() != 2 || ends.size() != 2)
        throw InputError(fmt::format("'{}' is not like x or x=-1:1", text));
    const bool log = problem.system().unknowns[position].range.log;
    return {names[position], Axis{parse_number(ends[0]), parse_number(ends[1]), log}};
}

void read_axes(const std::string& list, const Problem& problem, View& view) {
    std::vector<std::string> axes = split_list(list);
    for (const Unknown& unknown : problem.system().unknowns) {
        if (unknown.part == Part::real && unknown.name == list)
            axes = {"re(" + list + ")", "im(" + list + ")"};
    }
    if (axes.size() > 2) throw InputError("a picture has two axes, like x,y or x=-1:1,y=0:2.5");
    view.x = parse_axis(axes[0], problem);
    view.y = axes.size() == 2 ? parse_axis(axes[1], problem) : ViewAxis();
}

View chosen_view(Invocation& invocation) {
    const Problem& problem = invocation.problem();
    const Arguments& arguments = invocation.arguments();
    const std::vector<View>& saved = invocation.project().views;
    View view = saved.empty() ? View() : fitted_view(saved.front(), problem.system());
    if (!has_parameter_axis(invocation))
        arguments.each("--axes", [&](const std::string& list) { read_axes(list, problem, view); });
    read_at_flag(arguments, problem.system(), view.slice);
    arguments.read("--colour", view.colouring, named<Colouring>);
    return view;
}

void note_slice(Invocation& invocation, const Starts& plane) {
    const std::vector<std::string> names = coordinate_names(invocation.problem().system());
    if (names.size() <= 2) return;
    constexpr int most_listed = 6;
    std::string rest;
    for (int position = 0, listed = 0; position < std::ssize(names) && listed <= most_listed; ++position) {
        if (position == plane.x_axis || position == plane.y_axis) continue;
        if (listed > 0) rest += ", ";
        rest +=
            listed++ == most_listed ? "..." : names[position] + " = " + rounded_text(plane.box[position].low);
    }
    invocation.console().note(
        fmt::format("the picture is the slice of {} and {} at {}; --axes and --at move it. Roots that no "
                    "start in it reaches "
                    "are not listed",
                    names[plane.x_axis], names[plane.y_axis], rest));
}

/// "newton", or "newton single" when the precisions differ.
std::string label_of(const Iteration& iteration, const Arguments& arguments) {
    const std::string method(name_of(iteration.method));
    const bool several = split_list(arguments.text("--precision")).size() > 1;
    return several ? fmt::format("{} {}", method, name_of(iteration.precision)) : method;
}

/// "basins-halley.png" from "basins.png".
std::string labelled(std::string path, std::string label) {
    if (path.empty() || label.empty()) return path;
    if (path == "-")
        throw InputError("several methods write a file each, so they cannot use standard output");
    std::replace(label.begin(), label.end(), ' ', '-');
    const std::size_t dot = path.find_last_of("./");
    return path.insert(dot != std::string::npos && path[dot] == '.' ? dot : path.size(), "-" + label);
}

Picture draw(Invocation& invocation, const Iteration& iteration, const Starts& plane, Colouring colouring,
             bool is_compared, const Stop& stop) {
    const Arguments& arguments = invocation.arguments();
    Console& console = invocation.console();
    Engine& engine = invocation.engine();
    Picture picture{.iteration = iteration, .figures = {.label = label_of(iteration, arguments)}};

    const auto path = [&](const char* flag) {
        return labelled(arguments.text(flag), is_compared ? picture.figures.label : "");
    };
    const BasinFiles files{
        .png = path("--png"), .csv = path("--csv"), .npy = path("--npy"), .colouring = colouring};

    RootTable table(invocation.problem(), engine.threads());
    SweepObserver observer;
    std::optional<BasinMeter> meter = wanted_meter(arguments, plane.width);
    if (is_compared || meter) {
        observer.fates = [&](std::uint64_t, std::span<const Fate> fates) {
            if (is_compared) picture.figures.add(fates);
            if (meter) meter->add(fates);
        };
    }
    const auto progress = [&](double share) {
        console.progress(fmt::format("{}, {:.0f}% done, {}", picture.figures.label, 100 * share,
                                     counted(table.root_count(), "root", "roots")));
    };
    const BasinExport result =
        export_basins(engine, table, iteration, plane, files, observer, progress, stop);

    const Ending ending = result.written     ? Ending::finished
                          : stop.requested() ? Ending::interrupted
                          : table.full()     ? Ending::table_full
                                             : Ending::time_limit;
    picture.summary = summarise(engine, table, result.tally, ending);
    picture.figures.seconds = result.tally.sweep_seconds;
    console.notes(picture.summary.notes);
    if (meter && result.written) picture.metrics = meter->metrics();
    if (meter && !result.written) console.note("the sweep ended early, so the basins were not measured");
    if (picture.metrics && arguments.has("--metrics-csv"))
        write_metrics_csv(path("--metrics-csv"), *picture.metrics, root_numbers(picture.summary.roots));
    if (files.any() && !result.written) console.note("the sweep ended early, so its files were not written");
    for (const std::string& written : {files.png, files.csv, files.npy}) {
        if (result.written && is_compared && !written.empty()) console.note("wrote " + written);
    }
    return picture;
}

Json with_metrics(Json json, const Picture& picture) {
    if (picture.metrics)
        json.set("metrics", metrics_json(*picture.metrics, root_numbers(picture.summary.roots)));
    return json;
}

Json method_json(const Picture& picture) {
    const Json json = Json::Object{{"method", name_of(picture.iteration.method)},
                                   {"precision", name_of(picture.iteration.precision)},
                                   {"success_share", picture.figures.success_share()},
                                   {"mean_iterations", picture.figures.mean_iterations()},
                                   {"starts_per_second", picture.figures.starts_per_second()},
                                   {"roots", std::uint64_t{picture.summary.roots.size()}},
                                   {"outcomes", outcomes_json(picture.summary.tally.outcomes)}};
    return with_metrics(json, picture);
}

std::string comparison_text(const std::vector<Picture>& pictures) {
    TextRows rows{MethodFigures::titles()};
    rows.front().emplace_back("roots");
    for (const Picture& picture : pictures)
        rows.emplace_back(picture.figures.row()).push_back(with_commas(picture.summary.roots.size()));
    return format_table(rows);
}

void print(Invocation& invocation, const std::vector<Picture>& pictures) {
    const bool compares = pictures.size() > 1;
    const Picture& first = pictures.front();
    if (!invocation.wants_json()) {
        invocation.console().print(compares ? comparison_text(pictures)
                                            : summary_text(invocation, first.summary));
        for (const Picture& picture : pictures) {
            if (!picture.metrics) continue;
            const std::string title = compares ? picture.figures.label + " root" : "root";
            invocation.console().print(
                metrics_text(*picture.metrics, root_numbers(picture.summary.roots), title));
        }
        return;
    }
    Json more = with_metrics({}, first);
    if (compares) more.set("methods", Json::array_of(pictures, method_json));
    print_summary_json(invocation, first.summary, more);
}

void run_basins(Invocation& invocation) {
    wanted_digits(invocation);
    const Problem& problem = invocation.problem();
    ImageSize size{1024, 1024};
    if (problem.unknown_count() == 1 && !has_parameter_axis(invocation))
        size.height = invocation.arguments().has("--png") ? 64 : 1;
    invocation.arguments().read("--size", size, parse_image_size);
    const View view = chosen_view(invocation);
    if (has_dynamics(problem.system()))
        invocation.console().note(
            "these are the solver's basins, not the flow's: it reaches unstable roots too");
    if (has_parameter_axis(invocation)) {
        return run_parameter_basins(invocation, view, size.width, size.height,
                                    [&](const std::string& text) { return parse_axis(text, problem); });
    }
    const Starts plane = plane_starts(problem, view, size.width, size.height);
    note_slice(invocation, plane);

    // Every method is compiled first, so that one that does not suit the system is refused before any sweep.
    std::vector<Preparation> preparations;
    Engine& engine = invocation.engine();
    try {
        for (const Iteration& iteration :
             listed_iterations(invocation.arguments(), invocation.options().iteration)) {
            const Job job{.iteration = iteration, .starts = plane, .labels = true, .wants_fates = true};
            invocation.console().notes(
                preparations.emplace_back(engine.prepare(problem, job, invocation.stop())).notes);
        }
    } catch (const Cancelled&) {
        return print(invocation,
                     {{.summary = summarise(engine, RootTable(problem), {}, Ending::interrupted)}});
    }

    const Stop stop = invocation.limited_stop();
    std::vector<Picture> pictures;
    for (const Preparation& prepared : preparations) {
        pictures.push_back(
            draw(invocation, prepared.iteration, plane, view.colouring, preparations.size() > 1, stop));
        pictures.back().summary.tally.compile_seconds += prepared.compile_seconds;
    }
    print(invocation, pictures);
}

}  // namespace

Command basins_command() {
    return {
        .name = "basins",
        .summary = "Start at each pixel of a plane; --method newton,halley compares methods",
        .run = run_basins,
        .flags = {{"--size", "WxH", "Pixels; 1024x1024 by default"},
                  {"--axes", "X,Y",
                   "Two unknowns, or one and a parameter, each perhaps with a range: x=-1:1,y"},
                  at_flag("Where an unknown on neither axis starts"),
                  {"--colour", "NAME", "Colour by " + list_of_choices(names_of<Colouring>())},
                  {"--png", "FILE", "Write the picture", true},
                  {"--npy", "FILE", "Write the grid as a NumPy array", true},
                  {"--metrics", "", "Measure the basins: shares, entropy, uncertainty exponent, Wada share"},
                  {"--metrics-box", "N", "Pixels a side of the entropy's boxes; 5 by default"},
                  {"--metrics-csv", "FILE", "Write the measures as CSV", true},
                  digits_flag()},
        .ignores = {"--starts", "--sampler", "--seed", "--prove"},
        .compares = true};
}

}  // namespace rootsweep::cli
