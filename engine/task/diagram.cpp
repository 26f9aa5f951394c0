#include "task/diagram.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/csv.hpp"
#include "io/point_csv.hpp"
#include "io/root_json.hpp"
#include "io/view.hpp"
#include "task/map.hpp"
#include "task/project.hpp"
#include "task/root_arrays.hpp"

namespace rootsweep {
namespace {

/// A line for each stretch of values with the same number of roots.
std::string stretches_text(const std::string& name, bool dynamic, const Diagram& diagram) {
    const auto cells = [dynamic](const PointResult& point) {
        std::vector<std::string> row{std::to_string(point.roots.size())};
        if (dynamic) row.push_back(std::to_string(point.stable_count()));
        row.push_back(point.non_isolated    ? "solutions that are not isolated"
                      : point.roots.empty() ? fmt::format("most starts: {}", name_of(point.outcome()))
                                            : "");
        return row;
    };
    TextRows rows{{name + " from", "to", "roots"}};
    if (dynamic) rows.front().emplace_back("stable");
    rows.front().emplace_back("");
    for (std::size_t first = 0, last = 0; first < diagram.points.size(); first = ++last) {
        std::vector<std::string> row = cells(diagram.points[first]);
        const auto is_alike = [&](const PointResult& next) {
            return cells(next) == row || (next.roots.empty() && row.front() == "0" &&
                                          next.non_isolated == diagram.points[first].non_isolated);
        };
        while (last + 1 < diagram.points.size() && is_alike(diagram.points[last + 1])) ++last;
        row.insert(row.begin(),
                   {rounded_text(diagram.values[first], 6), rounded_text(diagram.values[last], 6)});
        rows.push_back(std::move(row));
    }
    return shortened_table(std::move(rows));
}

std::string events_text(const Problem& problem, const std::string& name, const Diagram& diagram) {
    constexpr std::size_t most_coordinates = 6;
    const std::vector<std::string> names = coordinate_names(problem.system());
    const std::size_t shown = std::min(names.size(), most_coordinates);
    TextRows rows{{"event", name}};
    rows.front().insert(rows.front().end(), names.begin(), names.begin() + shown);
    const bool has_hopf = std::ranges::count(diagram.events, EventType::hopf, &Event::type) > 0;
    if (has_hopf) rows.front().emplace_back("frequency");
    for (const Event& event : diagram.events) {
        std::vector<std::string> row{std::string(name_of(event.type)), rounded_text(event.value)};
        for (std::size_t k = 0; k < shown; ++k) row.push_back(rounded_text(event.x[k]));
        if (has_hopf) row.push_back(event.type == EventType::hopf ? rounded_text(event.frequency) : "");
        rows.push_back(std::move(row));
    }
    return shortened_table(std::move(rows));
}

Json branch_json(const Branch& branch) {
    const auto [low, high] = std::ranges::minmax_element(branch.vertices, {}, &Vertex::value);
    return {{"from", low->value}, {"to", high->value}, {"closed", branch.closed}};
}

}  // namespace

Fields rows_of(DiagramRequest& request) {
    return {{"param", &request.parameter, "NAME[=LOW:HIGH]", {}, Field::Role::setting, "parameter"},
            {"steps", &request.steps, "N"},
            {.name = "vertical", .target = &request.vertical, .role = Field::Role::saved},
            {.name = "basins", .target = &request.basins, .role = Field::Role::saved},
            {.name = "map", .role = Field::Role::flag},
            output_field("csv", &request.csv),
            output_field("events", &request.events, "Write the folds, branch points and Hopf points as CSV")};
}

void DiagramRequest::complete(const Arguments& /*arguments*/, const Project& /*project*/,
                              const Problem& problem) {
    const std::vector<Parameter>& parameters = problem.system().parameters;
    if (!parameter.empty()) return;
    if (parameters.empty() && !problem.system().constants.empty()) {
        throw InputError(
            fmt::format("say which constant to scan, and how far, as in --param {}=0:2",
                        problem.system().unknowns[problem.system().constants.front().unknown].name));
    }
    if (parameters.empty())
        throw InputError("scan needs a parameter. Declare one, as in: param a = 1 in [0, 2]");
    parameter = parameters.front().name;
    if (parameters.size() > 1) throw InputError("say which parameter to scan, as in --param " + parameter);
}

void DiagramRequest::save_in(Project& project) const {
    project.studies.set(*this);
    project.studies.set(ScanChoice{.map = false});
}

DiagramProgress diagram_progress(const Task& task, Engine& engine) {
    return [&task, &engine](const Diagram& so_far) {
        const std::size_t done = so_far.points.size();
        task.progress({fmt::format("{} of {} values, {}", done, so_far.values.size(),
                                   counted(so_far.branches.size(), "branch", "branches")),
                       share_of(done, so_far.values.size()), done});
        if (task.observer.preview)
            task.observer.preview(std::make_shared<DiagramReport>(task, engine, DiagramRequest(), so_far));
    };
}

std::shared_ptr<DiagramReport> perform(const DiagramRequest& request, const Task& given) {
    const Task task = given.along({request.parameter});
    const ParameterAxis axis = ParameterAxis::read(task.problem.system(), request.parameter);
    std::vector<double> values = axis.values(request.steps, Diagram::most_steps);
    Engine& engine = task.engine();
    const auto report = std::make_shared<DiagramReport>(
        task, engine, request,
        scan_diagram(engine, task.problem, task.options, axis, std::move(values),
                     diagram_progress(task, engine), task.limited_stop()));
    report->deliver(task);
    return report;
}

DiagramReport::DiagramReport(const Task& task, Engine& engine, DiagramRequest asked, Diagram found)
    : PointsReport(task, engine, {found.axis.parameter}),
      request(std::move(asked)),
      diagram(std::move(found)) {
    end(task, diagram.finished);
}

void DiagramReport::deliver(const Task& task) const {
    if (!diagram.finished)
        task.note("the scan was stopped early, so values, branches and events may be missing");
    if (task.observer.arrays) task.observer.arrays->add(sets(), diagram.points);
}

std::string DiagramReport::text() const {
    const auto loops = std::ranges::count(diagram.branches, true, &Branch::closed);
    std::string text = fmt::format("{} of {}: {}{}, {}\n\n", counted(diagram.points.size(), "value"),
                                   parameter_name(), counted(diagram.branches.size(), "branch", "branches"),
                                   loops > 0 ? fmt::format(" ({})", counted(loops, "closed loop")) : "",
                                   counted(diagram.events.size(), "event"));
    text += stretches_text(parameter_name(), has_dynamics(problem.system()), diagram);
    if (!diagram.events.empty()) text += events_text(problem, parameter_name(), diagram);
    text.pop_back();
    return text;
}

void DiagramReport::write_json(JsonWriter& json) const {
    const auto event_json = [this](const Event& event) {
        Json item{{"type", name_of(event.type)},
                  {"values", Json::array({event.value})},
                  {"x", point_json(&problem.system(), event.x)}};
        if (event.type == EventType::hopf) item["frequency"] = event.frequency;
        return item;
    };
    write_points(json, sets(), diagram.points);
    json.members({{"events", array_of(diagram.events, event_json)},
                  {"branches", array_of(diagram.branches, branch_json)}});
    write_ending(json);
}

void DiagramReport::write_csv(const std::string& path) const {
    const PointCsv cells(problem, varied);
    CsvWriter csv(path, {{parameter_name()}, cells.titles(), {"branch"}});
    csv.rows(diagram.points.size(), threads, [&](std::string& text, std::size_t first, std::size_t last) {
        PointCsv own = cells;
        for (std::size_t point = first; point < last; ++point) {
            const std::size_t begin = text.size();
            append_number(text, diagram.values[point]);
            own.append_lines(text += ',', begin, {&diagram.values[point], 1}, diagram.points[point]);
        }
    });
    csv.commit();
}

void DiagramReport::write_events_csv(const std::string& path) const {
    RootValues values(problem);
    CsvWriter csv(path, {{"type"}, {parameter_name()}, value_names(problem.system()), {"frequency"}});
    for (const Event& event : diagram.events) {
        values.set_parameters(varied, {&event.value, 1});
        csv.text(name_of(event.type)).number(event.value).numbers(values.at(event.x));
        csv.text(event.type == EventType::hopf ? exact_text(event.frequency) : "").end_row();
    }
    csv.commit();
}

void DiagramReport::write_files() const {
    if (!request.csv.empty()) write_csv(request.csv);
    if (!request.events.empty()) write_events_csv(request.events);
}

}  // namespace rootsweep
