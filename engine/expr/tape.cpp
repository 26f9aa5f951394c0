#include "expr/tape.hpp"

#include <algorithm>
#include <numbers>

#include "expr/operations.hpp"
#include "kernel/quadrature.hpp"

namespace rootsweep {

Tape make_tape(const Graph& graph, std::span<const NodeId> outputs) {
    const std::vector<NodeId> ids = graph.reachable(outputs);
    const auto position = [&](NodeId id) {
        return static_cast<NodeId>(std::lower_bound(ids.begin(), ids.end(), id) - ids.begin());
    };
    Tape tape;
    tape.steps.reserve(ids.size());
    for (const NodeId id : ids) {
        Node step = graph[id];
        for (NodeId& arg : step.args) {
            if (arg != no_node) arg = position(arg);
        }
        if (step.op == Op::literal) {
            step.immediate = static_cast<std::int32_t>(tape.literals.size());
            tape.literals.push_back(graph.literal_of(id));
        }
        if (step.op == Op::integral) {
            step.immediate = static_cast<std::int32_t>(tape.loops.size());
            for (NodeId& member : tape.loops.emplace_back(graph.loop_of(graph[id].args[0])))
                member = position(member);
        }
        tape.steps.push_back(step);
    }
    for (const NodeId output : outputs) tape.outputs.push_back(position(output));
    return tape;
}

Evaluator::Evaluator(const Tape& tape)
    : tape_(&tape), values_(tape.steps.size() + 1), outputs_(tape.outputs.size()) {}

/// With four times the nodes that a kernel starts from, and up to sixteen times its most.
double Evaluator::integrate(const Node& step) {
    constexpr int coarsest = 4;
    constexpr int finest = 11;
    double* const values = values_.data() + 1;
    const auto body = [&](double abscissa, double* integrand) {
        for (const NodeId position : tape_->loops[step.immediate]) {
            const Node& inner = tape_->steps[position];
            const auto [a, b, c] = inner.args;
            values[position] = inner.op == Op::abscissa
                                   ? abscissa
                                   : apply_to_doubles(inner, values[a], values[b], values[c]);
        }
        *integrand = values[step.args[0]];
    };
    double result = 0;
    kernel::integrate<1>(&result, body, coarsest, finest);
    return result;
}

std::span<const double> Evaluator::operator()(std::span<const double> unknowns,
                                              std::span<const double> parameters) {
    double* const values = values_.data() + 1;  // An absent argument, -1, reads the spare first element.
    double* result = values;
    for (const Node& step : tape_->steps) {
        const double a = values[step.args[0]];
        const double b = values[step.args[1]];
        switch (step.op) {
            case Op::literal:
                *result = tape_->literals[step.immediate].value;
                break;
            case Op::unknown:
                *result = unknowns[step.immediate];
                break;
            case Op::parameter:
                *result = parameters[step.immediate];
                break;
            case Op::pi:
                *result = std::numbers::pi;
                break;
            case Op::abscissa:
                *result = 0.5;
                break;
            case Op::integral:
                *result = integrate(step);
                break;
            // The commonest operations skip the table's indirect call.
            case Op::add:
                *result = a + b;
                break;
            case Op::subtract:
                *result = a - b;
                break;
            case Op::multiply:
                *result = a * b;
                break;
            default:
                *result = apply_to_doubles(step, a, b, values[step.args[2]]);
        }
        ++result;
    }
    for (std::size_t output = 0; output < outputs_.size(); ++output) {
        outputs_[output] = values[tape_->outputs[output]];
    }
    return outputs_;
}

}  // namespace rootsweep
