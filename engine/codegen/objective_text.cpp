#include "codegen/objective_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "codegen/kernel_text.hpp"
#include "codegen/lowering.hpp"
#include "codegen/simulation_text.hpp"
#include "codegen/special_text.hpp"
#include "codegen/statements.hpp"
#include "expr/cost.hpp"
#include "kernel/simulation/schedule.hpp"
#include "model/data.hpp"
#include "model/objective.hpp"

namespace rootsweep {
namespace {

/// A GPU reserves three matrices for every thread that it can hold.
constexpr int most_unknowns = 40;
constexpr double most_step_cost = 40'000;
constexpr std::size_t most_constraints = 64;
constexpr std::size_t most_statements = 15'000;

/// The parts that one function of the generated objective visits.
struct Visit {
    std::string_view name;
    Sum sum;
    std::vector<const Summand*> parts;
};

std::vector<Visit> visits_of(const Objective& objective) {
    std::vector<Visit> visits{
        {"descent", Sum::descent}, {"statistics", Sum::statistics}, {"constraint", Sum::exact}};
    for (const Summand& summand : objective.summands) {
        if (objective.simulation) break;
        visits[0].parts.push_back(&summand);
        if (objective.is_fit()) visits[1].parts.push_back(&summand);
    }
    for (const Constraint& constraint : objective.constraints)
        visits[2].parts.push_back(&constraint.function);
    return visits;
}

std::string terms_text(const Graph& graph, const std::string& name, int table, std::size_t columns,
                       const std::vector<NodeId>& outputs) {
    Statements body(graph, outputs);
    for (std::size_t at = 0; at < outputs.size(); ++at)
        body.add(fmt::format("result[{}] = {};", at, body.value(outputs[at])));
    return fmt::format(R"(struct {} {{
    static constexpr int table = {};
    static constexpr int columns = {};
    static constexpr int outputs = {};

    template <class Real>
    static RS_INLINE void evaluate(const Real* x, const Real* p, Real* result) {{
{}    }}
}};

)",
                       name, table, columns, outputs.size(), body.text());
}

std::string facts_text(const Objective& objective, std::size_t uniforms) {
    std::uint64_t linear = 0;
    std::uint64_t equations = 0;
    for (std::size_t i = 0; i < objective.is_linear.size(); ++i)
        linear |= std::uint64_t{objective.is_linear[i] != 0} << i;
    for (std::size_t k = 0; k < objective.constraints.size(); ++k)
        equations |= std::uint64_t{objective.constraints[k].is_equation} << k;
    return fmt::format(R"(    static constexpr int unknowns = {};
    static constexpr int uniforms = {};
    static RS_INLINE constexpr int constraints() {{ return {}; }}
    static RS_INLINE constexpr bool is_equation(int k) {{ return ({}ULL >> k & 1) != 0; }}
    static RS_INLINE constexpr bool is_linear(int i) {{ return ({}ULL >> i & 1) != 0; }}
    static RS_INLINE constexpr bool has_linear() {{ return {}; }}
    static RS_INLINE constexpr bool is_fit() {{ return {}; }}
    static RS_INLINE constexpr bool is_least_squares() {{ return {}; }}
    static RS_INLINE constexpr bool scales_errors() {{ return {}; }}
    static RS_INLINE constexpr bool mixes_errors() {{ return {}; }}
    static RS_INLINE constexpr bool has_kinks() {{ return {}; }}
    static RS_INLINE constexpr bool is_likelihood() {{ return {}; }}
)",
                       objective.unknowns, uniforms, objective.constraints.size(), equations, linear,
                       linear != 0, objective.is_fit(), objective.is_least_squares, objective.scales_errors,
                       objective.mixes_errors, objective.has_kinks, objective.is_likelihood);
}

std::string simulated_kernel_text(const Problem& problem, const Graph& rows, const std::string& parts,
                                  const std::string& members, std::span<const NodeId> outputs) {
    const LoweredSimulation model(*problem.system().objective->simulation);
    std::vector<std::string_view> headers{"kernel/simulation/generated_course.hpp",
                                          "kernel/minima/generated_model.hpp",
                                          "kernel/minima/simulated_model.hpp"};
    add_headers_for(model.lowered.graph, headers);
    return std::string(light_optimisation) + kernel_source_for(problem.system().graph, headers) +
           fmt::format(R"(
namespace rootsweep::kernel {{

{}struct Objective {{
{}}};

{}
}}  // namespace rootsweep::kernel

RS_ENTRY(rootsweep::kernel::Arguments<double>, arguments) {{
    using namespace rootsweep::kernel;
    using Course = GeneratedCourse<Equations, Rates>;
    const Course course{{arguments.starts.uniforms}};
    const Lines lines{{arguments.starts.uniforms}};
    SimulatedModel<GeneratedModel<Objective, double>, Course, Lines> model(arguments, course, lines);
    sweep_minima(model, arguments);
}}
)",
                       parts, members, simulation_text(problem, model, rows, outputs));
}

/// A start's steps vary by far more than this could foresee.
double simulation_cost(const Problem& problem) {
    constexpr double usual_steps = 100;
    constexpr double lanes = 8;
    const Simulation& simulation = *problem.system().objective->simulation;
    const double rows = problem.data() ? static_cast<double>(problem.data()->rows()) : 0;
    const double experiments = simulation.columns.empty() ? 1 : std::sqrt(1 + rows) / 2;
    const double passes = std::ceil(static_cast<double>(1 + simulation.dynamic.size()) / lanes);
    return (rows + usual_steps * experiments) * step_cost(simulation) * passes * lanes;
}

}  // namespace

bool suits_generated_code(const Problem& problem) {
    const Objective& objective = *problem.system().objective;
    std::size_t statements = 0;
    for (const Visit& visit : visits_of(objective)) {
        for (const Summand* part : visit.parts) statements += (*part)[visit.sum].tape.steps.size();
    }
    if (objective.simulation)
        return objective.unknowns <= kernel::most_unknowns_in_a_team &&
               objective.constraints.size() <= most_constraints &&
               step_cost(*objective.simulation) <= most_step_cost;
    return objective.unknowns <= most_unknowns && objective.constraints.size() <= most_constraints &&
           statements <= most_statements;
}

ObjectiveKernel objective_kernel(const Problem& problem, bool single_precision) {
    const Objective& objective = *problem.system().objective;
    const std::vector<Visit> visits = visits_of(objective);
    std::vector<NodeId> outputs;
    for (const Visit& visit : visits) {
        for (const Summand* part : visit.parts)
            outputs.insert(outputs.end(), (*part)[visit.sum].nodes.begin(), (*part)[visit.sum].nodes.end());
    }
    if (objective.simulation)
        std::ranges::copy(simulation_outputs(*objective.simulation), back_inserter(outputs));
    const Lowered lowered = lower_outputs(problem, outputs);

    std::string parts;
    std::string members = facts_text(objective, lowered.uniforms.outputs.size());
    auto next = lowered.residuals.begin();
    int count = 0;
    for (const Visit& visit : visits) {
        members += fmt::format(
            "\n    template <class Visit>\n    static RS_INLINE void each_{}(const Visit& visit) {{\n",
            visit.name);
        for (const Summand* part : visit.parts) {
            const std::string name = fmt::format("Terms{}", count++);
            const auto size = std::ssize((*part)[visit.sum].nodes);
            const std::size_t columns =
                part->table == no_table ? 0 : objective.sources[part->table].names.size();
            parts += terms_text(lowered.graph, name, part->table, columns, {next, next + size});
            members += fmt::format("        visit({}{{}});\n", name);
            next += size;
        }
        members += "    }\n";
    }
    if (objective.simulation)
        return {
            simulated_kernel_text(problem, lowered.graph, parts, members, {next, lowered.residuals.end()}),
            lowered.uniforms};
    return {kernel_source_for(lowered.graph, {"kernel/minima/generated_model.hpp"}, single_precision) +
                fmt::format(R"(
namespace rootsweep::kernel {{

{0}struct Objective {{
{1}}};

}}  // namespace rootsweep::kernel

RS_ENTRY(rootsweep::kernel::Arguments<{2}>, arguments) {{
    using namespace rootsweep::kernel;
    GeneratedModel<Objective, {2}> model(arguments);
    sweep_minima(model, arguments);
}}
)",
                            parts, members, single_precision ? "float" : "double"),
            lowered.uniforms};
}

double descent_cost(const Problem& problem) {
    const Objective& objective = *problem.system().objective;
    if (objective.simulation) return simulation_cost(problem);
    const double n = objective.unknowns;
    // The part that has no rows runs without SIMD, and so does the linear algebra.
    constexpr double scalar_slowdown = 6;
    double cost =
        scalar_slowdown * (100 + n * n * (n / 3 + 6)) * static_cast<double>(1 + objective.constraints.size());
    for (const Summand& summand : objective.summands) {
        const Tape& tape = summand[Sum::descent].tape;
        const double rows = summand.table == no_table || !problem.data()
                                ? scalar_slowdown
                                : static_cast<double>(problem.data()->tables[summand.table].rows);
        cost += rows * (static_cast<double>(tape.steps.size() + tape.outputs.size()) + hidden_cost(tape));
    }
    return cost;
}

}  // namespace rootsweep
