#include "task/flows.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "dynamics/solver_cycles.hpp"
#include "formats/csv.hpp"
#include "report/attractor_format.hpp"
#include "report/attractor_json.hpp"
#include "report/root_json.hpp"
#include "report/root_values.hpp"
#include "report/view.hpp"
#include "sweep/settings.hpp"

namespace rootsweep {
namespace {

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

}  // namespace

Task for_steady_states(Task task) {
    task.goal = Goal::roots;
    task.options.iteration = {};
    task.options.starts.reset();
    return task;
}

void note_unused_by_dynamics(const Task& task) {
    const Iteration& iteration = task.options.iteration;
    if (iteration.precision == Precision::single || iteration.precision == Precision::mixed)
        task.note("flows and maps are followed in double precision");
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
    const bool has_roots = !is_flow || !depends_on_time(task.problem.system());
    const std::shared_ptr<SolveReport> roots = has_roots ? perform(request, search) : nullptr;
    const auto report_of = [&](Census census) {
        Summary summary =
            roots ? roots->summary
                  : Summary{{.ending = Ending::finished, .backend = engine.device().info().backend}};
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
    Trajectory found =
        trace_orbit(task.problem, task.options.iteration, chosen_start(request, task), task.stop);
    if (task.stop.due()) throw Cancelled();
    if (found.is_cut_short) task.note("the orbit took too many steps to be followed to the end");
    return std::make_shared<TrajectoryReport>(task, request, std::move(found));
}

std::string TrajectoryReport::time_name() const {
    const System& system = problem.system();
    return system.is_map ? "step" : system.time ? system.parameters[system.time->parameter].name : "t";
}

std::string TrajectoryReport::conclusion() const {
    const std::string when = fmt::format("{} = {}", time_name(), rounded_text(trajectory.times.back(), 6));
    if (trajectory.outcome == Outcome::limit) return "reached no attractor by " + when;
    if (!trajectory.attractor) return fmt::format("{} at {}", orbit_phrase(trajectory.outcome), when);
    const DynamicalSystem::Kind kind =
        problem.system().is_map ? DynamicalSystem::Kind::map : DynamicalSystem::Kind::flow;
    return fmt::format("reached an attractor by {}: {}", when, describe(*trajectory.attractor, kind, 9));
}

std::string TrajectoryReport::text() const {
    constexpr std::size_t most_rows = 40;
    TextRows rows{coordinate_names(problem.system())};
    rows.front().insert(rows.front().begin(), time_name());
    const std::size_t count = std::min(trajectory.path.size(), most_rows + 1);
    for (std::size_t row = 0; row < count; ++row) {
        const std::size_t point = count == 1 ? 0 : row * (trajectory.path.size() - 1) / (count - 1);
        rows.push_back({rounded_text(trajectory.times[point], 8)});
        for (const double coordinate : trajectory.path[point])
            rows.back().push_back(rounded_text(coordinate, 8));
    }
    const std::string rest = count < trajectory.path.size() ? fmt::format(" --csv gives all {} points.",
                                                                          with_commas(trajectory.path.size()))
                                                            : "";
    return fmt::format("{}\nThe start {}. This is numerical, not proved.{}\n", format_table(rows),
                       conclusion(), rest);
}

void TrajectoryReport::write_json(JsonWriter& json) const {
    const System& system = problem.system();
    const auto place = [&system](const std::vector<double>& x) { return point_json(&system, x); };
    Json attractors = Json::array();
    if (trajectory.attractor) attractors.push_back(attractor_json(&system, *trajectory.attractor));
    json.members({{"unknowns", unknowns_json(system)},
                  {"outcome", orbit_outcomes[static_cast<std::size_t>(trajectory.outcome)]},
                  {"x", place(trajectory.path.back())},
                  {"time", trajectory.times.back()},
                  {"method", name_of(Method::flow)},
                  {"attractors", attractors},
                  {"times", trajectory.times},
                  {"path", array_of(trajectory.path, place)}});
}

void TrajectoryReport::write_csv(const std::string& path) const {
    const System& system = problem.system();
    RootValues values(problem);
    CsvWriter csv(path, {{time_name()}, value_names(system)});
    for (std::size_t point = 0; point < trajectory.path.size(); ++point) {
        if (system.time) values.set_parameters({&system.time->parameter, 1}, {&trajectory.times[point], 1});
        csv.number(trajectory.times[point]).numbers(values.at(trajectory.path[point])).end_row();
    }
    csv.commit();
}

void TrajectoryReport::write_files() const {
    if (!request.csv.empty()) write_csv(request.csv);
}

}  // namespace rootsweep
