#include "model/constants.hpp"

#include <algorithm>
#include <cmath>

#include "model/assumed_ranges.hpp"

namespace rootsweep {
namespace {

/// A constant that follows parameters gets this much room, since a slider or a table may set them to
/// anything.
constexpr double room_to_follow = 1000;
/// So many values of each span are tried. The room covers what lies between them.
constexpr int samples = 33;

/// Copies `node` with each unknown as `copies` has it. Those of all other nodes are remembered there too.
NodeId copy_of(NodeId node, Graph& graph, std::vector<NodeId>& copies) {
    if (!graph.depends_on_unknowns(node)) return node;
    for (std::vector<NodeId> pending{node}; !pending.empty();) {
        const NodeId id = pending.back();
        Node copy = graph[id];
        for (NodeId& argument : copy.args) {
            if (argument == no_node || !graph.depends_on_unknowns(argument)) continue;
            if (copies[argument] == no_node) pending.push_back(argument);
            argument = copies[argument];
        }
        if (pending.back() != id) continue;
        pending.pop_back();
        if (copies[id] == no_node) copies[id] = copy == graph[id] ? id : graph.add(copy);
    }
    return copies[node];
}

std::vector<double> starting_values(const System& system) {
    std::vector<double> values;
    for (const Parameter& parameter : system.parameters) values.push_back(parameter.value.value);
    return values;
}

void fit_range(System& system, const Constant& constant, std::span<const ParameterSpan> spans) {
    Range& range = system.unknowns[constant.unknown].range;
    const bool follows = !system.graph.is_constant(constant.value);
    const Tape tape = make_tape(system.graph, {&constant.value, 1});
    Evaluator evaluate(tape);
    std::vector<double> values = starting_values(system);
    widen(range, evaluate({}, values).front(), follows ? room_to_follow : 1);
    for (int point = 0; follows && !spans.empty() && point < std::pow(samples, spans.size()); ++point) {
        int rest = point;
        for (const auto& [parameter, span] : spans) {
            const double share = rest % samples / (samples - 1.0);
            values[parameter] = span.log ? span.low.value * std::pow(span.high.value / span.low.value, share)
                                         : std::lerp(span.low.value, span.high.value, share);
            rest /= samples;
        }
        widen(range, evaluate({}, values).front(), room_to_follow);
    }
}

}  // namespace

const Constant* constant_of(const System& system, int unknown) {
    const auto found = std::ranges::find(system.constants, unknown, &Constant::unknown);
    return found == system.constants.end() ? nullptr : &*found;
}

void apply_constants(System& system, std::span<const ParameterSpan> spans) {
    if (system.constants.empty()) return;
    Graph& graph = system.graph;
    std::vector<NodeId>& written = system.written_residuals;
    while (written.size() < system.equations.size())
        written.push_back(system.equations[written.size()].residual);
    std::vector<NodeId> copies(graph.size(), no_node);
    for (Constant& constant : system.constants) {
        constant.value = copies[graph.unknown(constant.unknown)] = copy_of(constant.written, graph, copies);
        fit_range(system, constant, spans);
    }
    for (std::size_t row = 0; row < written.size(); ++row) {
        // An equation among constants alone keeps its slopes, by which its rounding error is judged.
        const NodeId residual = copy_of(written[row], graph, copies);
        system.equations[row].residual = graph.depends_on_unknowns(residual) ? residual : written[row];
    }
    for (const Constant& constant : system.constants)
        system.equations[constant.equation].residual =
            graph.apply(Op::subtract, graph.unknown(constant.unknown), constant.value);
}

bool vary_constant(System& system, std::string_view name) {
    for (Constant& constant : system.constants) {
        const Unknown& unknown = system.unknowns[constant.unknown];
        if (unknown.name != name || unknown.part != Part::whole || !constant.is_settable) continue;
        const Tape tape = make_tape(system.graph, {&constant.value, 1});
        const Number start{Evaluator(tape)({}, starting_values(system)).front()};
        constant.written = system.graph.parameter(static_cast<int>(system.parameters.size()));
        constant.is_settable = false;
        system.parameters.push_back({unknown.name, start, std::nullopt, unknown.line});
        return true;
    }
    return false;
}

}  // namespace rootsweep
