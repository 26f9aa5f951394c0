#include <algorithm>

#include "report/metrics_format.hpp"
#include "report/summary_json.hpp"
#include "task/basins.hpp"
#include "task/root_arrays.hpp"

namespace rootsweep {

std::shared_ptr<Report> perform_along_parameter(const BasinsRequest& request, ImageSize size,
                                                const Task& task) {
    const System& system = task.problem.system();
    const std::vector<std::string> axes = split_list(request.axes);
    const bool horizontal = names_parameter(system, axes.front());
    if (axes.size() != 2)
        throw InputError(
            "beside a real parameter, --axes needs one unknown, as in r,x, or another parameter");
    if (request.iterations({}, task.problem).size() > 1)
        throw InputError(
            "with a parameter and an unknown for the axes, basins takes one method and one precision");
    const ParameterAxis axis = ParameterAxis::read(system, axes[horizontal ? 0 : 1]);
    View view = request.view;
    view.x = read_view_axis(system, axes[horizontal ? 1 : 0]);
    const Starts line = line_starts(task.problem, view, horizontal ? size.height : size.width);
    const GridWriter::Side of_parameter{system.parameters[axis.parameter].name, axis.range,
                                        horizontal ? size.width : size.height};
    const GridWriter::Side of_unknown{view.x.name, line.box[line.x_axis], line.width};
    GridWriter files(horizontal ? of_parameter : of_unknown, horizontal ? of_unknown : of_parameter, "sheet",
                     {request.png, request.csv, request.npy});
    std::optional<BasinMeter> meter;
    if (request.metrics) meter.emplace(size.width, request.metrics_box);

    Engine& engine = task.engine();
    Options options = task.options;
    if (options.iteration.method == Method::flow) options.iteration.method = Method::custom;  // Of a map.
    ParameterBasins basins = scan_basins(engine, task.problem, options, axis, of_parameter.pixels, line,
                                         diagram_progress(task, engine), task.limited_stop());
    const auto report =
        std::make_shared<ParameterBasinsReport>(task, engine, DiagramRequest(), std::move(basins.diagram));
    report->goal = Goal::roots;
    report->deliver(task);
    report->width = size.width;
    report->unknown_range = of_unknown.range;
    if (basins.fates.empty()) {
        task.note("the sweep ended early, so its files were not written");
        return report;
    }
    for (int y = 0; y < size.height; ++y)
        std::ranges::copy(basins.row(y, horizontal), back_inserter(report->pixels));
    files.set_legend({}, Colourer(view.colouring, task.options.iteration.max_iterations));
    files.write(report->pixels);
    files.commit();
    if (task.observer.arrays) {
        task.observer.arrays->grid_width = size.width;
        task.observer.arrays->add_pixels(report->pixels);
    }
    if (!meter) return report;
    meter->add(report->pixels);
    const BasinMetrics& metrics = report->metrics.emplace(numbered(meter->metrics(), {}));
    if (!request.metrics_csv.empty()) write_metrics_csv(request.metrics_csv, metrics);
    return report;
}

std::string ParameterBasinsReport::text() const {
    return DiagramReport::text() + (metrics ? metrics_text(*metrics, "sheet") : "");
}

void ParameterBasinsReport::write_json(JsonWriter& json) const {
    OutcomeCounts outcomes{};
    for (const Fate& fate : pixels) ++outcomes[static_cast<std::size_t>(fate.outcome)];
    DiagramReport::write_json(json);
    json.members({{"starts", pixels.size()}, {"outcomes", outcomes_json(outcomes)}});
    if (metrics) json.members({{"metrics", metrics_json(*metrics)}});
}

}  // namespace rootsweep
