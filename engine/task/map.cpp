#include "task/map.hpp"

#include <fmt/core.h>

#include <map>
#include <tuple>

#include "formats/csv.hpp"
#include "formats/json.hpp"
#include "formats/png.hpp"
#include "report/root_json.hpp"
#include "report/view.hpp"
#include "study/hopf.hpp"
#include "task/arguments.hpp"
#include "task/diagram.hpp"
#include "task/project.hpp"
#include "task/root_arrays.hpp"

namespace rootsweep {
namespace {

std::vector<std::string> listed_parameters(const Arguments& arguments) {
    std::vector<std::string> axes;
    arguments.each(
        "param", [&](const std::string& list) { std::ranges::move(split_list(list), back_inserter(axes)); });
    if (axes.size() > 2)
        throw InputError("scan takes one parameter for a diagram, or two for a map. For more, use batch");
    return axes;
}

/// `value(cell)` for each cell that is done, laid out as a picture.
template <class Pixel, class Value>
std::vector<Pixel> picture_of(const RootMap& map, const Value& value) {
    const std::size_t width = map.first_values.size();
    const std::size_t height = map.second_values.size();
    std::vector<Pixel> pixels(map.size());
    for (std::size_t cell = 0; cell < map.cells.size(); ++cell)
        pixels[(height - 1 - cell % height) * width + cell / height] = std::invoke(value, map.cells[cell]);
    return pixels;
}

}  // namespace

Fields rows_of(MapRequest& request) {
    return {
        {"param", {}, "NAME[=LOW:HIGH]", "A parameter to vary; give it twice for a map", Field::Role::flag},
        {"map", {}, "", "Map the parameters that the project names, or the first two", Field::Role::flag},
        {.name = "horizontal", .target = &request.horizontal, .role = Field::Role::saved},
        {.name = "vertical", .target = &request.vertical, .role = Field::Role::saved},
        {"steps", &request.steps, "N", "Values of each parameter, both ends included"},
        output_field("csv", &request.csv),
        output_field("png", &request.png, "Write a map's picture, a pixel a point"),
        output_field("curves", &request.curves, "Write a map's fold and Hopf curves as CSV"),
        {"stable", &request.stable_only, "", "Colour that picture by the number of stable roots",
         Field::Role::setting, "stable_only"}};
}

bool MapRequest::suits(const Arguments& arguments, const Project& project) {
    if (arguments.has("param")) return listed_parameters(arguments).size() == 2;
    const auto saved = project.studies.get<MapRequest>();
    const bool names_map = !saved.horizontal.empty() || !saved.vertical.empty();
    const bool names_diagram = !project.studies.get<DiagramRequest>().parameter.empty();
    bool is_map = names_map && (!names_diagram || arguments.has("png") || arguments.has("stable")) &&
                  !arguments.has("events") && !arguments.has("ends") && !arguments.has("from-guess");
    arguments.apply({"map", &is_map});
    return is_map;
}

void MapRequest::complete(const Arguments& arguments, const Project& /*project*/, const Problem& problem) {
    if (const std::vector<std::string> given = listed_parameters(arguments); !given.empty()) {
        const Problem varied = with_axes(problem, given);
        const int first = ParameterAxis::read(varied.system(), horizontal = given[0]).parameter;
        if (first == ParameterAxis::read(varied.system(), vertical = given[1]).parameter)
            throw InputError(
                fmt::format("a map needs two different parameters, but both are '{}'", name_in(vertical)));
    }
    if (has_dynamics(problem.system())) return;
    if (stable_only && arguments.has("stable"))
        throw InputError("--stable is for a scan of steady states, written as x' = ...");
    stable_only = false;
}

std::pair<ParameterAxis, ParameterAxis> MapRequest::axes(const System& system) const {
    if (system.parameters.size() < 2)
        throw InputError("a map needs two parameters. Add lines such as: param a = 1 in [0, 2]");
    const std::string across = usable_axis(system, horizontal);
    return {ParameterAxis::read(system, across),
            ParameterAxis::read(system, usable_axis(system, vertical, across))};
}

std::shared_ptr<MapReport> perform(const MapRequest& request, const Task& given) {
    Task task = given.along({request.horizontal, request.vertical});
    const auto [first, second] = request.axes(task.problem.system());
    task.widen_along(std::array{first, second}, request.steps);
    Engine& engine = task.engine();
    auto report = std::make_shared<MapReport>(task, engine, request, RootMap{first, second});
    const auto progress = [&](const RootMap& so_far) {
        const std::size_t done = so_far.cells.size();
        task.progress({fmt::format("{} of {} points", with_commas(done), with_commas(so_far.size())),
                       share_of(done, so_far.size()), done});
        if (task.observer.preview)
            task.observer.preview(std::make_shared<MapReport>(task, engine, request, so_far));
    };
    const auto points = [&](const ParameterSets& sets, std::span<const PointResult> results) {
        report->stream(task, sets, results);
    };
    const Stop stop = task.limited_stop();
    const RootMap& map = report->map = (task.goal == Goal::minima ? scan_map_of_minima : scan_map)(
        engine, task.problem, task.options, first, second, request.steps, {progress, points}, stop);
    if (map.finished() && task.goal == Goal::roots) {
        if (task.observer.preview) progress(map);
        report->bifurcations = follow_bifurcations(engine, task.problem, task.options, map, stop);
        if (stop.due()) task.note("the scan was stopped early, so fold and Hopf curves may be missing");
    }
    report->end(task, map.finished());
    if (!map.finished()) {
        task.note("the scan was stopped early, so its last points are missing, and no picture is written");
    } else if (RootArrays* const arrays = task.observer.arrays.get()) {
        arrays->grid_width = request.steps;
        arrays->grid["roots"] = picture_of<std::int32_t>(map, &MapCell::roots);
        arrays->grid["stable"] = picture_of<std::int32_t>(map, &MapCell::stable);
    }
    return report;
}

MapReport::MapReport(const Task& task, Engine& engine, MapRequest asked, const RootMap& so_far)
    : PointsReport(task, engine, {so_far.first.parameter, so_far.second.parameter}),
      request(std::move(asked)),
      map(so_far) {
    is_brief = true;
}

std::string MapReport::text() const {
    std::map<std::tuple<bool, std::uint32_t, std::uint32_t>, std::uint64_t> kinds;
    for (const MapCell& cell : map.cells) ++kinds[{cell.outcome.non_isolated, cell.roots, cell.stable}];
    TextRows rows{{"roots", "stable", "points", "share"}};
    for (const auto& [kind, count] : kinds) {
        const auto [non_isolated, roots, stable] = kind;
        rows.push_back({std::to_string(roots) + (non_isolated ? " and a curve" : ""), std::to_string(stable),
                        with_commas(count), fmt::format("{:.2f}%", 100 * share_of(count, map.cells.size()))});
    }
    if (!has_dynamics(problem.system())) {
        for (std::vector<std::string>& row : rows) row.erase(row.begin() + 1);
    }
    return fmt::format("{} of {} and {}\n\n{}\n{}{}\n", counted(map.cells.size(), "pair"),
                       parameter_name(map.first), parameter_name(map.second), format_table(rows),
                       curves_text(), sureness(map.assurance, "pair"));
}

std::string MapReport::curves_text() const {
    if (bifurcations.curves.empty()) return {};
    const auto place = [](const CurveVertex& vertex) {
        return fmt::format("({}, {})", rounded_text(vertex.values[0], 6), rounded_text(vertex.values[1], 6));
    };
    TextRows curves{{"curve", "from", "to", ""}};
    for (const BifurcationCurve& curve : bifurcations.curves) {
        curves.push_back({std::string(name_of(curve.type)), place(curve.vertices.front()),
                          place(curve.vertices.back()),
                          curve.closed    ? "a closed loop"
                          : curve.is_lost ? "could not be followed further"
                                          : ""});
    }
    TextRows events{{"point", parameter_name(map.first), parameter_name(map.second)}};
    for (const CurveEvent& event : bifurcations.events)
        events.push_back({std::string(name_of(event.type)), rounded_text(event.at.values[0]),
                          rounded_text(event.at.values[1])});
    return shortened_table(curves) + (events.size() > 1 ? shortened_table(events) : "");
}

void MapReport::write_curves_csv(const std::string& path) const {
    CsvWriter csv(path, {{"curve", "type", parameter_name(map.first), parameter_name(map.second)},
                         coordinate_names(problem.system()),
                         {"frequency", "criticality"}});
    for (std::int64_t number = 0; const BifurcationCurve& curve : bifurcations.curves) {
        ++number;
        for (const CurveVertex& vertex : curve.vertices) {
            csv.integer(number).text(name_of(curve.type)).numbers(vertex.values).numbers(vertex.x);
            csv.text(curve.type == EventType::hopf ? exact_text(vertex.frequency) : "");
            csv.text(vertex.lyapunov_coefficient ? criticality_of(*vertex.lyapunov_coefficient) : "")
                .end_row();
        }
    }
    csv.commit();
}

void MapReport::write_json(JsonWriter& json) const {
    const auto place = [this](const CurveVertex& vertex) { return point_json(&problem.system(), vertex.x); };
    const auto curve_json = [&](const BifurcationCurve& curve) {
        Json item{{"type", name_of(curve.type)},
                  {"closed", curve.closed},
                  {"lost", curve.is_lost},
                  {"values", array_of(curve.vertices, &CurveVertex::values)},
                  {"x", array_of(curve.vertices, place)}};
        if (curve.type != EventType::hopf) return item;
        item["frequency"] = array_of(curve.vertices, &CurveVertex::frequency);
        item["lyapunov_coefficient"] = array_of(curve.vertices, &CurveVertex::lyapunov_coefficient);
        return item;
    };
    const auto event_json = [&](const CurveEvent& event) {
        return Json{{"type", name_of(event.type)}, {"values", event.at.values}, {"x", place(event.at)}};
    };
    PointsReport::write_json(json);
    json.members({{"curves", array_of(bifurcations.curves, curve_json)},
                  {"curve_points", array_of(bifurcations.events, event_json)}});
    json.members(
        {{"complete", map.assurance.proved == map.size()}, {"conclusion", sureness(map.assurance, "pair")}});
}

void MapReport::write_csv(const std::string& path) const {
    using Titles = std::vector<std::string>;
    const bool dynamic = has_dynamics(problem.system());
    CsvWriter csv(path, {{parameter_name(map.first), parameter_name(map.second), "roots"},
                         Titles(dynamic ? 1 : 0, "stable"),
                         {"outcome"},
                         Titles(was_asked_to_prove ? 1 : 0, "complete")});
    csv.rows(map.cells.size(), threads, [&](std::string& text, std::size_t first, std::size_t last) {
        for (std::size_t position = first; position < last; ++position) {
            const MapCell& cell = map.cells[position];
            append_number(text, map.first_values[position / map.second_values.size()]);
            append_number(text += ',', map.second_values[position % map.second_values.size()]);
            text.append(",").append(std::to_string(cell.roots)) += ',';
            if (dynamic) text.append(std::to_string(cell.stable)) += ',';
            text.append(name_of(cell.outcome));
            text += !was_asked_to_prove ? "\n" : cell.complete ? ",true\n" : ",false\n";
        }
    });
    csv.commit();
}

void MapReport::write_files() const {
    if (!request.csv.empty()) write_csv(request.csv);
    if (!request.curves.empty()) write_curves_csv(request.curves);
    if (request.png.empty() || !map.finished()) return;
    PngWriter png(request.png, request.steps, request.steps);
    png.write(pixels(request.stable_only));
    png.commit();
}

Rgb count_colour(std::uint32_t count) {
    // Grey for none, then darker with more, as far as shades can be told apart.
    constexpr Rgb few[] = {0xffd0d2d6, 0xfffbf0c4, 0xffa9dbb5, 0xff4bb5c4,
                           0xff2380b8, 0xff2b4a9f, 0xff4a2377};
    return count < std::size(few) ? few[count] : root_colour(static_cast<int>(count));
}

std::vector<Rgb> MapReport::pixels(bool stable_only) const {
    return picture_of<Rgb>(map, [stable_only](const MapCell& cell) {
        return cell.outcome.non_isolated ? non_isolated_colour
                                         : count_colour(stable_only ? cell.stable : cell.roots);
    });
}

}  // namespace rootsweep
