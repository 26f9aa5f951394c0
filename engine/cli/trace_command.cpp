#include <fmt/core.h>

#include "cli/common_flags.hpp"
#include "cli/report.hpp"
#include "io/exports.hpp"
#include "io/summary_json.hpp"

namespace rootsweep::cli {
namespace {

std::vector<double> chosen_start(Invocation& invocation) {
    const System& system = invocation.problem().system();
    const std::vector<std::string> names = coordinate_names(system);
    std::map<std::string, double> given;
    read_at_flag(invocation.arguments(), system, given);

    std::vector<double> start = starting_guess(invocation.problem());
    for (std::size_t position = 0; position < names.size(); ++position) {
        if (given.contains(names[position])) {
            start[position] = given[names[position]];
        } else if (!system.unknowns[position].guess) {
            invocation.console().note(
                "an unknown with no guess starts in the middle of its range; --at x=1 gives one");
        }
    }
    return start;
}

/// Opening a GPU takes longer than the one solve.
std::shared_ptr<Device> chosen_device(Invocation& invocation) {
    DeviceChoice choice = invocation.options().device;
    if (!invocation.arguments().has("--backend") || choice.backend != Backend::cuda)
        choice.backend = Backend::cpu;
    std::vector<std::string> notes;
    std::shared_ptr<Device> device = open_device(choice, notes);
    invocation.console().notes(notes);
    return device;
}

std::uint64_t iterations_of(const Trace& trace) {
    return trace.path.empty() ? 0 : trace.path.size() - 1;
}

Json step_json(const TraceStep& step) {
    return Json::Object{{"residual", step.residual},
                        {"step_length", step.step_length},
                        {"order", step.order},
                        {"evaluations", step.evaluations},
                        {"jacobians", step.jacobians}};
}

Json trace_json(const Problem& problem, const Trace& trace, int digits) {
    const auto point = [&](const TraceStep& step) { return point_json(problem.system(), step.x); };
    Json json;
    json.set("unknowns", unknowns_json(problem.system())).set("outcome", name_of(trace.outcome));
    json.set("x", point_json(problem.system(), trace.x)).set("residual", trace.residual);
    json.set("iterations", iterations_of(trace));
    json.set("method", name_of(trace.iteration.method)).set("precision", name_of(trace.iteration.precision));
    if (trace.root) json.set("root", root_json(problem, *trace.root, 0, digits));
    json.set("path", Json::array_of(trace.path, point)).set("steps", Json::array_of(trace.path, step_json));
    return json;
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

const char* outcome_text(const Trace& trace) {
    switch (trace.outcome) {
        case Outcome::root:
            return trace.root ? "reached a root" : "reached a solution that is not isolated";
        case Outcome::outside:
            return "converged to a point that breaks a condition";
        case Outcome::stalled:
            return "stalled at a point that is no root";
        case Outcome::diverged:
            return "diverged";
        case Outcome::singular:
            return "met a singular Jacobian";
        case Outcome::domain:
            return "left the domain of the equations";
        case Outcome::limit:
            break;
    }
    return "ran out of iterations";
}

std::string trace_text(const Problem& problem, const Trace& trace, int digits) {
    std::string text = fmt::format("{}\n{} {} after {}.\n", path_text(problem.system(), trace),
                                   name_of(trace.iteration.method), outcome_text(trace),
                                   counted(iterations_of(trace), "iteration", "iterations"));
    if (trace.outcome != Outcome::root)
        return text + "Try another guess or method, or 'solve', which needs no guess.\n";
    if (!trace.root) return text;

    const RootColumns columns(problem, 0, RootColumns::Style::reading, digits);
    text += '\n';
    for (const RootColumns::Column& column : columns.columns()) {
        if (column.kind == RootColumns::Kind::share) continue;
        const bool is_value =
            column.kind == RootColumns::Kind::unknown || column.kind == RootColumns::Kind::shown;
        text += fmt::format("{}{} {}\n", column.title, is_value ? " =" : ":", column.text(*trace.root));
    }
    return text;
}

void run_trace(Invocation& invocation) {
    const int digits = wanted_digits(invocation);
    const Problem& problem = invocation.problem();
    const std::vector<double> start = chosen_start(invocation);
    const std::shared_ptr<Device> device = chosen_device(invocation);
    const Trace result = trace(*device, problem, invocation.options().iteration, start, invocation.stop());

    if (invocation.wants_json()) {
        invocation.console().print_json(trace_json(problem, result, digits));
    } else {
        invocation.console().print(trace_text(problem, result, digits));
    }
    if (invocation.arguments().has("--csv"))
        write_path_csv(invocation.arguments().text("--csv"), problem.system(), result.path);
}

}  // namespace

Command trace_command() {
    return {.name = "trace",
            .summary = "Solve once from the guess, and print every iterate",
            .run = run_trace,
            .flags = {at_flag("Start an unknown here, in place of its guess"), digits_flag()},
            .ignores = {"--starts", "--sampler", "--seed", "--prove", "--time-limit"}};
}

}  // namespace rootsweep::cli
