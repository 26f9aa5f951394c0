#include "task/flows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "dynamics/solver_cycles.hpp"
#include "model/initial_values.hpp"
#include "report/attractor_format.hpp"
#include "report/summary_json.hpp"
#include "roots/stability.hpp"
#include "sweep/settings.hpp"

namespace rootsweep {
namespace {

/// Seconds since 1970 take ten.
constexpr int digits_of_a_late_time = 13;

/// A flow's starts take the place of the search's, so that a saddle's share is none.
void count_flow_in(Summary& summary, const Census& census, const DynamicalSystem& dynamics) {
    summary.tally = census.tally;
    summary.uniform_starts = census.starts();
    summary.aimed_starts = 0;
    for (Root& root : summary.roots) {
        const auto own = std::ranges::find_if(census.attractors, [&](const Attractor& attractor) {
            return attractor.kind == Attractor::Kind::point && dynamics.distance(attractor.x, root.x) < 1e-9;
        });
        root.hits = own == census.attractors.end() ? 0 : own->hits;
    }
}

/// The "time", and the point then.
ResultTable path_table(const Problem& problem, const Trajectory& trajectory) {
    const std::optional<Time>& time = problem.system().time;
    ResultTable table =
        point_table(problem, trajectory.path.size(), reader_of(trajectory.path)(std::identity()),
                    time ? std::vector{time->parameter} : std::vector<int>(),
                    reader_of(trajectory.times)([](const double& now) { return std::span(&now, 1); }));
    table.add({{"time", reader_of(trajectory.times)(std::identity())}});
    for (ResultTable::Column& column : table.columns) column.format = significant(8);
    if (problem.system().start_time != 0) table.columns.back().format = significant(digits_of_a_late_time);
    return table;
}

/// The options come first: the times that are asked for, or `--until`. Then comes the text's own end.
std::optional<double> end_of_trace(const Task& task, std::span<const double> times) {
    const System& system = task.problem.system();
    const std::optional<double>& until = task.options.iteration.until;
    if (!times.empty()) {
        if (until && *until < times.back())
            throw InputError("--times goes on beyond --until. Leave out --until, or the later times");
        if (times.front() < system.start_time || times.back() == system.start_time)
            throw InputError(
                fmt::format("the time starts at {}. --times needs a time after that, and none before",
                            system.start_time));
        if (system.is_map && std::ranges::any_of(times, [](double time) { return time != std::floor(time); }))
            throw InputError("--times counts the steps of a map, so they must be whole numbers");
        return times.back();
    }
    if (until || !system.time || system.time->end == no_node) return until;
    const Tape tape = make_tape(system.graph, {&system.time->end, 1});
    const double end = Evaluator(tape)({}, task.problem.parameter_values()).front();
    if (!std::isfinite(end))
        throw InputError(fmt::format("the time ends at {}, but that must be a finite number", end));
    return end;
}

}  // namespace

Task for_steady_states(Task task) {
    task.goal = Goal::roots;
    task.options.iteration = {};
    task.options.starts.reset();
    return task;
}

void note_unused_by_dynamics(const Task& task) {
    const Iteration& iteration = task.options.iteration;
    if (iteration.precision == Precision::single)
        task.note("orbits are never left to floats alone: the precision is mixed or double");
    if (iteration.max_iterations != Iteration().max_iterations)
        task.note("--max-iterations has no effect on a flow or a map. --until bounds them");
}

std::shared_ptr<SolveReport> perform_with_attractors(const SolveRequest& request, const Task& task) {
    const bool is_flow = task.goal == Goal::attractors;
    Options options = task.options;
    if (!is_flow) options.iteration = with_method_chosen(options.iteration, task.problem, Method::newton);
    std::optional<DynamicalSystem> dynamics;
    if (is_flow || can_cycle(options.iteration))
        dynamics.emplace(task.problem, options.iteration).require_attractors();

    const Stop stop = within_budget(options, task.stop);

    Task search = is_flow ? for_steady_states(task) : task;
    search.options.iteration.attractors = false;
    search.stop = stop.within(stop.seconds_left() / 2);
    Engine& engine = task.engine();
    const bool has_roots = !is_flow || !needs_clock(task.problem.system());
    const std::shared_ptr<SolveReport> roots = has_roots ? perform(request, search) : nullptr;
    const auto report_of = [&](Census census) {
        Summary summary =
            roots ? roots->summary : Summary{{.ending = Ending::finished, .backend = engine.info().backend}};
        if (is_flow) count_flow_in(summary, census, *dynamics);
        if (stop.due()) summary.ending = task.ending(false);
        auto report = std::make_shared<SolveReport>(task, request, std::move(summary));
        report->threads = engine.threads();
        report->table = roots ? roots->table : nullptr;
        report->census = std::move(census);
        return report;
    };
    if (!dynamics) {
        task.note(fmt::format("{} lowers the residual at every step, so it has no cycles",
                              method_name(options.iteration)));
        Census none;
        none.kind = DynamicalSystem::Kind::solver;
        return report_of(none);
    }
    const auto progress = [&](const Census& so_far) {
        task.progress(
            {fmt::format("{} starts followed, {}", short_count(static_cast<double>(so_far.starts())),
                         counted(so_far.attractors.size(), "attractor")),
             options.starts ? share_of(so_far.tally.starts, *options.starts) : -1, so_far.tally.starts});
        if (task.observer.preview) task.observer.preview(report_of(so_far));
    };
    return report_of(take_census(engine, task.problem, options,
                                 roots ? roots->summary.roots : std::vector<Root>(), progress, stop));
}

std::shared_ptr<TrajectoryReport> perform_in_time(const TraceRequest& request, const Task& task) {
    const Stop stop = task.limited_stop();
    const std::vector<double> start = chosen_start(request, task);
    const std::vector<double> times = chosen_times(request);
    Iteration iteration = task.options.iteration;
    iteration.until = end_of_trace(task, times);
    Trajectory found = trace_orbit(task.problem, iteration, start, stop, times);
    const bool is_stopped = stop.due();
    if (is_stopped && found.path.size() == 1 && found.knew_attractors) {
        // The search for its attractor records no path, so that is followed once more, briefly.
        constexpr double seconds = 0.2;
        constexpr std::uint64_t steps = 100'000;
        found = follow_start(DynamicalSystem(task.problem, iteration), nullptr, start, steps,
                             Stop().within(seconds), times);
    }
    if (found.is_cut_short && !is_stopped)
        task.note("the orbit took too many steps to be followed to the end");
    auto report = std::make_shared<TrajectoryReport>(task, request, std::move(found));
    report->ending = task.ending(!is_stopped);
    return report;
}

std::string TrajectoryReport::time_name() const {
    const System& system = problem.system();
    return system.is_map ? "step" : system.time ? system.parameters[system.time->parameter].name : "t";
}

std::string TrajectoryReport::conclusion() const {
    const std::string when = fmt::format(
        "{} = {}", time_name(),
        rounded_text(trajectory.times.back(), problem.system().start_time == 0 ? 6 : digits_of_a_late_time));
    if (ending != Ending::finished) return "was followed until the run was stopped, at " + when;
    if (trajectory.have_events_failed)
        return "could not be followed beyond " + when +
               ", where its events pile up, never end or give no value";
    if (!trajectory.knew_attractors && trajectory.outcome == Outcome::limit) return "was followed to " + when;
    if (!trajectory.knew_attractors && trajectory.outcome == Outcome::stalled)
        return "came to rest by " + when;
    if (trajectory.outcome == Outcome::limit) return "reached no attractor by " + when;
    if (!trajectory.attractor) return fmt::format("{} at {}", orbit_phrase(trajectory.outcome), when);
    const DynamicalSystem::Kind kind =
        problem.system().is_map ? DynamicalSystem::Kind::map : DynamicalSystem::Kind::flow;
    return fmt::format("reached an attractor by {}: {}", when, describe(*trajectory.attractor, kind, 9));
}

std::string TrajectoryReport::text() const {
    const bool is_chosen = !request.times.empty();
    const std::size_t most_rows = is_chosen ? 1001 : 41;
    ResultTable path =
        path_table(problem, trajectory)
            .pick("time=" + time_name() +
                  (is_chosen || problem.system().is_large || has_initial_values(problem.system())
                       ? ", x/solved, show"
                       : ", x/solved"));
    if (problem.system().is_large) path = path.narrowed(most_columns_when_large);
    const std::string rest = path.size > most_rows || problem.system().is_large
                                 ? fmt::format(" --csv gives all {} points.", with_commas(path.size))
                                 : "";
    return fmt::format("{}\nThe start {}. This is numerical, not proved.{}\n",
                       format_table(path.sample(most_rows).rows()), conclusion(), rest);
}

void TrajectoryReport::write_json(JsonWriter& json) const {
    const ResultTable path = path_table(problem, trajectory);
    Census reached;
    if (trajectory.attractor) reached.attractors = {*trajectory.attractor};
    const ResultTable attractors = attractor_columns(std::make_shared<RootValues>(problem), reached);
    json.members({{"unknowns", unknowns_json(problem.system())},
                  {"outcome", orbit_outcomes[static_cast<std::size_t>(trajectory.outcome)]}});
    json.members(path.pick("x, time, show").json(path.size - 1));
    json.members({{"method", name_of(Method::flow)},
                  {"ending", name_of(ending)},
                  {"attractors",
                   attractors.pick("kind, x, range, lyapunov, in_box, status, period, multipliers").json()}});
    json.members(path.pick("time=times, x=path").json_by_column());
}

void TrajectoryReport::give_table(const std::function<void(const ResultTable&)>& take) const {
    take(path_table(problem, trajectory));
}

void TrajectoryReport::write_csv(const std::string& path) const {
    path_table(problem, trajectory).pick("time=" + time_name() + ", x, show").write_csv(path);
}

void TrajectoryReport::write_files() const {
    if (!request.csv.empty()) write_csv(request.csv);
}

}  // namespace rootsweep
