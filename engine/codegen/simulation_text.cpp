#include "codegen/simulation_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codegen/device_formulas.hpp"
#include "codegen/kernel_text.hpp"
#include "codegen/statements.hpp"
#include "expr/cost.hpp"
#include "kernel/minima/layout.hpp"

namespace rootsweep {
namespace {

using Operation = ShiftedElimination::Operation;

std::vector<int> masses_of(const System& model) {
    std::vector<int> masses;
    for (const Equation& equation : model.equations) masses.push_back(equation.rate_of ? 1 : 0);
    return masses;
}

/// "i == 2 || i == 5"
std::string membership(const std::vector<int>& positions) {
    return positions.empty() ? "false" : fmt::format("i == {}", fmt::join(positions, " || i == "));
}

/// On the variables `{prefix}0` and so on, with `left` spelled by its own pattern.
std::string operations_text(const std::vector<Operation>& operations, char prefix, std::string_view left) {
    std::string text;
    for (const Operation& operation : operations) {
        const std::string factor = fmt::format(fmt::runtime(left), operation.left);
        text += operation.left < 0
                    ? fmt::format("        {0}{1} = reciprocal({0}{1});\n", prefix, operation.target)
                : operation.right < 0
                    ? fmt::format("        {0}{1} = {0}{1} * {2};\n", prefix, operation.target, factor)
                    : fmt::format("        {0}{1} = {0}{1} - {2} * {0}{3};\n", prefix, operation.target,
                                  factor, operation.right);
    }
    return text;
}

/// A Jacobian that is infinite, as that of a root is at zero, is left out for that step.
std::string factor_text(const LoweredSimulation& model) {
    const ShiftedElimination& elimination = model.elimination;
    std::vector<std::string> entries(elimination.size, "Real(0.0)");
    for (std::size_t at = 0; at < elimination.entries.size(); ++at) {
        entries[elimination.entries[at]] = has_roots(model.lowered.graph)
                                               ? fmt::format("-finite_or_zero(jacobian[{}])", at)
                                               : fmt::format("-jacobian[{}]", at);
    }
    std::string text;
    for (int at = 0; at < elimination.size; ++at) {
        const bool is_shifted = at < std::ssize(model.masses) && model.masses[at] != 0;
        text += fmt::format("        Real a{} = {}{};\n", at, entries[at], is_shifted ? " + shift" : "");
    }
    text += operations_text(elimination.factoring, 'a', "a{}");
    for (int at = 0; at < elimination.size; ++at) text += fmt::format("        factors[{0}] = a{0};\n", at);
    return text;
}

std::string solve_text(const LoweredSimulation& model) {
    std::string text;
    for (int i = 0; i < model.lowered.unknowns; ++i)
        text += fmt::format("        Real b{0} = right[{0}];\n", i);
    text += operations_text(model.elimination.solving, 'b', "factors[{}]");
    for (int i = 0; i < model.lowered.unknowns; ++i)
        text += fmt::format("        solution[{0}] = b{0};\n", i);
    return text;
}

std::string rates_text(const Problem& problem, const LoweredSimulation& model, const Graph& rows,
                       std::span<const NodeId> parameters) {
    const Simulation& simulation = *problem.system().objective->simulation;
    const int inputs = static_cast<int>(simulation.model.parameters.size());
    std::vector<int> algebraic;
    for (int i = 0; i < std::ssize(model.masses); ++i) {
        if (model.masses[i] == 0) algebraic.push_back(i);
    }
    Statements given(rows, {parameters.begin(), parameters.end()});
    for (std::size_t at = 0; at < parameters.size(); ++at)
        given.add(fmt::format("result[{}] = Real({});", at, given.value(parameters[at])));
    std::string visits;
    for (const int state : simulation.observed) visits += fmt::format("        visit(x[{}]);\n", state);
    return tape_function("model_uniforms", model.lowered.uniforms, 0, inputs) +
           tape_function("model_start", model.start, 0, inputs) +
           fmt::format(R"(
struct Rates {{
    static constexpr int unknowns = {}, dynamic = {}, columns = {}, inputs = {}, observed = {}, factors = {};
    static constexpr bool starts_steady = {}, has_clock = {}, has_algebraic = {}, has_roots = {};
    static constexpr bool has_forcings = {};
    static RS_INLINE constexpr double mass(int i) {{ return {} ? 0 : 1; }}

    template <class Real>
    static RS_INLINE void parameters(const double* p, Real* result) {{
{}    }}

    template <class Real>
    static RS_INLINE void prepare(const Real* inputs, Real* uniforms, Real* start) {{
        model_uniforms(inputs, uniforms);
        model_start(inputs, start);
    }}

    template <class Real>
    static RS_INLINE void factor(const Real* jacobian, const Real& shift, Real* factors) {{
{}    }}

    template <class Real>
    static RS_INLINE void solve(const Real* factors, const Real* right, Real* solution) {{
{}    }}

    template <class Real, class Visit>
    static RS_INLINE void each_observed(const Real* x, const Visit& visit) {{
{}    }}
}};
)",
                       problem.unknown_count(), simulation.dynamic.size(), simulation.settings(), inputs,
                       simulation.observed.size(), model.elimination.size, simulation.starts_steady,
                       simulation.has_clock, !algebraic.empty(), has_roots(problem.system().graph),
                       !simulation.forcings.empty(), membership(algebraic), given.text(), factor_text(model),
                       solve_text(model), visits);
}

std::string lines_text(const Problem& problem, const Graph& rows, std::span<const NodeId> outputs) {
    const Simulation& simulation = *problem.system().objective->simulation;
    const Objective& objective = simulation.by_states;
    std::string tables;
    std::string cells;
    std::string whole;
    std::string inner;
    std::size_t most_cells = 0;
    for (int at = 0; const Summand& part : objective.summands) {
        const std::size_t count = part.table == no_table ? 0 : objective.sources[part.table].names.size();
        most_cells = std::max(most_cells, count);
        tables += fmt::format("part == {} ? {} : ", at, part.table);
        cells += fmt::format("part == {} ? {} : ", at, count);
        const std::vector<NodeId> nodes(outputs.begin(),
                                        outputs.begin() + std::ssize(part[Sum::descent].nodes));
        outputs = outputs.subspan(nodes.size());
        Statements row(rows, nodes);
        Statements inner_row(rows, nodes);
        for (const RowTerm& term : row_terms(simulation, part, problem.system().graph)) {
            const std::string value = row.value(nodes[term.output]);
            row.add(term.i < 0   ? fmt::format("assembly.add_value({});", value)
                    : term.j < 0 ? fmt::format("assembly.add_slope({}, {});", term.i, value)
                                 : fmt::format("assembly.add_curvature({}, {}, {});", term.i, term.j, value));
            if (term.inner >= 0)
                inner_row.add(
                    fmt::format("sums[{}] += {};", term.inner, inner_row.value(nodes[term.output])));
        }
        whole += fmt::format("        if (part == {}) {{\n{}        }}\n", at, row.text());
        inner += fmt::format("        if (part == {}) {{\n{}        }}\n", at, inner_row.text());
        ++at;
    }
    const auto room = [](const std::vector<int>& items) { return std::max<std::size_t>(items.size(), 1); };
    return fmt::format(R"(
struct Lines {{
    using Real = double;
    static constexpr int most_dynamic = {}, most_inner = {}, most_observed = {};
    const double* p;

    static RS_INLINE constexpr int inner() {{ return {}; }}
    static RS_INLINE constexpr bool is_inner(int i) {{ return {}; }}
    static RS_INLINE constexpr int parts() {{ return {}; }}
    static RS_INLINE constexpr int table(int part) {{ return {}0; }}
    static RS_INLINE constexpr int cells(int part) {{ return {}0; }}
    static RS_INLINE Array<double, {}> inputs() {{ return {{}}; }}

    template <class Assembly>
    RS_INLINE void add_row(int part, const double* x, Assembly& assembly) const {{
{}    }}

    RS_INLINE void add_inner(int part, const double* x, double* sums) const {{
{}    }}
}};
)",
                       room(simulation.dynamic), room(simulation.inner), room(simulation.observed),
                       simulation.inner.size(), membership(simulation.inner), objective.summands.size(),
                       tables, cells, objective.unknowns + most_cells, whole, inner);
}

}  // namespace

LoweredSimulation::LoweredSimulation(const Simulation& simulation)
    : lowered(lower(Problem(simulation.model), Method::flow)),
      start(make_tape(simulation.model.graph, simulation.model.start)),
      masses(masses_of(simulation.model)),
      elimination(lowered, masses) {}

std::vector<RowTerm> row_terms(const Simulation& simulation, const Summand& part, const Graph& graph) {
    const int n = simulation.by_states.unknowns;
    const int count = static_cast<int>(simulation.inner.size());
    std::vector<int> places(n, -1);
    for (int k = 0; k < count; ++k) places[simulation.inner[k]] = k;
    std::vector<RowTerm> terms{{.inner = 0}};
    for (int i = 0; i < n; ++i) {
        terms.push_back({1 + i, i, -1, places[i] < 0 ? -1 : 1 + places[i]});
        for (int j = 0; j <= i; ++j) {
            const bool is_inner = places[i] >= 0 && places[j] >= 0;
            terms.push_back({1 + n + kernel::packed(i, j), i, j,
                             is_inner ? 1 + count + kernel::packed(places[i], places[j]) : -1});
        }
    }
    std::erase_if(terms, [&](const RowTerm& term) {
        return graph.exact_value(part[Sum::descent].nodes[term.output]) == 0.0;
    });
    return terms;
}

bool has_roots(const Graph& graph) {
    return graph.holds(Op::pow) || graph.holds(Op::sqrt) || graph.holds(Op::cbrt) || graph.holds(Op::hypot);
}

std::vector<NodeId> simulation_outputs(const Simulation& simulation) {
    std::vector<NodeId> outputs = simulation.parameters;
    for (const Summand& part : simulation.by_states.summands)
        outputs.insert(outputs.end(), part[Sum::descent].nodes.begin(), part[Sum::descent].nodes.end());
    return outputs;
}

std::string simulation_text(const Problem& problem, const LoweredSimulation& model, const Graph& rows,
                            std::span<const NodeId> outputs) {
    const std::size_t parameters = problem.system().objective->simulation->parameters.size();
    return equations_text(model.lowered, Method::flow) +
           rates_text(problem, model, rows, outputs.first(parameters)) +
           lines_text(problem, rows, outputs.subspan(parameters));
}

double step_cost(const Simulation& simulation) {
    // Six stages and a Jacobian, and for each state the sums of the stages and a sparse elimination.
    constexpr double evaluations = 8;
    constexpr double operations_a_state = 120;
    std::vector<NodeId> rates;
    for (const Equation& equation : simulation.model.equations) rates.push_back(equation.residual);
    const Tape tape = make_tape(simulation.model.graph, rates);
    return evaluations * (static_cast<double>(tape.steps.size()) + hidden_cost(tape)) +
           operations_a_state * static_cast<double>(rates.size());
}

}  // namespace rootsweep
