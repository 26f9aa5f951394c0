#include "task/trace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/initial_values.hpp"
#include "model/print.hpp"
#include "report/root_columns.hpp"
#include "report/summary_json.hpp"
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
            task.note(has_initial_values(system)
                          ? fmt::format("{0} has no initial value, so it starts at {1:.6g}. Give it one with "
                                        "{2} = ...",
                                        names[position], start[position],
                                        initial_value_name(system, names[position]))
                          : "an unknown with no guess starts in the middle of its range; --at x=1 gives one");
        }
        if (!std::isfinite(start[position]) && system.unknowns[position].has_initial_value)
            throw InputError(
                fmt::format("the initial value of '{}' is undefined or infinite at these values of "
                            "the parameters",
                            names[position]));
    }
    return start;
}

std::vector<double> chosen_times(const TraceRequest& request) {
    constexpr double most_times = 500'000;
    std::vector<double> times;
    if (trimmed(request.times).empty()) return times;
    for (const std::string& item : split_list(request.times)) {
        std::vector<double> numbers;
        for (const std::string& part : split_list(item, ':')) {
            std::optional<double> number;
            Field{"times", &number}.set(part);
            numbers.push_back(number.value_or(NAN));
        }
        if (numbers.size() == 1) numbers = {numbers[0], numbers[0], 1};
        const bool is_span = numbers.size() == 3 && std::isfinite(numbers[0]) && numbers[1] >= numbers[0] &&
                             std::isfinite(numbers[1]) && numbers[2] == std::floor(numbers[2]) &&
                             numbers[2] >= (numbers[1] > numbers[0] ? 2 : 1);
        if (!is_span)
            throw InputError(
                fmt::format("--times: '{}' is neither a time nor FIRST:LAST:COUNT. Write "
                            "it as in 1,2,5 or 0:10:101",
                            shortened(item)));
        if (static_cast<double>(times.size()) + numbers[2] > most_times)
            throw InputError("--times takes at most 500,000 times. Ask for fewer");
        const int intervals = static_cast<int>(numbers[2]) - 1;
        for (int k = 0; k < intervals; ++k) {
            // To 15 digits, so that 0:1:11 has the 0.3 that an event's condition has.
            const double time = numbers[0] + (numbers[1] - numbers[0]) * k / intervals;
            times.push_back(Literal::parse(fmt::format("{:.15g}", time)).value);
        }
        times.push_back(numbers[1]);
    }
    std::ranges::sort(times);
    times.erase(std::unique(times.begin(), times.end()), times.end());
    return times;
}

namespace {

std::uint64_t iterations_of(const Trace& trace) {
    return trace.path.empty() ? 0 : trace.path.size() - 1;
}

ResultTable path_table(const Problem& problem, const Trace& trace) {
    const auto of = reader_of(trace.path);
    ResultTable table = point_table(problem, trace.path.size(), of(&TraceStep::x));
    for (ResultTable::Column& column : table.columns)
        column.format = significant(problem.unknown_count() > 3 ? 10 : 16);
    table.add(
        {{"step", ordinal(0)},
         {"residual", of(&TraceStep::residual), printed("{:.2e}")},
         {"step_length", of(&TraceStep::step_length), printed("{:.2e}")},
         {"order", of([](const TraceStep& step) { return step.order.value_or(NAN); }), printed("{:.2f}")},
         {"evaluations", of(&TraceStep::evaluations)},
         {"jacobians", of(&TraceStep::jacobians)}});
    return table;
}

}  // namespace

Fields rows_of(TraceRequest& request) {
    return {{"at", &request.at, "NAME=VALUE", "Start an unknown here, in place of its guess"},
            {"times", &request.times, "LIST", "Report a flow at just these times: 1,2,5 or FIRST:LAST:COUNT"},
            digits_field(&request.digits),
            output_field("csv", &request.csv)};
}

std::shared_ptr<TraceReport> perform(const TraceRequest& request, const Task& task) {
    check_digits(request.digits);
    const std::vector<double> start = chosen_start(request, task);
    const Iteration& iteration = task.options.iteration;
    if (task.observer.preview && iteration.method != Method::automatic && !task.problem.system().is_large) {
        task.observer.preview(std::make_shared<TraceReport>(
            task, request,
            Trace{.path = trace_path(task.problem, iteration, start), .iteration = iteration}));
    }
    const Stop stop = task.limited_stop();
    Trace found = trace(task.engine().device(), task.problem, iteration, start, stop);
    if (task.observer.arrays) {
        task.observer.arrays->add(task.problem,
                                  {found.outcome, found.outcome == Outcome::root && !found.root},
                                  found.root ? std::span(&*found.root, 1) : std::span<Root>());
    }
    auto report = std::make_shared<TraceReport>(task, request, std::move(found));
    report->ending = task.ending(report->trace.outcome != Outcome::limit || !stop.due());
    return report;
}

std::string TraceReport::text() const {
    const bool is_on_curve = trace.outcome == Outcome::root && !trace.root;
    TextRows path =
        path_table(problem, trace)
            .narrowed(problem.system().is_large ? most_columns_when_large : SIZE_MAX)
            .pick("step, residual, step_length=step length, order, evaluations=f, jacobians=J, x/solved")
            .rows();
    if (path.size() > 1) path[1][2].clear();  // The start took no step.
    if (ending != Ending::finished) {
        return fmt::format("{}\n{} was stopped after {}, with no verdict.\n", format_table(path),
                           method_name(trace.iteration), counted(iterations_of(trace), "iteration"));
    }
    std::string text =
        fmt::format("{}\n{} {} after {}.\n", format_table(path), method_name(trace.iteration),
                    is_on_curve ? "reached a solution that is not isolated" : phrase_of(trace.outcome),
                    counted(iterations_of(trace), "iteration"));
    if (trace.outcome != Outcome::root)
        return text + "Try another guess or method, or 'solve', which needs no guess.\n";
    if (!trace.root) return text;

    const ResultTable root =
        root_table(problem, {&*trace.root, 1}, ResultTable::Style::reading, {0, request.digits});
    text += '\n';
    for (const ResultTable::Column& column : root.columns) {
        if (column.name != "share")
            text +=
                fmt::format("{}{} {}\n", column.title, is_value(column) ? " =" : ":", root.text(column, 0));
    }
    return text;
}

void TraceReport::write_json(JsonWriter& json) const {
    json.members({{"unknowns", unknowns_json(problem.system())}, {"outcome", name_of(trace.outcome)}});
    json.members(point_table(problem, 1, [this](std::size_t) { return as_cell(trace.x); }).pick("x").json(0));
    json.members({{"residual", trace.residual},
                  {"iterations", iterations_of(trace)},
                  {"method", method_name(trace.iteration)},
                  {"precision", name_of(trace.iteration.precision)},
                  {"ending", name_of(ending)}});
    if (trace.root)
        json.members({{"root", root_json(problem, {&*trace.root, 1}, {0, request.digits}).json(0)}});
    const ResultTable path = path_table(problem, trace);
    json.members(path.pick("x=path").json_by_column());
    json.members({{"steps", path.pick("residual, step_length, order, evaluations, jacobians").json()}});
}

void TraceReport::give_table(const std::function<void(const ResultTable&)>& take) const {
    take(path_table(problem, trace));
}

void TraceReport::write_csv(const std::string& path) const {
    path_table(problem, trace)
        .pick("step, x, residual, step_length, order, evaluations, jacobians")
        .write_csv(path);
}

void TraceReport::write_files() const {
    if (!request.csv.empty()) write_csv(request.csv);
}

}  // namespace rootsweep
