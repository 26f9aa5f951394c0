#include "roots/judge/switching_surfaces.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "expr/special/special.hpp"
#include "numeric/rewrite.hpp"

namespace rootsweep {
namespace {

bool compares(Op op) {
    return operation(op).kink == kernel::Kink::at_tie;
}

/// The closed or the open ends of a function's domain.
void add_edges(const Graph& graph, NodeId id, bool closed, std::vector<SwitchingSurface>& surfaces) {
    if (graph[id].op == Op::special && special::has_edge(graph[id], !closed)) surfaces.push_back({id, 0});
    const std::optional<kernel::Traits>& traits = operation(graph[id].op).traits;
    if (!traits) return;
    if (traits->shape == (closed ? kernel::Shape::steep_at_zero : kernel::Shape::tangent))
        surfaces.push_back({id, 0});
    if (traits->domain.closed != closed) return;
    if (traits->domain.has_low) surfaces.push_back({id, traits->domain.low});
    if (traits->domain.has_high) surfaces.push_back({id, traits->domain.high});
}

/// The nodes of the equations that depend on an unknown.
std::vector<NodeId> varying_nodes(const System& system) {
    std::vector<NodeId> nodes = system.graph.reachable(residuals_of(system));
    std::erase_if(nodes, [&](NodeId id) {
        return !system.graph.depends_on_unknowns(id) || system.graph.is_in_loop(id);
    });
    return nodes;
}

/// Zero on the surface. `node` is the surface's operation, with its arguments in `graph`.
NodeId gap(Graph& graph, const Node& node, double edge) {
    if (node.op == Op::special) return special::edge_of(graph, node).gap;
    if (node.op == Op::divide) return node.args[1];
    if (node.op == Op::tan) return graph.apply(Op::cos, node.args[0]);
    if (node.op == Op::hypot) {
        return graph.apply(Op::add, graph.integer_power(node.args[0], 2),
                           graph.integer_power(node.args[1], 2));
    }
    return graph.apply(Op::subtract, node.args[0], compares(node.op) ? node.args[1] : graph.number(edge));
}

NodeId value_on_seam(Graph& graph, Node node, double edge) {
    if (node.op == Op::special) return graph.number(special::edge_of(graph, node).value.value());
    if (node.op == Op::min || node.op == Op::max) return node.args[0];
    if (compares(node.op)) return graph.number(node.op == Op::less ? 0 : 1);
    if (edge == 0) return graph.number(0);
    node.args[0] = graph.number(edge);
    return graph.add(node);
}

}  // namespace

std::vector<SwitchingSurface> switching_surfaces_of(const Problem& problem) {
    const Graph& graph = problem.system().graph;
    std::vector<SwitchingSurface> surfaces;
    for (const NodeId id : varying_nodes(problem.system())) {
        const Op op = graph[id].op;
        const bool at_zero = operation(op).kink == kernel::Kink::at_zero &&
                             (op != Op::pow || graph.depends_on_unknowns(graph[id].args[0]));
        if (at_zero || compares(op)) surfaces.push_back({id, 0});
        add_edges(graph, id, true, surfaces);
    }
    return surfaces;
}

std::vector<SwitchingSurface> poles_of(const Problem& problem) {
    const Graph& graph = problem.system().graph;
    std::vector<SwitchingSurface> poles;
    for (const NodeId id : varying_nodes(problem.system())) {
        const Node& node = graph[id];
        const Op op = node.op;
        if ((op == Op::integer_power && node.immediate < 0) ||
            (op == Op::divide && graph.depends_on_unknowns(node.args[1]))) {
            poles.push_back({id, 0});
        }
        add_edges(graph, id, false, poles);
    }
    return poles;
}

std::vector<SwitchingSurface> switching_surfaces_near(const Problem& problem, std::span<const double> x,
                                                      std::span<const double> scales, double distance) {
    const std::vector<SwitchingSurface> surfaces = switching_surfaces_of(problem);
    if (surfaces.empty()) return {};
    Graph graph = problem.system().graph;
    std::vector<NodeId> gaps;
    gaps.reserve(surfaces.size());
    for (const SwitchingSurface& surface : surfaces)
        gaps.push_back(gap(graph, Node(graph[surface.node]), surface.edge));
    const Tape tape = make_tape(graph, gaps);
    Evaluator evaluate(tape);

    // A surface is as far away as its gap, over how much the gap changes across the neighbourhood.
    std::vector<double> point(x.begin(), x.end());
    const std::span<const double> values = evaluate(point, problem.parameter_values());
    const std::vector<double> centre(values.begin(), values.end());
    std::vector<double> change(surfaces.size());
    for (std::size_t i = 0; i < point.size(); ++i) {
        for (const double side : {-distance, distance}) {
            point[i] = x[i] + side * scales[i];
            const std::span<const double> beside = evaluate(point, problem.parameter_values());
            for (std::size_t k = 0; k < surfaces.size(); ++k) {
                change[k] = std::fmax(change[k], std::abs(beside[k] - centre[k]));
            }
        }
        point[i] = x[i];
    }
    std::vector<std::size_t> order(surfaces.size());
    std::iota(order.begin(), order.end(), 0);
    const auto remoteness = [&](std::size_t k) {
        return centre[k] == 0 ? 0 : std::abs(centre[k]) / change[k];
    };
    std::erase_if(order, [&](std::size_t k) { return !(remoteness(k) <= 1); });
    std::stable_sort(order.begin(), order.end(),
                     [&](std::size_t a, std::size_t b) { return remoteness(a) < remoteness(b); });
    std::vector<SwitchingSurface> near;
    near.reserve(order.size());
    for (const std::size_t k : order) near.push_back(surfaces[k]);
    return near;
}

Problem along(const Problem& problem, std::span<const SwitchingSurface> surfaces) {
    System system = bare_copy(problem.system());
    std::vector<Equation> gaps;
    rewrite(system, [&](NodeId id, const Node& node) {
        const auto surface = std::ranges::find(surfaces, id, &SwitchingSurface::node);
        if (surface == surfaces.end()) return no_node;
        gaps.push_back({.residual = gap(system.graph, node, surface->edge)});
        return value_on_seam(system.graph, node, surface->edge);
    });
    system.equations.insert(system.equations.begin(), gaps.begin(), gaps.end());
    return Problem(std::move(system)).with_parameters(problem.parameters());
}

Problem surface_of(const Problem& problem, const SwitchingSurface& surface) {
    System system = bare_copy(problem.system());
    const NodeId residual = gap(system.graph, problem.system().graph[surface.node], surface.edge);
    system.equations = {Equation{.residual = residual}};
    return Problem(std::move(system)).with_parameters(problem.parameters());
}

}  // namespace rootsweep
