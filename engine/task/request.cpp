#include "task/request.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/file.hpp"
#include "base/interruption.hpp"
#include "formats/table_file.hpp"
#include "model/assumed_ranges.hpp"
#include "model/data.hpp"
#include "model/initial_values.hpp"
#include "model/objective.hpp"
#include "roots/beyond.hpp"
#include "search/suggested_starts.hpp"
#include "study/dependents.hpp"
#include "study/study_ranges.hpp"
#include "sweep/settings.hpp"
#include "task/data.hpp"
#include "task/fits.hpp"
#include "task/flows.hpp"
#include "task/sizes.hpp"

namespace rootsweep {
namespace {

template <class Kind>
concept Offered = requires {
    Kind::command;
};

/// Calls `use` on a kind that has a command.
template <class Result, class AnyRequest, class Use>
Result with_offered(AnyRequest& request, const Use& use) {
    const auto dispatch = [&use](auto& kind) -> Result {
        if constexpr (Offered<std::decay_t<decltype(kind)>>) return use(kind);
        throw std::logic_error("this request has no command");
    };
    return std::visit(dispatch, request);
}

template <class... Kinds>
std::vector<Request> offered_among(const std::variant<Kinds...>*) {
    std::vector<Request> requests;
    ((Offered<Kinds> ? void(requests.emplace_back(Kinds{})) : void()), ...);
    return requests;
}

bool is_flag(const Fields& fields, std::string_view name) {
    const Field* const field = find_field(fields, name);
    return field != nullptr && field->role != Field::Role::saved;
}

/// Every argument must be a flag of the request's own, or a common one.
void check_names(const Arguments& arguments, Request request,
                 const std::function<void(const std::string&)>& note) {
    const Command& command = command_of(request);
    Setup setup;
    const Fields common = rows_of(setup);
    const Fields own = rows_of(request);
    for (const auto& [name, values] : arguments.all()) {
        if (is_flag(own, name)) continue;
        if (std::ranges::count(split_list(command.ignores), name) > 0) {
            note(fmt::format("--{} has no effect on {}", name, command.name));
        } else if (const Field* field = find_field(common, name)) {
            if (std::holds_alternative<Choice>(field->target) && split_list(values.back()).size() > 1)
                throw InputError(fmt::format(
                    "{} takes one {}; basins compares several methods and precisions", command.name, name));
        } else {
            for (Request other : offered_requests()) {
                if (command_of(other).name == command.name && is_flag(rows_of(other), name))
                    throw InputError(fmt::format("--{} is for {}", name, command_of(other).subject));
            }
            throw InputError(fmt::format("{0} has no option '{1}'. 'rootsweep {0} --help' lists them",
                                         command.name, name));
        }
    }
}

std::vector<int> parameters_among(const System& system, const std::vector<std::string>& axes) {
    std::vector<int> positions;
    for (const std::string& axis : axes) {
        if (names_parameter(system, axis)) positions.push_back(find_parameter(system, name_in(axis)));
    }
    return positions;
}

void note_unused_iterations(const Task& task) {
    const System& system = task.problem.system();
    std::vector<std::string_view> names(system.next.empty() ? 0 : 1, name_of(Method::custom));
    for (const NamedIteration& iteration : system.iterations) names.emplace_back(iteration.name);
    if (!names.empty()) task.note("the 'next' lines are used only with --method " + list_of_choices(names));
}

void give_data(Task& task, const Request& request) {
    const auto* basins = std::get_if<BasinsRequest>(&request);
    const bool is_check = std::holds_alternative<CheckRequest>(request);
    if (basins != nullptr && (!basins->axes.empty() || basins->compares))
        throw InputError("the basins of minima are drawn over the unknowns, with their one method");
    const auto& sources = task.problem.system().objective->sources;
    const auto is_missing = [&](const DataSource& source) {
        return source.awaits_arrays() || (source.rows.empty() && task.files.folder.empty());
    };
    if (is_check && std::ranges::any_of(sources, is_missing)) return;
    const Interruptible interruptible(task.stop);
    task.problem = with_suggested_ranges(with_tables(task.problem, task.files));
    if (task.problem.data()) task.notes(task.problem.data()->notes);
    if (task.problem.data() && !has_many_fits(task.problem)) check_weights(task.problem);
    if (const auto note = early_start_note(task.problem)) task.note(*note);
    if (!is_check && !std::holds_alternative<SolveRequest>(request) && has_many_fits(task.problem))
        throw InputError("this is for a single fit, and many are given. 'solve' fits them all");
}

/// The goal that the text and the method ask for. A request that follows no dynamics turns to the steady
/// states.
Goal settle_goal(const Request& request, Task& task) {
    const auto serves = [&request](Goal goal) {
        return std::visit([goal](const auto& kind) { return std::ranges::count(kind.goals, goal) > 0; },
                          request);
    };
    const System& system = task.problem.system();
    Iteration& iteration = task.options.iteration;
    if (goal_of(system, iteration) == Goal::minima) {
        if (!serves(Goal::minima))
            throw InputError(
                "this is for equations. A text that asks for minima takes solve, basins, scan, batch and "
                "check");
        if (iteration.attractors || iteration.method == Method::flow)
            throw InputError("attractors are for equations, but the text asks for minima");
        return Goal::minima;
    }
    if (iteration.attractors && !std::holds_alternative<SolveRequest>(request) &&
        !std::holds_alternative<BasinsRequest>(request))
        task.note("--attractors is for solve and basins");
    if (const auto* trace = std::get_if<TraceRequest>(&request)) {
        const bool is_in_time = !trace->times.empty() || has_initial_values(system) ||
                                !system.events.empty() || (system.time && system.time->end != no_node);
        if (is_in_time && iteration.method == Method::automatic) iteration.method = Method::flow;
        if (!trace->times.empty() && !is_dynamical(system, iteration))
            throw InputError("--times is for a flow or a map, and not for a solver's method");
    }
    if (serves(Goal::attractors) && is_dynamical(system, iteration)) {
        iteration.method = Method::flow;
        return Goal::attractors;
    }
    if (iteration.method == Method::flow) {
        task.note("this is about the steady states, so a solver's method is used in place of the flow");
        iteration = {};
    }
    return Goal::roots;
}

}  // namespace

Engine& Task::engine() const {
    Engine& opened = open_engine();
    notes(opened.notes());
    return opened;
}

void Task::note(const std::string& text) const {
    if (observer.note) observer.note(text);
}

void Task::notes(const std::vector<std::string>& texts) const {
    for (const std::string& text : texts) note(text);
}

Task Task::along(const std::vector<std::string>& axes) const {
    Task task = *this;
    if (goal != Goal::minima) task.problem = with_axes(problem, axes);
    task.problem = with_dependents_following(task.problem, parameters_among(task.problem.system(), axes));
    return task;
}

void Task::widen_along(std::span<const ParameterAxis> axes, int steps) {
    problem = widened_along(problem, axes, steps, stop);
    if (goal != Goal::minima) note_assumed_ranges();
}

void Task::note_assumed_ranges() const {
    if (has_assumed_range(problem.system()))
        note("where the text gives no range, the starts are in " + assumed_ranges(problem));
}

void Task::progress(const Progress& progress) const {
    if (observer.progress) observer.progress(progress);
}

static std::shared_ptr<const Report> dispatch(const Request& request, const Task& given) {
    const System& system = given.problem.system();
    Task task = given;
    task.options.iteration = with_name_resolved(task.options.iteration, system);
    task.goal = settle_goal(request, task);
    // The guess is where a trace starts and what `check` describes. Those are no searches.
    if (!task.options.guess && !std::holds_alternative<CheckRequest>(request) &&
        !std::holds_alternative<TraceRequest>(request))
        task.problem = task.problem.without_guesses();
    if (task.goal == Goal::minima) give_data(task, request);
    const bool is_flow = task.goal == Goal::attractors;
    const bool searches_a_fit =
        task.goal == Goal::minima && system.objective->is_fit() &&
        (std::holds_alternative<SolveRequest>(request) || std::holds_alternative<ProveRequest>(request));
    if (task.options.profile && !searches_a_fit)
        task.note("--profile is for 'solve' on a fit, and has no effect here");
    if (!std::holds_alternative<CheckRequest>(request)) {
        refuse_what_needs_kernels(request, task);
        task.notes(system.notes);
        if (!is_flow && !system.events.empty())
            task.note("steady states are those of the rates alone. --method flow follows the events too");
        if (is_flow) note_unused_by_dynamics(task);
        if (const std::string reason = why_no_dynamics(system); !reason.empty() && !is_flow)
            task.note("no stability is given: " + reason);
        const auto* basins = std::get_if<BasinsRequest>(&request);
        if (task.options.iteration.method == Method::automatic && !system.is_map &&
            (basins == nullptr || basins->methods.empty()))
            note_unused_iterations(task);
    }
    // A picture and a census have a box of starts, which should hold the roots.
    if (std::holds_alternative<BasinsRequest>(request) ||
        (is_flow && std::holds_alternative<SolveRequest>(request))) {
        task.problem = task.problem.with_ranges(scout(task.problem, task.stop).ranges);
        task.note_assumed_ranges();
    }
    if (const auto* basins = std::get_if<BasinsRequest>(&request))
        refuse_dependents(system, parameters_among(system, split_list(basins->axes)), "a picture of basins");
    if (const auto* trace = std::get_if<TraceRequest>(&request); trace != nullptr && is_flow)
        return perform_in_time(*trace, task);
    return std::visit(
        [&task](const auto& kind) -> std::shared_ptr<const Report> { return perform(kind, task); }, request);
}

std::shared_ptr<const Report> run(const Request& request, const Task& given) {
    // An engine gains notes as it works, such as when a GPU fails.
    const Engine* engine = nullptr;
    std::size_t notes_told = 0;
    const auto tell_new_notes = [&] {
        if (engine == nullptr) return;
        for (const auto& notes = engine->notes(); notes_told < notes.size(); ++notes_told)
            given.note(notes[notes_told]);
    };
    Task task = given;
    task.open_engine = [&]() -> Engine& {
        Engine& opened = given.open_engine();
        engine = &opened;
        tell_new_notes();
        return opened;
    };
    task.observer.progress = [&](const Progress& progress) {
        tell_new_notes();
        given.progress(progress);
    };
    std::shared_ptr<const Report> report = dispatch(request, task);
    tell_new_notes();
    return report;
}

std::vector<Request> offered_requests() {
    return offered_among(static_cast<const Request*>(nullptr));
}

const Command& command_of(const Request& request) {
    return *with_offered<const Command*>(request, [](const auto& kind) { return &kind.command; });
}

Fields rows_of(Request& request) {
    return with_offered<Fields>(request, [](auto& kind) { return fields_of(kind); });
}

Request read_request(std::string_view command, const Arguments& arguments, const Project& project,
                     const Problem& problem, const std::function<void(const std::string&)>& note) {
    with_name_resolved(project.setup.options.iteration, problem.system());
    std::vector<std::string_view> names;
    for (Request request : offered_requests()) {
        if (names.empty() || names.back() != command_of(request).name)
            names.push_back(command_of(request).name);
        const auto read = [&]<class Kind>(Kind& kind) {
            if constexpr (requires { &Kind::suits; }) {
                if (!Kind::suits(arguments, project)) return false;
            }
            check_names(arguments, kind, note);
            kind = project.studies.get<Kind>();
            for (const Field& field : fields_of(kind)) arguments.apply(field);
            if constexpr (requires { &Kind::complete; }) kind.complete(arguments, project, problem);
            return true;
        };
        if (names.back() == command && with_offered<bool>(request, read)) return request;
    }
    throw InputError(fmt::format("'{:.40}' is not a command. Choose {}", command, list_of_choices(names)));
}

void save_in(Project& project, const Request& request) {
    with_offered<void>(request, [&project]<class Kind>(const Kind& kind) {
        if constexpr (requires { &Kind::save_in; }) {
            kind.save_in(project);
        } else {
            project.studies.set(kind);
        }
    });
}

Outputs outputs_of(Request request) {
    Outputs outputs;
    for (const Field& field : rows_of(request)) {
        if (field.role != Field::Role::output || field.text().empty()) continue;
        outputs.emplace_back(field.name, field.text() == "/dev/stdout" ? "-" : field.text());
    }
    return outputs;
}

std::vector<std::string> tables_of(const Request& request, const System& system, const DataFiles& files) {
    std::vector<std::string> tables;
    if (const auto* batch = std::get_if<BatchRequest>(&request))
        tables.push_back(without_sheet(batch->table));
    for (const DataSource& line : system.objective ? system.objective->sources : std::vector<DataSource>()) {
        if (!line.path.empty()) tables.push_back(without_sheet(files.file_of(line.path)));
    }
    return tables;
}

void check_outputs(const Outputs& outputs, const std::string& document,
                   const std::vector<std::string>& tables) {
    // The shell may have opened a file as either stream.
    const auto written = [](const std::string& path) { return path == "-" ? "/dev/stdout" : path; };
    for (auto output = outputs.begin(); output != outputs.end(); ++output) {
        const auto& [flag, path] = *output;
        std::vector<std::string> inputs = tables;
        if (flag != "save") inputs.push_back(document);
        for (const std::string& input : inputs) {
            if (path != "-" && same_file(path, input == "-" ? "/dev/stdin" : input))
                throw InputError(
                    fmt::format("--{} would overwrite the input, '{}'. Choose another name", flag, path));
        }
        for (auto earlier = outputs.begin(); earlier != output; ++earlier) {
            const bool share_stream = path == "-" && earlier->second == "-";
            if (!share_stream && !same_file(written(path), written(earlier->second))) continue;
            throw InputError(fmt::format("--{} and --{} cannot both write to {}", earlier->first, flag,
                                         path == "-" ? "standard output" : "'" + path + "'"));
        }
        check_writable(path);
    }
}

}  // namespace rootsweep
