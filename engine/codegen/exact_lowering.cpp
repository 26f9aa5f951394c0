#include "codegen/exact_lowering.hpp"

namespace rootsweep {
namespace {

NodeId power_by_products(Graph& graph, NodeId base, int exponent) {
    if (exponent == 0) return graph.apply(Op::where_defined, graph.number(1), base);
    if (exponent < 0)
        return power_by_products(graph, graph.apply(Op::divide, graph.number(1), base), -exponent);
    if (exponent == 1) return base;
    const NodeId half = power_by_products(graph, base, exponent / 2);
    const NodeId even = graph.apply(Op::multiply, half, half);
    return exponent % 2 == 0 ? even : graph.apply(Op::multiply, even, base);
}

NodeId add_exactly(Graph& graph, const Node& node) {
    if (node.op == Op::integer_power) return power_by_products(graph, node.args[0], node.immediate);
    if (node.op != Op::sin && node.op != Op::cos) return graph.add(node);
    // A network has both sin(a - b) and sin(b - a), and one call serves for the two.
    const Node angle = graph[node.args[0]];
    if (angle.op != Op::subtract || angle.args[0] <= angle.args[1]) return graph.add(node);
    const NodeId mirrored = graph.apply(node.op, graph.apply(Op::subtract, angle.args[1], angle.args[0]));
    return node.op == Op::cos ? mirrored : graph.apply(Op::negate, mirrored);
}

}  // namespace

Lowered lower_exactly(const Problem& problem) {
    Graph source = problem.system().graph;
    Lowered lowered{.unknowns = problem.unknown_count(), .jacobian = problem.jacobian()};
    for (const Equation& equation : problem.system().equations)
        lowered.residuals.push_back(equation.residual);
    std::vector<NodeId> uniforms(problem.parameters().size());
    for (int position = 0; position < std::ssize(uniforms); ++position)
        uniforms[position] = source.parameter(position);

    std::vector<NodeId> copies(source.size(), no_node);
    const auto replace = [&](NodeId& id) {
        if (id == no_node) return;
        if (copies[id] == no_node) {
            copies[id] = lowered.graph.parameter(static_cast<int>(uniforms.size()));
            uniforms.push_back(id);
        }
        id = copies[id];
    };
    for (const NodeId id : source.reachable(lowered.main_outputs())) {
        if (source.is_constant(id)) continue;
        Node node = source[id];
        for (NodeId& argument : node.args) replace(argument);
        copies[id] = add_exactly(lowered.graph, node);
    }
    for (NodeId& residual : lowered.residuals) replace(residual);
    for (JacobianEntry& entry : lowered.jacobian) replace(entry.node);
    lowered.uniforms = make_tape(source, uniforms);
    return lowered;
}

}  // namespace rootsweep
