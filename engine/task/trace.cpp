#include "task/trace.hpp"

#include <fmt/core.h>

#include "formats/csv.hpp"
#include "report/root_columns.hpp"
#include "report/root_json.hpp"
#include "report/view.hpp"
#include "task/root_arrays.hpp"
#include "task/solve.hpp"

namespace rootsweep {

std::vector<double> chosen_start(const TraceRequest& request, const Task& task) {
    if (!request.start.empty()) return request.start;
    const System& system = task.problem.system();
    const std::vector<std::string> names = coordinate_names(system);
    std::map<std::string, double> given;
    for (const std::string& list : request.at) read_coordinates(system, list, given);
    std::vector<double> start = starting_point(task.problem, task.problem.parameter_values());
    for (std::size_t position = 0; position < names.size(); ++position) {
        if (given.contains(names[position])) {
            start[position] = given[names[position]];
        } else if (!system.unknowns[position].guess &&
                   (system.start.empty() || system.start[position] == no_node)) {
            task.note("an unknown with no guess starts in the middle of its range; --at x=1 gives one");
        }
    }
    return start;
}

namespace {

std::uint64_t iterations_of(const Trace& trace) {
    return trace.path.empty() ? 0 : trace.path.size() - 1;
}

std::string path_text(const System& system, const Trace& trace) {
    TextRows rows{{"step", "residual", "step length", "order", "f", "J"}};
    for (const std::string& name : coordinate_names(system)) rows.front().push_back(name);
    for (const TraceStep& step : trace.path) {
        std::vector<std::string> row{std::to_string(rows.size() - 1),
                                     fmt::format("{:.2e}", step.residual),
                                     rows.size() == 1 ? "" : fmt::format("{:.2e}", step.step_length),
                                     step.order ? fmt::format("{:.2f}", *step.order) : "",
                                     std::to_string(step.evaluations),
                                     std::to_string(step.jacobians)};
        for (const double coordinate : step.x)
            row.push_back(rounded_text(coordinate, step.x.size() > 3 ? 10 : 16));
        rows.push_back(std::move(row));
    }
    return format_table(rows);
}

}  // namespace

Fields rows_of(TraceRequest& request) {
    return {{"at", &request.at, "NAME=VALUE", "Start an unknown here, in place of its guess"},
            digits_field(&request.digits),
            output_field("csv", &request.csv)};
}

std::shared_ptr<TraceReport> perform(const TraceRequest& request, const Task& task) {
    check_digits(request.digits);
    const std::vector<double> start = chosen_start(request, task);
    const Iteration& iteration = task.options.iteration;
    if (task.observer.preview && iteration.method != Method::automatic) {
        task.observer.preview(std::make_shared<TraceReport>(
            task, request,
            Trace{.path = trace_path(task.problem, iteration, start), .iteration = iteration}));
    }
    const Stop stop = task.limited_stop();
    Trace found = trace(task.engine().device(), task.problem, iteration, start, stop);
    if (task.observer.arrays) {
        task.observer.arrays->add(found.root ? std::span(&*found.root, 1) : std::span<Root>(),
                                  {found.outcome, found.outcome == Outcome::root && !found.root});
    }
    auto report = std::make_shared<TraceReport>(task, request, std::move(found));
    report->ending = task.ending(report->trace.outcome != Outcome::limit || !stop.due());
    return report;
}

std::string TraceReport::text() const {
    if (ending != Ending::finished) {
        return fmt::format("{}\n{} was stopped after {}, with no verdict.\n", path_text(problem.system(), trace),
                           method_name(trace.iteration), counted(iterations_of(trace), "iteration"));
    }
    const bool is_on_curve = trace.outcome == Outcome::root && !trace.root;
    std::string text =
        fmt::format("{}\n{} {} after {}.\n", path_text(problem.system(), trace), method_name(trace.iteration),
                    is_on_curve ? "reached a solution that is not isolated" : phrase_of(trace.outcome),
                    counted(iterations_of(trace), "iteration"));
    if (trace.outcome != Outcome::root)
        return text + "Try another guess or method, or 'solve', which needs no guess.\n";
    if (!trace.root) return text;

    const RootColumns columns(problem, 0, RootColumns::Style::reading, request.digits);
    text += '\n';
    for (const RootColumns::Column& column : columns.columns()) {
        if (column.kind == RootColumns::Kind::share) continue;
        const bool is_value =
            column.kind == RootColumns::Kind::unknown || column.kind == RootColumns::Kind::shown;
        text += fmt::format("{}{} {}\n", column.title, is_value ? " =" : ":", column.text(*trace.root));
    }
    return text;
}

void TraceReport::write_json(JsonWriter& json) const {
    const System& system = problem.system();
    json.members({{"unknowns", unknowns_json(system)},
                  {"outcome", name_of(trace.outcome)},
                  {"x", point_json(&system, trace.x)},
                  {"residual", trace.residual},
                  {"iterations", iterations_of(trace)},
                  {"method", method_name(trace.iteration)},
                  {"precision", name_of(trace.iteration.precision)},
 {"ending", name_of(ending)}});
    if (trace.root) json.members({{"root", RootJson(problem, {.digits = request.digits})(*trace.root)}});
    const auto place = [&system](const TraceStep& step) { return point_json(&system, step.x); };
    const auto figures = [](const TraceStep& step) {
        return Json{{"residual", step.residual},
                    {"step_length", step.step_length},
                    {"order", step.order},
                    {"evaluations", step.evaluations},
                    {"jacobians", step.jacobians}};
    };
    json.members({{"path", array_of(trace.path, place)}, {"steps", array_of(trace.path, figures)}});
}

void TraceReport::write_csv(const std::string& path) const {
    CsvWriter csv(path, {{"step"},
                         coordinate_names(problem.system()),
                         {"residual", "step_length", "order", "evaluations", "jacobians"}});
    for (std::int64_t number = 0; const TraceStep& step : trace.path) {
        csv.integer(number++).numbers(step.x).number(step.residual).number(step.step_length);
        csv.number(step.order.value_or(NAN)).integer(step.evaluations).integer(step.jacobians).end_row();
    }
    csv.commit();
}

void TraceReport::write_files() const {
    if (!request.csv.empty()) write_csv(request.csv);
}

}  // namespace rootsweep
