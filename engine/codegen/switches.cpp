// An integrator sees the rates only at a few points of each step, so it can pass over a pulse without a
// trace. Steps therefore end on each surface g = 0 at which an operation switches. The time to it is Newton's
// estimate -g/g', with g' taken along the flow, and the next step improves on it.
//
// The estimate holds while g is monotonic, so the turning points of the operations within g are surfaces too.
// So are the peaks of what depends on the time alone, such as exp(-(t - 8)^2/w), however smooth it is.
// The conditions of events are read in the same way as the rates.

#include "codegen/switches.hpp"

#include <algorithm>
#include <cfloat>
#include <map>
#include <set>

#include "expr/derivative.hpp"
#include "expr/term.hpp"
#include "model/events.hpp"

namespace rootsweep {
namespace {

/// A step ends this share short of a jump, so that all its stages see one side. A kink it may just pass.
constexpr double margin_before_jump = 0x1p-12;
constexpr double margin_beyond_kink = 0x1p-20;
/// A surface counts as reached within this share of the coordinates' sizes and ranges: no step can come
/// nearer.
constexpr double rounding = 16 * DBL_EPSILON;
constexpr double never = 1e300;
/// From this power on, a sine makes pulses.
constexpr int least_sharpening_power = 4;

struct Surface {
    NodeId gap;
    bool is_at_integers = false;  ///< There is one at each whole value of the gap, and not only at 0.

    bool operator<(const Surface& other) const {
        return std::pair(gap, is_at_integers) < std::pair(other.gap, other.is_at_integers);
    }
};

bool jumps(Op op) {
    return op == Op::sign || op == Op::floor || op == Op::less || op == Op::less_equal;
}

/// Of the equations, and of any further formulas.
std::vector<NodeId> varying_nodes(const System& system, std::vector<NodeId> formulas = {}) {
    for (const Equation& equation : system.equations) formulas.push_back(equation.residual);
    std::vector<NodeId> nodes = system.graph.reachable(formulas);
    std::erase_if(nodes, [&](NodeId id) {
        return !system.graph.depends_on_unknowns(id) || system.graph.is_in_loop(id);
    });
    return nodes;
}

bool is_even(const Node& node) {
    return node.op == Op::cosh || (node.op == Op::multiply && node.args[0] == node.args[1]) ||
           (node.op == Op::integer_power && node.immediate % 2 == 0);
}

bool is_wave(Op op) {
    return op == Op::sin || op == Op::cos;
}

bool is_steep(Op op) {
    return op == Op::exp || op == Op::tanh || op == Op::erf || op == Op::erfc;
}

/// Whether the node may turn the extremes of its argument into pulses.
bool sharpens(const Node& node, NodeId argument) {
    const bool is_high_power =
        node.op == Op::integer_power && (node.immediate < 0 || node.immediate >= least_sharpening_power);
    return is_high_power || is_steep(node.op) || node.op == Op::pow ||
           (node.op == Op::divide && argument == node.args[1]);
}

/// What is known of one node.
struct Role {
    bool is_timed = true;  ///< It depends only on clocks: the unknowns whose rates are constant.
    bool turns = false;    ///< It holds an operation that has a turning point.
    bool is_sharpened = false;
    NodeId is_taken = no_node;  ///< True unless it stands in branches that are not taken.
};

std::vector<Role> roles_from_arguments(const System& system, const std::vector<NodeId>& nodes) {
    const Graph& graph = system.graph;
    std::vector<Role> roles(graph.size());
    for (const NodeId id : nodes) {
        const Node& node = graph[id];
        const auto is_clock = [&](const Equation& equation) {
            return equation.rate_of == node.immediate && !graph.depends_on_unknowns(equation.residual);
        };
        Role& role = roles[id];
        role.is_timed = node.op == Op::unknown ? std::ranges::any_of(system.equations, is_clock)
                                               : node.op != Op::integral;
        role.turns = is_even(node) || is_wave(node.op);
        for (const NodeId argument : node.args) {
            if (argument == no_node) continue;
            role.is_timed = role.is_timed && roles[argument].is_timed;
            role.turns = role.turns || roles[argument].turns;
        }
    }
    return roles;
}

/// The truth of either, where `a` may be absent.
NodeId either(Graph& graph, NodeId a, NodeId b) {
    if (a == no_node || a == b || graph.exact_value(b) == 1.0) return b;
    return graph.apply(Op::select, a, graph.number(1), b);
}

struct Use {
    bool may_jump = false;
    NodeId is_taken = no_node;
};

std::map<Surface, Use> find_surfaces(const System& system, Graph& graph) {
    std::vector<NodeId> conditions;
    std::set<NodeId> crossings;
    for (const TimeEvent& event : system.events) {
        conditions.push_back(event.condition);
        for (const NodeId crossing : crossings_of(system, event)) crossings.insert(crossing);
    }
    const std::vector<NodeId> nodes = varying_nodes(system, conditions);
    std::vector<Role> roles = roles_from_arguments(system, nodes);
    const NodeId zero = graph.number(0);
    const NodeId one = graph.number(1);
    for (const Equation& equation : system.equations) roles[equation.residual].is_taken = one;
    for (const NodeId condition : conditions) roles[condition].is_taken = one;
    std::map<Surface, Use> surfaces;
    for (auto id = nodes.rbegin(); id != nodes.rend(); ++id) {
        const Node node = graph[*id];
        const Op op = node.op;
        const Role role = roles[*id];
        if (op == Op::unknown || role.is_taken == no_node) continue;
        const Term a(graph, node.args[0]);
        const bool is_jump = jumps(op) || crossings.contains(*id);
        const auto add = [&](Term gap, bool is_at_integers = false) {
            Use& use = surfaces[{gap.id(), is_at_integers}];
            use = {use.may_jump || is_jump, either(graph, use.is_taken, role.is_taken)};
        };
        const bool is_switch = is_jump || op == Op::abs || op == Op::min || op == Op::max;
        if (is_switch) {
            add(node.args[1] == no_node ? a : a - Term(graph, node.args[1]), op == Op::floor);
        } else if ((is_even(node) && role.is_sharpened) || (is_steep(op) && role.is_timed && !role.turns)) {
            add(a);
        } else if (is_wave(op) && role.is_sharpened) {
            add(2 * a / a.pi(), true);
        }
        for (int place = 0; place < 3 && node.args[place] != no_node; ++place) {
            Role& inner = roles[node.args[place]];
            inner.is_sharpened = inner.is_sharpened || is_switch || role.is_sharpened ||
                                 (inner.is_timed && sharpens(node, node.args[place]));
            NodeId is_taken = role.is_taken;
            if (op == Op::select && place > 0) {
                const NodeId branch =
                    graph.apply(Op::select, a.id(), place == 1 ? one : zero, place == 1 ? zero : one);
                is_taken = graph.apply(Op::select, is_taken, branch, zero);
            }
            inner.is_taken = either(graph, inner.is_taken, is_taken);
        }
    }
    return surfaces;
}

}  // namespace

NodeId time_to_switch(const System& system, Graph& graph) {
    const std::map<Surface, Use> surfaces = find_surfaces(system, graph);
    if (surfaces.empty()) return no_node;
    const Term zero(graph, graph.number(0));
    std::vector<NodeId> gaps;
    gaps.reserve(surfaces.size());
    for (const auto& [surface, use] : surfaces) gaps.push_back(surface.gap);
    // An algebraic unknown has no rate. What it moves is left to the control of the error.
    std::vector<NodeId> unknowns;
    std::vector<NodeId> rates;
    for (const Equation& equation : system.equations) {
        if (!equation.rate_of) continue;
        unknowns.push_back(graph.unknown(*equation.rate_of));
        rates.push_back(equation.residual);
    }
    std::vector<Term> speeds(gaps.size(), zero);
    std::vector<Term> blurs(gaps.size(), zero);
    for (const auto& [row, column, node] : jacobian(graph, gaps, unknowns)) {
        const Term slope(graph, node);
        const Term size = apply(Op::abs, Term(graph, unknowns[column]));
        const Unknown& unknown = system.unknowns[graph[unknowns[column]].immediate];
        const bool has_width = !unknown.range.log && !unknown.range_is_assumed;
        speeds[row] = speeds[row] + slope * Term(graph, rates[column]);
        blurs[row] = blurs[row] +
                     apply(Op::abs, slope) * (rounding * ((has_width ? unknown.range.width() : 0) + size));
    }

    Term soonest = zero.number(never);
    for (std::size_t row = 0; const auto& [surface, use] : surfaces) {
        const Term gap(graph, surface.gap);
        const Term speed = speeds[row];
        const Term blur = blurs[row++];
        if (speed.is_zero()) continue;
        const Term along = apply(Op::sign, speed) * gap;
        const Term ahead = surface.is_at_integers ? 1 + apply(Op::floor, along + blur) - along : -along;
        const Term time =
            (use.may_jump ? 1 - margin_before_jump : 1 + margin_beyond_kink) * ahead / apply(Op::abs, speed);
        const Term far = zero.number(never);
        soonest = apply(Op::min, soonest,
                        select({graph, use.is_taken},
                               select(apply(Op::less, blur, ahead), select(speed, time, far), far), far));
    }
    return soonest.id();
}

bool has_jumps(const System& system) {
    return std::ranges::any_of(varying_nodes(system), [&](NodeId id) { return jumps(system.graph[id].op); });
}

}  // namespace rootsweep
