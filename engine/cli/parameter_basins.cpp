#include <fmt/core.h>

#include <algorithm>

#include "cli/common_flags.hpp"
#include "cli/study_report.hpp"
#include "io/csv.hpp"
#include "io/png.hpp"
#include "io/study_formats.hpp"
#include "io/summary_json.hpp"

namespace rootsweep::cli {
namespace {

bool names_parameter(const System& system, const std::string& axis) {
    return std::ranges::count(system.parameters, split_list(axis, '=').front(), &Parameter::name) > 0;
}

/// The basins as a picture, whose rows come from the top.
struct Picture {
    const ParameterBasins& basins;
    const Starts& line;
    bool horizontal;  ///< The parameter is.

    int count() const { return static_cast<int>(basins.diagram.values.size()); }
    int width() const { return horizontal ? count() : basins.length; }
    int height() const { return horizontal ? basins.length : count(); }
    double coordinate(bool of_parameter, int pixel) const {
        return of_parameter ? basins.diagram.values[pixel]
                            : line.box[line.x_axis].at((pixel + 0.5) / basins.length);
    }
};

void write_png(const std::string& path, const Picture& picture, const Colourer& colourer) {
    PngWriter png(path, picture.width(), picture.height());
    std::vector<Rgb> pixels(picture.width());
    for (int y = 0; y < picture.height(); ++y) {
        colourer.paint(picture.basins.row(y, picture.horizontal), pixels.data());
        png.write(pixels);
    }
    png.commit();
}

void write_csv(const std::string& path, const System& system, const Picture& picture) {
    std::vector<std::string> names{system.parameters[picture.basins.diagram.axis.parameter].name,
                                   coordinate_names(system)[picture.line.x_axis]};
    if (!picture.horizontal) std::swap(names[0], names[1]);
    CsvWriter csv(path);
    csv.texts(names).text("sheet").text("outcome").text("iterations").end_row();
    for (int y = 0; y < picture.height(); ++y) {
        const double up = picture.coordinate(!picture.horizontal, picture.height() - 1 - y);
        for (int x = 0; const Fate& fate : picture.basins.row(y, picture.horizontal)) {
            csv.number(picture.coordinate(picture.horizontal, x++)).number(up);
            csv.integer(fate.root + 1).text(name_of(fate.outcome)).integer(fate.iterations).end_row();
        }
    }
    csv.commit();
}

}  // namespace

bool has_parameter_axis(Invocation& invocation) {
    return std::ranges::any_of(
        split_list(invocation.arguments().text("--axes")),
        [&](const std::string& axis) { return names_parameter(invocation.problem().system(), axis); });
}

void run_parameter_basins(Invocation& invocation, View view, int width, int height,
                          const std::function<ViewAxis(const std::string&)>& read_axis) {
    const Arguments& arguments = invocation.arguments();
    const Problem& problem = invocation.problem();
    const System& system = problem.system();
    const std::vector<std::string> axes = split_list(arguments.text("--axes"));
    const bool horizontal = names_parameter(system, axes.front());
    if (axes.size() != 2 || horizontal == names_parameter(system, axes.back())) {
        throw InputError(
            "beside a parameter, --axes needs one unknown, as in r,x. For two parameters, use scan");
    }
    if (arguments.has("--npy") || listed_iterations(arguments, {}).size() > 1) {
        throw InputError(
            "with a parameter for an axis, basins takes one method and one precision, and writes no --npy");
    }
    const ParameterAxis axis = ParameterAxis::read(system, axes[horizontal ? 0 : 1]);
    view.x = read_axis(axes[horizontal ? 1 : 0]);
    const Starts line = line_starts(problem, view, horizontal ? height : width);
    std::optional<BasinMeter> meter = wanted_meter(arguments, width);

    Console& console = invocation.console();
    Engine& engine = invocation.engine();
    const ParameterBasins basins = scan_basins(
        engine, problem, invocation.options(), axis, horizontal ? width : height, line,
        [&](const Diagram& so_far) {
            console.progress(fmt::format("{} of {} values", so_far.points.size(), so_far.values.size()));
        },
        invocation.limited_stop());
    console.clear_progress();

    const Picture picture{basins, line, horizontal};
    if (basins.fates.empty()) {
        console.note("the sweep ended early, so its files were not written");
        meter.reset();
    } else {
        const Colourer colourer(view.colouring, invocation.options().iteration.max_iterations);
        if (arguments.has("--png")) write_png(arguments.text("--png"), picture, colourer);
        if (arguments.has("--csv")) write_csv(arguments.text("--csv"), system, picture);
    }
    for (int y = 0; meter && y < height; ++y) meter->add(basins.row(y, horizontal));
    if (meter && arguments.has("--metrics-csv"))
        write_metrics_csv(arguments.text("--metrics-csv"), meter->metrics(), {});

    if (!invocation.wants_json()) {
        return console.print(diagram_text(problem, basins.diagram) +
                             (meter ? metrics_text(meter->metrics(), {}, "sheet") : ""));
    }
    Json rest;
    rest.set("starts", std::uint64_t{basins.fates.size()}).set("outcomes", outcomes_json(basins.outcomes()));
    if (meter) rest.set("metrics", metrics_json(meter->metrics(), {}));
    print_diagram_json(invocation, basins.diagram, rest);
}

}  // namespace rootsweep::cli
