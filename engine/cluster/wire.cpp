#include "cluster/wire.hpp"

// Structured bindings name every member here, so that one added later cannot be left behind unnoticed.

namespace rootsweep::cluster {
namespace {

void put_graph(Writer& out, const Graph& graph) {
    out.put(graph.size());
    for (NodeId id = 0; id < graph.size(); ++id) {
        out.put(graph[id]);
        if (graph[id].op == Op::literal)
            out.put_all(graph.literal_of(id).value, graph.literal_of(id).decimal);
    }
}

/// The nodes keep their ids, so every rank generates the same code and rounds alike.
Graph get_graph(Reader& in) {
    Graph graph;
    for (NodeId id = 0, size = in.next<NodeId>(); id < size; ++id) {
        const auto node = in.next<Node>();
        Literal literal;
        if (node.op == Op::literal) in.get_all(literal.value, literal.decimal);
        const NodeId added = node.op == Op::literal ? graph.literal(literal) : graph.add(node);
        if (added != id) throw std::logic_error("the equations changed on their way to another rank");
    }
    return graph;
}

}  // namespace

void put_system(Writer& out, const System& system) {
    put_graph(out, system.graph);
    out.put_all(system.unknowns.size(), system.equations.size(), system.parameters.size());
    for (const Unknown& unknown : system.unknowns) {
        const Range& range = unknown.range;
        out.put_all(range.low.value, range.high.value, range.log, unknown.guess, unknown.periodic,
                    unknown.part);
    }
    for (const Equation& equation : system.equations) out.put_all(equation.residual, equation.part);
    out.put_all(system.conditions, system.next, system.start, system.iterations.size());
    for (const auto& [name, next] : system.iterations) out.put_all(name, next);
}

System get_system(Reader& in) {
    System system{.graph = get_graph(in)};
    system.unknowns.resize(in.next<std::size_t>());
    system.equations.resize(in.next<std::size_t>());
    system.parameters.resize(in.next<std::size_t>());
    for (Unknown& unknown : system.unknowns) {
        Range& range = unknown.range;
        in.get_all(range.low.value, range.high.value, range.log, unknown.guess, unknown.periodic,
                   unknown.part);
    }
    for (Equation& equation : system.equations) in.get_all(equation.residual, equation.part);
    in.get_all(system.conditions, system.next, system.start);
    system.iterations.resize(in.next<std::size_t>());
    for (auto& [name, next] : system.iterations) in.get_all(name, next);
    return system;
}

namespace {

void put_iteration(Writer& out, const Iteration& iteration) {
    const auto& [method, precision, tolerance, max_iterations, relaxation, keep_in_box, name, until,
                 attractors] = iteration;
    out.put_all(method, precision, tolerance, max_iterations, relaxation, keep_in_box, name, until,
                attractors);
}

Iteration get_iteration(Reader& in) {
    Iteration iteration;
    auto& [method, precision, tolerance, max_iterations, relaxation, keep_in_box, name, until, attractors] =
        iteration;
    in.get_all(method, precision, tolerance, max_iterations, relaxation, keep_in_box, name, until,
               attractors);
    return iteration;
}

}  // namespace

void put_job(Writer& out, const Job& job) {
    const auto& [iteration, starts, points, labels, regions, wants_fates, wants_endpoints, may_stand_in,
                 watch] = job;
    const auto& [kind, box, seed, grid_points, width, height, x_axis, y_axis, parameters, by_formula, given,
                 stride] = starts;
    const auto& [values, starts_per_point] = points;
    put_iteration(out, iteration);
    out.put_all(parameters, by_formula);
    out.put_all(labels, wants_fates, wants_endpoints, values, starts_per_point);
    out.put_all(kind, box, seed, grid_points, width, height, x_axis, y_axis, given, stride);
    out.put(regions.size());
    for (const auto& [centre, radius, label, takes_unconverged] : regions) {
        out.put_all(centre, radius, label, takes_unconverged);
    }
    out.put(watch != nullptr);
    if (watch == nullptr) return;
    const auto& [is_stiff, rules, axes, traps, trap_axes, cells] = *watch;
    out.put_all(is_stiff, rules, axes, traps, trap_axes, cells);
}

ReceivedJob::ReceivedJob(Reader& in) {
    Starts& starts = job_.starts;
    job_.iteration = get_iteration(in);
    in.get_all(starts.parameters, starts.by_formula);
    in.get_all(job_.labels, job_.wants_fates, job_.wants_endpoints, point_values_,
               job_.points.starts_per_point);
    in.get_all(starts.kind, starts.box, starts.seed, starts.grid_points, starts.width, starts.height,
               starts.x_axis, starts.y_axis, given_, starts.stride);
    regions_.resize(in.next<std::size_t>());
    for (Region& region : regions_)
        in.get_all(region.centre, region.radius, region.label, region.takes_unconverged);
    if (in.next<bool>()) {
        Watch watch;
        in.get_all(watch.is_stiff, watch.rules, watch.axes, watch.traps, watch.trap_axes, watch.cells);
        job_.watch = std::make_shared<const Watch>(std::move(watch));
    }
    starts.given = given_;
    job_.points.values = point_values_;
    job_.regions = regions_;
}

void put_launch(Writer& out, const LaunchResult& launch) {
    const auto& [range, region_hits, outcomes, candidates, candidate_endpoints, fates, endpoints] = launch;
    out.put_all(range, region_hits, outcomes, candidates, candidate_endpoints, fates, endpoints);
}

ReceivedLaunch::ReceivedLaunch(Reader& in) {
    in.get_all(range_, region_hits_, outcomes_, candidates_, candidate_endpoints_, fates_, endpoints_);
}

}  // namespace rootsweep::cluster
