#include "expr/derivative.hpp"

#include "base/errors.hpp"
#include "base/interruption.hpp"
#include "expr/operations.hpp"
#include "expr/tape.hpp"

namespace rootsweep {
namespace {

constexpr NodeId most_nodes_with_derivatives = 8'000'000;

}  // namespace

std::vector<JacobianEntry> jacobian(Graph& graph, std::span<const NodeId> outputs,
                                    std::span<const NodeId> inputs) {
    // Forward mode, since reverse mode would multiply the undefined untaken branch of a select by zero.
    const std::vector<NodeId> ids = graph.reachable(outputs);
    const Tape tape = make_tape(graph, outputs);
    const NodeId zero = graph.number(0);
    const NodeId one = graph.number(1);
    std::vector<NodeId> slopes(ids.size());
    const auto value = [&](NodeId step) { return Term(graph, step == no_node ? zero : ids[step]); };
    const auto slope = [&](NodeId step) { return Term(graph, step == no_node ? zero : slopes[step]); };

    std::vector<JacobianEntry> entries;
    for (int column = 0; column < std::ssize(inputs); ++column) {
        checkpoint();
        for (NodeId step = 0; step < std::ssize(ids); ++step) {
            const Node& node = tape.steps[step];
            const auto [a, b, c] = node.args;
            if (slope(a).id() == zero && slope(b).id() == zero && slope(c).id() == zero) {
                slopes[step] = ids[step] == inputs[column] ? one : zero;
                continue;
            }
            const Chain chain{value(step), value(a), value(b), value(c),
                              slope(a),    slope(b), slope(c), node.immediate};
            slopes[step] = chain_rule(node.op, chain).id();
        }
        if (graph.size() > most_nodes_with_derivatives) {
            throw InputError(
                "the derivatives of this system need more than 8,000,000 operations. Use fewer unknowns or "
                "shorter equations");
        }
        for (int row = 0; row < std::ssize(outputs); ++row) {
            const NodeId entry = slopes[tape.outputs[row]];
            if (entry != zero) entries.push_back({row, column, entry});
        }
    }
    return entries;
}

NodeId derivative(Graph& graph, NodeId output, NodeId input) {
    const std::vector<JacobianEntry> entries = jacobian(graph, {&output, 1}, {&input, 1});
    return entries.empty() ? graph.number(0) : entries.front().node;
}

}  // namespace rootsweep
