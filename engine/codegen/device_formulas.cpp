#include "codegen/device_formulas.hpp"

#include <fmt/core.h>

#include <cmath>

#include "codegen/lowering.hpp"
#include "codegen/statements.hpp"

namespace rootsweep {

System system_of(const Tape& tape, int unknowns, int parameters) {
    System system;
    system.unknowns.resize(unknowns + parameters);
    std::vector<NodeId> copies;
    for (Node step : tape.steps) {
        for (NodeId& arg : step.args) arg = arg == no_node ? no_node : copies[arg];
        if (step.op == Op::parameter) step = {.op = Op::unknown, .immediate = unknowns + step.immediate};
        if (step.op == Op::integral) step.immediate = 0;
        copies.push_back(step.op == Op::literal ? system.graph.literal(tape.literals[step.immediate])
                                                : system.graph.add(step));
    }
    for (const NodeId output : tape.outputs) system.equations.push_back({.residual = copies[output]});
    return system;
}

std::string number_text(double value) {
    if (std::isnan(value)) return "NAN";
    if (std::isinf(value)) return value > 0 ? "INFINITY" : "-INFINITY";
    const std::string digits = fmt::format("{}", value);
    return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

std::string tape_function(std::string_view name, const Tape& tape, int unknowns, int parameters) {
    if (tape.outputs.empty())
        return fmt::format("template <class Real>\nRS_INLINE void {}(const Real*, Real*) {{}}\n", name);

    const Lowered lowered = lower(Problem(system_of(tape, unknowns, parameters)), Method::lm);
    Statements body(lowered.graph, lowered.residuals);
    std::string constants;  // Those that are not finite.
    Evaluator uniforms(lowered.uniforms);
    for (const double value : uniforms({}, {})) constants += "Real(" + number_text(value) + "), ";
    if (!constants.empty()) body.add("[[maybe_unused]] const Real p[] = {" + constants + "};");
    for (std::size_t output = 0; output < lowered.residuals.size(); ++output) {
        body.add(fmt::format("result[{}] = {};", output, body.value(lowered.residuals[output])));
    }
    return fmt::format("template <class Real>\nRS_INLINE void {}(const Real* x, Real* result) {{\n{}}}\n",
                       name, body.text());
}

}  // namespace rootsweep
