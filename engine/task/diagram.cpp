#include "task/diagram.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/csv.hpp"
#include "formats/json.hpp"
#include "model/print.hpp"
#include "report/attractor_format.hpp"
#include "report/cycle_tables.hpp"
#include "study/boundary_scan.hpp"
#include "study/cycle_branches.hpp"
#include "study/hopf.hpp"
#include "task/arguments.hpp"
#include "task/flows.hpp"
#include "task/project.hpp"
#include "task/root_arrays.hpp"

namespace rootsweep {
namespace {

/// A line for each stretch of values with the same number of roots or minima.
std::string stretches_text(const DiagramReport& report) {
    const Diagram& diagram = report.diagram;
    const bool dynamic = has_dynamics(report.problem.system());
    const auto is_unreached = [&](const PointResult& point) {
        return !diagram.finished && !point.is_searched && point.count() == 0;
    };
    const auto cells = [&](const PointResult& point) {
        const auto spelled = [&](std::size_t count) {
            return is_unreached(point) ? "?" : std::to_string(count);
        };
        std::vector<std::string> row{spelled(point.count())};
        if (dynamic) row.push_back(spelled(point.stable_count()));
        if (point.complete) row.emplace_back(*point.complete ? "yes" : "no");
        const bool has_reason = point.count() == 0 && point.is_searched && point.complete != true;
        row.push_back(point.non_isolated    ? "solutions that are not isolated"
                      : is_unreached(point) ? "not reached"
                      : has_reason          ? fmt::format("most starts: {}", name_of(point.outcome()))
                                            : "");
        return row;
    };
    TextRows rows{{report.parameter_name() + " from", "to", std::string(report.nouns.second)}};
    if (dynamic) rows.front().emplace_back("stable");
    if (!diagram.points.empty() && diagram.points.front().complete) rows.front().emplace_back("proved");
    rows.front().emplace_back("");
    for (std::size_t first = 0, last = 0; first < diagram.points.size(); first = ++last) {
        std::vector<std::string> row = cells(diagram.points[first]);
        const auto is_alike = [&](const PointResult& next) {
            return cells(next) == row || (next.count() == 0 && !is_unreached(next) && row.front() == "0" &&
                                          next.complete == diagram.points[first].complete &&
                                          next.non_isolated == diagram.points[first].non_isolated);
        };
        while (last + 1 < diagram.points.size() && is_alike(diagram.points[last + 1])) ++last;
        row.insert(row.begin(),
                   {rounded_text(diagram.values[first], 6), rounded_text(diagram.values[last], 6)});
        rows.push_back(std::move(row));
    }
    return shortened_table(std::move(rows));
}

/// `columns` may end in one of remarks, which is left out if no event has one.
std::string events_text(const ResultTable& events, std::string_view columns) {
    constexpr std::size_t most_coordinates = 6;
    if (events.size == 0) return {};
    return shortened_table(without_blank_columns(events.pick(columns).narrowed(most_coordinates).rows()));
}

Json branch_json(const Branch& branch) {
    const auto [low, high] = std::ranges::minmax_element(branch.vertices, {}, &Vertex::value);
    return {{"from", low->value}, {"to", high->value}, {"closed", branch.closed}};
}

void add_cycles(DiagramReport& report, const Task& task, const Stop& stop,
                const std::function<std::span<const CensusAt>()>& take_censuses = {}) {
    const auto progress = [&](const Diagram& so_far) {
        task.progress({counted(so_far.cycle_branches.size(), "branch of cycles", "branches of cycles")});
        if (task.observer.preview) task.observer.preview(std::make_shared<DiagramReport>(report));
    };
    follow_cycles(report.diagram, task.problem, task.options, !report.request.from_guess, take_censuses,
                  progress, stop);
    report.end(task, report.diagram.finished);
}

/// The steady states, if there are any, then the cycles, and then the attractors, which take longest.
std::shared_ptr<DiagramReport> perform_with_attractors(const DiagramRequest& request, const Task& task,
                                                       const ParameterAxis& axis,
                                                       std::vector<double> values) {
    DynamicalSystem(task.problem, task.options.iteration).require_attractors();
    const Stop stop = task.limited_stop();
    Engine& engine = task.engine();
    const std::size_t count = values.size();
    std::shared_ptr<DiagramReport> report =
        needs_clock(task.problem.system())
            ? std::make_shared<DiagramReport>(
                  task, engine, request,
                  Diagram{.axis = axis,
                          .values = std::move(values),
                          .points = std::vector(count, PointResult{.is_searched = false}),
                          .finished = true})
            : perform(DiagramRequest{request.parameter, request.steps, request.from_guess},
                      for_steady_states(task));
    report->request = request;
    report->goal = task.goal;
    const Diagram& diagram = report->diagram;
    const auto roots_at = [&](std::size_t point) {
        return point < diagram.points.size()
                   ? std::vector<Root>(diagram.points[point].roots.begin(), diagram.points[point].roots.end())
                   : std::vector<Root>();
    };
    const auto progress = [&](const std::vector<CensusAt>& so_far, double share) {
        task.progress({"attractors at " + counted(so_far.size(), "value"), share, so_far.size()});
        if (!task.observer.preview) return;
        const auto preview = std::make_shared<DiagramReport>(*report);
        preview->attractors = so_far;
        task.observer.preview(preview);
    };
    const auto take_censuses = [&] {
        report->attractors = census_along(engine, task.problem, task.options, axis.parameter, diagram.values,
                                          roots_at, progress, stop);
        if (stop.due()) task.note("the scan was stopped early, so the attractors are missing at some values");
        return std::span<const CensusAt>(report->attractors);
    };
    request.cycles ? add_cycles(*report, task, stop, take_censuses) : void(take_censuses());
    report->end(task, diagram.finished && !stop.due());
    return report;
}

}  // namespace

Fields rows_of(DiagramRequest& request) {
    return {
        {"param", &request.parameter, "NAME[=LOW:HIGH]", {}, Field::Role::setting, "parameter"},
        {"steps", &request.steps, "N"},
        {"from-guess", &request.from_guess, "", "Follow only the solution that the guess leads to"},
        {"cycles", &request.cycles, "", "Follow a flow's cycles too, stable or not, with their bifurcations"},
        {.name = "vertical", .target = &request.vertical, .role = Field::Role::saved},
        {.name = "basins", .target = &request.basins, .role = Field::Role::saved},
        {.name = "map", .role = Field::Role::flag},
        output_field("csv", &request.csv),
        output_field("events", &request.events, "Write the folds, branch points and Hopf points as CSV"),
        output_field("ends", &request.ends, "Write where branches leave the box or meet a condition as CSV"),
        output_field("cycles-csv", &request.cycles_csv, "Write the cycles at each value as CSV"),
        output_field("attractors-csv", &request.attractors_csv,
                     "Write a flow's or a map's attractors at each value as CSV")};
}

int DiagramRequest::usual_steps(const Problem& problem) {
    constexpr int most_coordinates = 400'000;
    if (problem.system().boundary) return 101;
    return problem.system().is_large ? std::clamp(most_coordinates / problem.unknown_count(), 11, 101)
                                     : DiagramRequest().steps;
}

void DiagramRequest::complete(const Arguments& arguments, const Project& /*project*/,
                              const Problem& problem) {
    if (!arguments.has("steps") && steps == DiagramRequest().steps) steps = usual_steps(problem);
    if (!parameter.empty()) return;
    std::vector<Parameter> parameters = problem.system().parameters;
    if (const auto& time = problem.system().time) parameters.erase(parameters.begin() + time->parameter);
    if (parameters.empty() && !problem.system().constants.empty() && !problem.system().objective) {
        throw InputError(
            fmt::format("say which constant to scan, and how far, as in --param {}=0:2",
                        problem.system().listed()[problem.system().constants.front().unknown].name));
    }
    if (parameters.empty())
        throw InputError("scan needs a parameter. Declare one, as in: param a = 1 in [0, 2]");
    parameter = parameters.front().name;
    if (parameters.size() > 1) throw InputError("say which parameter to scan, as in --param " + parameter);
}

DiagramProgress diagram_progress(const Task& task, Engine& engine) {
    return [&task, &engine](const Diagram& so_far) {
        const std::size_t done = so_far.points.size();
        const std::string branches =
            so_far.branches.empty() ? "" : ", " + counted(so_far.branches.size(), "branch", "branches");
        task.progress({fmt::format("{} of {} values{}", done, so_far.values.size(), branches),
                       share_of(done, so_far.values.size()), done});
        if (task.observer.preview)
            task.observer.preview(std::make_shared<DiagramReport>(task, engine, DiagramRequest(), so_far));
    };
}

std::shared_ptr<DiagramReport> perform(const DiagramRequest& request, const Task& given) {
    Task task = given.along({request.parameter});
    const ParameterAxis axis = ParameterAxis::read(task.problem.system(), request.parameter);
    std::vector<double> values = axis.values(request.steps, Diagram::most_steps);
    if (!request.cycles_csv.empty() && !request.cycles) throw InputError("--cycles-csv needs --cycles");
    if (request.cycles) require_cycles(task.problem);
    if (constexpr int most_coordinates = 20'000'000;
        request.steps > most_coordinates / task.problem.unknown_count())
        throw InputError(fmt::format(
            "a scan of {} unknowns takes at most {} steps, since it keeps every root",
            with_commas(task.problem.unknown_count()), most_coordinates / task.problem.unknown_count()));
    task.widen_along({&axis, 1}, request.steps);
    if (task.goal == Goal::attractors) return perform_with_attractors(request, task, axis, std::move(values));
    if (!request.attractors_csv.empty()) throw InputError("--attractors-csv needs --method flow");
    if (task.goal == Goal::minima && request.from_guess)
        throw InputError(
            "a scan of minima searches the box at each value. For one descent from the guess, use batch "
            "--from-guess");
    Engine& engine = task.engine();
    const Stop stop = task.limited_stop();
    const DiagramProgress progress = diagram_progress(task, engine);
    const auto scan = task.goal == Goal::minima ? scan_minima
                      : request.from_guess      ? follow_guess
                                                : scan_diagram;
    auto report = std::make_shared<DiagramReport>(
        task, engine, request,
        task.problem.system().boundary
            ? scan_boundary(engine, task.problem, task.options, axis, std::move(values), request.from_guess,
                            progress, stop)
            : scan(engine, task.problem, task.options, axis, std::move(values), progress, stop));
    if (request.cycles) add_cycles(*report, task, stop);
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
    explain_blanks(task, diagram.points);
    if (task.observer.arrays) task.observer.arrays->add(problem, sets(), diagram.points);
}

std::string DiagramReport::describe_end(const Event& end) const {
    const System& system = problem.system();
    if (end.cycle && end.type == EventType::box)
        return "is a cycle far beyond the range of " + part_name(system.unknowns[end.cause]);
    if (end.type == EventType::condition && system.boundary)
        return "meets the condition " + system.boundary->restrictions[end.cause].text;
    if (end.type == EventType::box) return "leaves the range of " + part_name(system.unknowns[end.cause]);
    if (end.type == EventType::condition)
        return "meets the condition " + print_expression(system, system.conditions[end.cause]);
    return end.type == EventType::domain ? "leaves the domain of the equations"
                                         : "could not be followed further";
}

std::string DiagramReport::conclusion(bool brief) const {
    std::string text =
        diagram.finished ? "" : "Stopped early, so values, branches and events may be missing. ";
    if (!attractors.empty()) {
        text += fmt::format("Attractors were sought at {}, from {} each. They are numerical, not proved. ",
                            counted(attractors.size(), "value"),
                            counted(attractors.front().census.tally.starts, "start"));
        if (needs_clock(problem.system())) return std::string(trimmed(text));
        text += problem.system().is_map ? "Fixed points: " : "Steady states: ";
    }
    if (!request.from_guess && (problem.system().is_large || problem.system().boundary)) {
        text += fmt::format(
            "Not proved complete. Solutions were sought at {} of the values, and their branches followed to "
            "the others.",
            diagram.assurance.full_searches);
    } else if (!request.from_guess) {
        const Assurance& assurance = diagram.assurance;
        const bool is_routine = !was_asked_to_prove && assurance.missed == 0 && assurance.unjudged == 0;
        text += brief && is_routine ? "Not proved complete." : sureness(assurance, "value");
    } else if (diagram.guessed_at) {
        text += fmt::format(
            "This is the branch that the guess leads to at {} = {}. {}", parameter_name(),
            rounded_text(*diagram.guessed_at),
            was_asked_to_prove ? sureness(diagram.assurance, "value") : "No other was looked for.");
    } else {
        text += "The guess leads to no simple root in the box. Change it, or scan for all roots.";
    }
    if (const auto lost = std::ranges::count(diagram.ends, EventType::lost, &Event::type)) {
        text += fmt::format(" At {} a branch could not be followed further, so events may be missing there.",
                            counted(lost, "place"));
    }
    if (!diagram.between_values.empty()) {
        text +=
            fmt::format(" A branch near {} = {} lies between two values and is not shown. Take more steps.",
                        parameter_name(), rounded_text(diagram.between_values.front(), 6));
    }
    if (const std::set<double>& missed = diagram.missed_values; !missed.empty()) {
        text += fmt::format(
            " A {} could not be computed where its branch passes {} = {}{}, and may be missing there.",
            diagram.cycles.empty() ? "solution" : "cycle", parameter_name(), rounded_text(*missed.begin(), 6),
            missed.size() > 1 ? " and " + counted(missed.size() - 1, "more value") : "");
    }
    if (diagram.unfollowed > 0) {
        text += fmt::format(
            " {} on no curve that can be followed, {}, so no folds or other events were sought there.",
            counted(diagram.unfollowed, "root lies", "roots lie"),
            problem.equation_count() == problem.unknown_count()
                ? "as multiple roots do"
                : "since equations and unknowns differ in number");
    }
    return text + cycles_conclusion();
}

std::string DiagramReport::cycles_conclusion() const {
    if (diagram.cycles.empty()) return {};
    std::string text = diagram.cycle_branches.empty()
                           ? " No cycle was found from the Hopf points"
                           : " Cycles are numerical, and were followed from the Hopf points";
    if (diagram.cycle_searches > 0)
        text += fmt::format(" and from the attractors at {}", counted(diagram.cycle_searches, "value"));
    text += ". Others may exist.";
    if (diagram.unfollowed_cycles > 0)
        text +=
            fmt::format(" {} not followed, as deep in a cascade of doublings.",
                        counted(diagram.unfollowed_cycles, "further branch was", "further branches were"));
    return text;
}

std::string DiagramReport::best_text() const {
    constexpr std::size_t most_values = 21;
    const StudyLines all = lines(sets(), diagram.points, 0, diagram.points.size());
    std::vector<std::size_t> best;
    for (std::size_t line = 0; line < all.size; ++line) {
        if (line == 0 || all.set_of(line) != all.set_of(line - 1)) best.push_back(line);
    }
    const ResultTable table =
        all.pick("values, " + minimum_figures(*problem.system().objective, ResultTable::Style::reading));
    return fmt::format(
        "The best {} at {}:\n\n{}\n", nouns.first,
        best.size() > most_values ? "some of the values (--csv and --json list all)" : "each value",
        format_table(table.select(best).sample(most_values).rows()));
}

ResultTable DiagramReport::event_table(const std::vector<Event>& events) const {
    const auto of = reader_of(events);
    const auto criticality = [](const Event& event) {
        return event.lyapunov_coefficient ? as_cell(criticality_of(*event.lyapunov_coefficient)) : Cell();
    };
    const auto remark = [](const Event& event) {
        const std::optional<double> coefficient = event.lyapunov_coefficient;
        return (event.type == EventType::hopf ? rounded_text(event.frequency) : "") +
               (coefficient ? fmt::format(", {}", criticality_of(*coefficient)) : "");
    };
    ResultTable table = point_table(problem, events.size(), of(&Event::x), varied,
                                    of([](const Event& event) { return std::span(&event.value, 1); }));
    table.add(
        {{"type", of(&Event::type)},
         {"frequency",
          of([](const Event& event) { return event.type == EventType::hopf ? event.frequency : Cell(); })},
         {"frequency/words", of(remark)},
         {"period", of([](const Event& event) {
              return event.cycle && event.type != EventType::homoclinic ? event.cycle->period : Cell();
          })},
         {"criticality", of(criticality)},
         {"lyapunov_coefficient", of(&Event::lyapunov_coefficient)},
         {"reason",
          of([this](const Event& end) { return end.type >= EventType::box ? describe_end(end) : Cell(); })}});
    const Rows<Cycle> cycles = [first = events.data()](std::size_t row) { return first[row].cycle.get(); };
    table.add(cycle_columns(problem, diagram.axis.parameter, events.size(), cycles)
                  .pick("range, multipliers, orbit")
                  .columns);
    return table;
}

std::string DiagramReport::text() const {
    if (!attractors.empty() && needs_clock(problem.system()))
        return census_along_text(parameter_name(), attractors) + conclusion() + '\n';
    if (goal == Goal::minima)
        return fmt::format("{} of {}\n\n{}{}{}\n", counted(diagram.points.size(), "value"), parameter_name(),
                           stretches_text(*this), best_text(), conclusion());
    const auto loops = std::ranges::count(diagram.branches, true, &Branch::closed);
    std::string text = fmt::format("{} of {}: {}{}, {}\n\n", counted(diagram.points.size(), "value"),
                                   parameter_name(), counted(diagram.branches.size(), "branch", "branches"),
                                   loops > 0 ? fmt::format(" ({})", counted(loops, "closed loop")) : "",
                                   counted(diagram.events.size(), "event"));
    text += stretches_text(*this) +
            events_text(event_table(diagram.events),
                        problem.system().is_large || problem.system().boundary
                            ? "type=event, values, show, x/solved, frequency/words"
                            : "type=event, values, x/solved, period, frequency/words") +
            events_text(event_table(diagram.ends), "type=end, values, x/solved, reason=");
    return text + cycle_branches_text(problem, diagram) + census_along_text(parameter_name(), attractors) +
           conclusion() + '\n';
}

void DiagramReport::write_json(JsonWriter& json) const {
    constexpr std::string_view of_events =
        "type, values, x, frequency, criticality, lyapunov_coefficient, reason, period, range, multipliers, "
        "orbit";
    const auto cycles_json = [this](const std::vector<Cycle>& cycles, std::string_view members) {
        return cycle_columns(problem, diagram.axis.parameter, cycles.size(), each_of(cycles))
            .pick(members)
            .json();
    };
    write_points(json, sets(), diagram.points, [&](std::size_t point) {
        Json members = Json::object();
        if (!diagram.cycles.empty())
            members["cycles"] =
                cycles_json(diagram.cycles[point], "period, stability, range, multipliers, x, branch, orbit");
        const auto at = std::ranges::lower_bound(attractors, point, {}, &CensusAt::point);
        if (at == attractors.end() || at->point != point) return members;
        const auto values = std::make_shared<RootValues>(problem);
        values->set_parameters(varied, {&at->value, 1});
        members.update(census_json(values, at->census));
        for (std::size_t k = 0; k < at->tracks.size(); ++k)
            members["attractors"][k]["track"] = at->tracks[k] + 1;
        return members;
    });
    json.members({{"events", event_table(diagram.events).pick(of_events).json()},
                  {"ends", event_table(diagram.ends).pick(of_events).json()},
                  {"branches", array_of(diagram.branches, branch_json)},
                  {"complete", diagram.assurance.proved == diagram.values.size()},
                  {"conclusion", conclusion()}});
    const auto vertices = [&](const CycleBranch& branch) {
        return cycles_json(branch.vertices, "values, period, stability, range");
    };
    if (!diagram.cycles.empty())
        json.members({{"cycle_branches", array_of(diagram.cycle_branches, vertices)}});
    write_ending(json);
}

void DiagramReport::give_table(const std::function<void(const ResultTable&)>& take) const {
    take(lines(sets(), diagram.points, 0, diagram.points.size()));
}

void DiagramReport::write_csv(const std::string& path) const {
    const std::string columns =
        fmt::format("values, {}outcome, {}, branch", was_asked_to_prove ? "complete, " : "", line_columns());
    CsvWriter csv(path, {lines(sets(), {}, 0, 0).pick(columns).titles()});
    csv.rows(diagram.points.size(), threads, [&](std::string& text, std::size_t first, std::size_t last) {
        lines(sets(), diagram.points, first, last).pick(columns).append_csv(text);
    });
    csv.commit();
}

void DiagramReport::write_events_csv(const std::string& path) const {
    event_table(diagram.events)
        .pick(diagram.cycles.empty() ? "type, values, x, show, frequency"
                                     : "type, values, x, show, frequency, period")
        .write_csv(path);
}

void DiagramReport::write_ends_csv(const std::string& path) const {
    event_table(diagram.ends).pick("type, values, x, show, reason").write_csv(path);
}

void DiagramReport::write_files() const {
    if (!request.csv.empty()) write_csv(request.csv);
    if (!request.events.empty()) write_events_csv(request.events);
    if (!request.ends.empty()) write_ends_csv(request.ends);
    if (!request.cycles_csv.empty()) write_cycles_csv(request.cycles_csv, problem, diagram);
    if (!request.attractors_csv.empty())
        write_census_csv(request.attractors_csv, problem, diagram.axis.parameter, attractors);
}

}  // namespace rootsweep
