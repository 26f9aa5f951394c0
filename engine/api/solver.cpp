#include "api/solver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "api/boundary.hpp"
#include "model/objective.hpp"
#include "sweep/settings.hpp"

using namespace rootsweep;

rootsweep_solver::FitData rootsweep_solver::FitData::of(std::span<const rootsweep_array> arrays,
                                                        const rootsweep_fits* fits) {
    FitData data;
    for (const rootsweep_array& array : arrays)
        data.arrays.push_back({boundary::required(array.name, "name"), array.values, array.is_float != 0,
                               array.fits, array.rows});
    if (fits)
        data.results = {fits->x, fits->errors, fits->rss, fits->value, fits->outcomes, fits->iterations};
    return data;
}

void rootsweep_solver::Settings::apply_assigned() {
    std::vector<Number> values = problem.parameters();
    for (std::size_t position = 0; position < values.size(); ++position) {
        const auto found = assigned.find(problem.system().parameters[position].name);
        if (found != assigned.end()) values[position] = {found->second};
    }
    problem = problem.with_parameters(std::move(values));
}

void rootsweep_solver::Settings::run(const Request& request, rootsweep_result& result,
                                     const FitArrays* fits) const {
    // The progress function cancels this run alone, and the solver's `cancel` all of them.
    std::stop_source own;
    const std::stop_callback forward(cancellation.get_token(), [&own] { own.request_stop(); });
    Observer observer{.note = [&result](const std::string& text) { result.add_line(text); },
                      .arrays = result.arrays,
                      .fits = fits};
    observer.progress = [&](const rootsweep::Progress& so_far) {
        if (progress && !own.stop_requested() && !progress(so_far)) own.request_stop();
    };
    // A table's cells are in no array, so its JSON cannot wait until it is asked for.
    const Objective* objective = problem.system().objective.get();
    if (std::holds_alternative<BatchRequest>(request) || (objective && objective->grouped()))
        observer.json = &result.writer;
    DeviceChoice device = setup.options.device;
    const bool is_light = std::holds_alternative<TraceRequest>(request);
    if (is_light && device.backend == Backend::automatic) device.backend = Backend::cpu;
    std::shared_ptr<Engine> opened;
    const auto open = [&]() -> Engine& {
        if (!opened) opened = engines->get(device);
        return *opened;
    };
    try {
        result.report = rootsweep::run(
            request, {open, problem, setup.options, observer, Stop(own.get_token()), {}, setup.files});
        result.report->write_files();
    } catch (const Cancelled&) {
        // A solve has one set, even so.
        if (std::holds_alternative<SolveRequest>(request)) result.arrays->add(problem, {Outcome::limit});
    } catch (const MachineError&) {
        engines->discard(device);
        throw;
    }
    if (const auto* solved = dynamic_cast<const SolveReport*>(result.report.get())) {
        result.complete = solved->summary.complete();
        result.add_line(solved->summary.conclusion);
    }
    constexpr const char* causes[] = {nullptr, "the time limit was reached", "cancelled",
                                      "the table of roots is full"};
    result.stopped_by = causes[static_cast<int>(result.report ? result.report->ending : Ending::interrupted)];
    result.problem = problem;
}

rootsweep_solver::rootsweep_solver(std::string_view text)
    : rootsweep_solver({std::string(text)}, "<text>", std::make_shared<Engines>()) {}

rootsweep_solver::rootsweep_solver(Setup setup, std::string source_name, std::shared_ptr<Engines> engines)
    : settings_{.setup = std::move(setup),
                .source_name = std::move(source_name),
                .problem = Problem(settings_.setup.read(settings_.source_name)),
                .engines = std::move(engines)},
      unknown_names_(listed_names(settings_.problem.system())) {
    for (const Parameter& parameter : settings_.problem.system().parameters)
        parameter_names_.push_back(parameter.name);
}

rootsweep_solver::rootsweep_solver(const rootsweep_solver& other)
    : settings_(other.snapshot()),
      unknown_names_(other.unknown_names_),
      parameter_names_(other.parameter_names_) {
    settings_.progress = nullptr;
    settings_.cancellation = {};
}

rootsweep_solver::Settings rootsweep_solver::snapshot() const {
    const std::scoped_lock lock(mutex_);
    return settings_;
}

void rootsweep_solver::set_parameter(std::string_view name, double value) {
    if (!std::isfinite(value))
        throw InputError(fmt::format("'{}' cannot be {}. Give a finite number", name, value));
    const std::scoped_lock lock(mutex_);
    const System& system = settings_.problem.system();
    const bool is_constant =
        system.unfolded && std::ranges::any_of(system.unfolded->constants, [&](const Constant& constant) {
            return constant.is_settable && system.listed()[constant.unknown].name == name;
        });
    if (!is_constant && std::ranges::count(parameter_names_, name) == 0)
        throw InputError(fmt::format("'{}' is no parameter. Declare it with 'param'", name));
    Setup setup = settings_.setup;
    const bool was_set =
        std::erase_if(setup.set, [&](const std::string& change) { return name_in(change) == name; }) > 0;
    // Only reading the text again carries the value into all that depends on it.
    if (is_constant || was_set || !system.dependents.empty()) {
        setup.set.push_back(fmt::format("{}={}", name, value));
        settings_.problem = Problem(setup.read(settings_.source_name));
        settings_.setup = std::move(setup);
    }
    if (!is_constant) settings_.assigned[std::string(name)] = value;
    settings_.apply_assigned();
}

void rootsweep_solver::set_option(std::string_view name, std::string_view value) {
    const std::scoped_lock lock(mutex_);
    if (name == "folder" || name == "allow" || name == "decimal") {
        find_field(fields_of(settings_.setup), name)->set(value);
        return;
    }
    Options options = settings_.setup.options;
    rootsweep::set_option(options, name, value);
    with_name_resolved(options.iteration, settings_.problem.system());
    settings_.setup.options = options;
}

void rootsweep_solver::set_progress(Progress progress) {
    const std::scoped_lock lock(mutex_);
    settings_.progress = std::move(progress);
}

void rootsweep_solver::cancel() {
    const std::scoped_lock lock(mutex_);
    std::exchange(settings_.cancellation, {}).request_stop();
}

void rootsweep_solver::run(const Request& request, rootsweep_result& result) const {
    snapshot().run(request, result);
}

void rootsweep_solver::run_with(const Arguments& arguments, const RequestSource& choose, const FitData& data,
                                rootsweep_result& result) const {
    Settings settings = snapshot();
    Project project{settings.setup};
    arguments.apply(project.setup);
    settings.setup.options = project.setup.options;
    settings.setup.files = project.setup.files;
    const auto complex_columns = complex_columns_of(settings.problem.system(), data.arrays);
    if (project.setup != settings.setup || complex_columns) {
        for (const std::string& change : project.setup.set) settings.assigned.erase(name_in(change));
        settings.problem = Problem(project.setup.read(settings.source_name, complex_columns));
        settings.apply_assigned();
    }
    const Request request = choose(project, settings.problem);
    if (!data.arrays.empty())
        settings.problem = with_arrays(settings.problem, data.arrays, project.setup.files);
    settings.run(request, result, &data.results);
}

void rootsweep_solver::run_json(std::string_view text, rootsweep_result& result, const FitData& data) const {
    const std::pair<std::string, Arguments> asked = read_json_request(text);
    const auto read = [&](const Project& project, const Problem& problem) {
        Request request = read_request(asked.first, asked.second, project, problem,
                                       [&result](const std::string& note) { result.add_line(note); });
        const Outputs outputs = outputs_of(request);
        for (const auto& [flag, path] : outputs) {
            if (path == "-")
                throw InputError(fmt::format("the library prints nothing, so {} needs a file's name", flag));
        }
        check_outputs(outputs, snapshot().source_name,
                      tables_of(request, problem.system(), project.setup.files));
        return request;
    };
    run_with(asked.second, read, data, result);
}
