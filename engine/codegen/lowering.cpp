#include "codegen/lowering.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "base/errors.hpp"
#include "codegen/event_formulas.hpp"
#include "codegen/formula.hpp"
#include "codegen/methods.hpp"
#include "codegen/switches.hpp"
#include "codegen/weighted_sums.hpp"
#include "expr/operations.hpp"
#include "model/analytic.hpp"

namespace rootsweep {
namespace {

/// Copies expressions to a new graph, cheapening them on the way.
class Rewriter {
public:
    /// The host cannot work out what depends on the `varied` parameters, so that is copied too. With
    /// `factors_last`, numeric factors move to the outside of products, so that a polynomial's terms share
    /// their monomials.
    Rewriter(const Graph& source, Graph& target, const std::vector<NodeId>& outputs,
             const std::vector<NodeId>& varied, bool factors_last, bool takes_square_roots)
        : source_(source),
          target_(target),
          copies_(source.size(), no_node),
          constants_(source.size()),
          divisions_by_(source.size()),
          factors_last_(factors_last),
          takes_square_roots_(takes_square_roots) {
        const std::vector<NodeId> nodes = source.reachable(outputs);
        survey(nodes);
        std::vector<bool> varies(source.size());
        for (const NodeId id : varied) {
            varies[id] = true;
            copies_[id] = uniform(id);
        }
        for (const NodeId id : nodes) {
            if (source.is_constant(id)) constants_[id] = constant_value(id);
            const bool follows = std::ranges::any_of(
                source[id].args, [&](NodeId arg) { return arg != no_node && varies[arg]; });
            if (follows) varies[id] = true;
            if (follows || source.depends_on_unknowns(id) || source.is_in_loop(id))
                copies_[id] = rewrite(source[id]);
        }
    }

    NodeId copy_of(NodeId id) {
        if (id == no_node) return no_node;
        if (copies_[id] == no_node) {
            const bool is_number = source_.is_constant(id) && std::isfinite(constants_[id]);
            copies_[id] = is_number ? target_.number(constants_[id]) : uniform(id);
        }
        return copies_[id];
    }

    const std::vector<NodeId>& uniforms() const { return uniforms_; }

private:
    bool is_sum_of_unknowns(NodeId id) const {
        const Node& node = source_[id];
        return (node.op == Op::add || node.op == Op::subtract) && source_[node.args[0]].op == Op::unknown &&
               source_[node.args[1]].op == Op::unknown;
    }

    void survey(const std::vector<NodeId>& nodes) {
        std::set<NodeId> angles;
        std::set<NodeId> parts;
        for (const NodeId id : nodes) {
            const Node& node = source_[id];
            if (node.op == Op::divide) ++divisions_by_[node.args[1]];
            if ((node.op == Op::sin || node.op == Op::cos) && is_sum_of_unknowns(node.args[0])) {
                angles.insert(node.args[0]);
                parts.insert({source_[node.args[0]].args[0], source_[node.args[0]].args[1]});
            }
        }
        expands_angles_ = angles.size() > parts.size();
    }

    double constant_value(NodeId id) const {
        const Node& node = source_[id];
        if (node.op == Op::literal) return source_.literal_of(id).value;
        if (node.op == Op::pi) return std::numbers::pi;
        if (node.op == Op::integral) return Number::of(source_, id).value;
        const auto arg = [&](int which) {
            return node.args[which] == no_node ? 0 : constants_[node.args[which]];
        };
        return apply_to_doubles(node, arg(0), arg(1), arg(2));
    }

    NodeId uniform(NodeId id) {
        uniforms_.push_back(id);
        return target_.parameter(static_cast<int>(uniforms_.size()) - 1);
    }

    /// A factor that is far from 1 stays where it is, since it may be what keeps a product in range.
    static bool may_move(double factor) { return std::abs(factor) > 0x1p-40 && std::abs(factor) < 0x1p40; }

    NodeId scaled(double factor, NodeId id) {
        return factor == -1 ? target_.apply(Op::negate, id)
                            : target_.apply(Op::multiply, target_.number(factor), id);
    }

    /// Takes a common factor out.
    NodeId sum(Op op, NodeId a, NodeId b) {
        WeightedTerm first = as_weighted_term(target_, a);
        WeightedTerm second = as_weighted_term(target_, b);
        if (op == Op::subtract) second.weight = -second.weight;
        if (std::abs(first.weight) != std::abs(second.weight) || !may_move(first.weight))
            return target_.apply(op, a, b);
        if (first.source > second.source) std::swap(first, second);
        return scaled(first.weight, target_.apply(first.weight == second.weight ? Op::add : Op::subtract,
                                                  first.source, second.source));
    }

    /// Gathers numeric factors, as in 2 * (3 * x).
    NodeId times(NodeId a, NodeId b) {
        if (factors_last_ && !target_.exact_value(a) && !target_.exact_value(b)) {
            const WeightedTerm first = as_weighted_term(target_, a);
            const WeightedTerm second = as_weighted_term(target_, b);
            if (may_move(first.weight) && may_move(second.weight))
                return scaled(first.weight * second.weight,
                              target_.apply(Op::multiply, first.source, second.source));
        }
        if (target_.exact_value(b)) std::swap(a, b);
        const Node inner = target_[b];
        if (const auto outer_factor = target_.exact_value(a); outer_factor && inner.op == Op::multiply) {
            for (const int side : {0, 1}) {
                const double product = *outer_factor * target_.exact_value(inner.args[side]).value_or(0);
                if (std::isnormal(static_cast<float>(product)))
                    return times(target_.number(product), inner.args[1 - side]);
            }
        }
        return target_.apply(Op::multiply, a, b);
    }

    NodeId inverse(NodeId a) { return target_.apply(Op::divide, target_.number(1), a); }

    NodeId power(NodeId base, int exponent) {
        if (exponent == 0) return target_.apply(Op::where_defined, target_.number(1), base);
        if (exponent < 0) return power(inverse(base), -exponent);
        if (exponent == 1) return base;
        if (exponent % 2 == 1) return times(power(base, exponent - 1), base);
        const NodeId half = power(base, exponent / 2);
        return times(half, half);
    }

    NodeId quotient(NodeId numerator, NodeId divisor) {
        const NodeId top = copy_of(numerator);
        if (source_.is_constant(divisor) && std::isnormal(1 / constants_[divisor])) {
            return times(top, target_.number(1 / constants_[divisor]));
        }
        if (divisions_by_[divisor] > 1) return times(top, inverse(copy_of(divisor)));
        return target_.apply(Op::divide, top, copy_of(divisor));
    }

    /// Coupled angles need a sine and a cosine for each unknown, in place of one for each pair.
    NodeId expanded_angle(Op function, const Node& angle) {
        const NodeId a = copy_of(angle.args[0]);
        const NodeId b = copy_of(angle.args[1]);
        const bool is_sine = function == Op::sin;
        const NodeId first = times(target_.apply(function, a), target_.apply(Op::cos, b));
        const NodeId second = times(target_.apply(is_sine ? Op::cos : Op::sin, a), target_.apply(Op::sin, b));
        if (is_sine == (angle.op == Op::add)) return target_.apply(Op::add, first, second);
        if (first < second) return target_.apply(Op::subtract, first, second);
        return target_.apply(Op::negate,
                             target_.apply(Op::subtract, second, first));  // Shared with sin(b - a).
    }

    NodeId rewrite(Node node) {
        const auto [a, b, c] = node.args;
        if (node.op == Op::integer_power) return power(copy_of(a), node.immediate);
        if (node.op == Op::divide) return quotient(a, b);
        if (takes_square_roots_ && node.op == Op::pow && source_.is_constant(b) &&
            std::abs(constants_[b]) < 8 && std::abs(std::fmod(constants_[b], 1)) == 0.5)
            return power(target_.apply(Op::sqrt, copy_of(a)), static_cast<int>(2 * constants_[b]));
        if (expands_angles_ && (node.op == Op::sin || node.op == Op::cos) && is_sum_of_unknowns(a)) {
            return expanded_angle(node.op, source_[a]);
        }
        node.args = {copy_of(a), copy_of(b), copy_of(c)};
        if (node.op == Op::multiply) return times(node.args[0], node.args[1]);
        if (factors_last_ && (node.op == Op::add || node.op == Op::subtract))
            return sum(node.op, node.args[0], node.args[1]);
        const NodeId copy = target_.add(node);
        const Node added = target_[copy];  // A folded exponent may have turned out to be an integer.
        return added.op == Op::integer_power ? power(added.args[0], added.immediate) : copy;
    }

    const Graph& source_;
    Graph& target_;
    std::vector<NodeId> copies_;
    std::vector<double> constants_;
    std::vector<int> divisions_by_;
    std::vector<NodeId> uniforms_;
    bool expands_angles_ = false;
    bool factors_last_;
    bool takes_square_roots_;  // For powers such as -3/2, which forces between bodies have.
};

std::vector<NodeId> start_formulas(const System& system, Graph& graph) {
    std::vector<NodeId> start = system.start;
    start.resize(system.unknowns.size(), no_node);
    std::ranges::replace(start, no_node, graph.number(0));
    return start;
}

NodeId all_conditions(const System& system, Graph& graph) {
    NodeId allowed = graph.number(1);
    for (const NodeId condition : system.conditions) allowed = graph.apply(Op::multiply, allowed, condition);
    return allowed;
}

/// The nodes of `lowered` are still those of `source`.
Lowered rewritten(Lowered lowered, const Graph& source, const std::vector<NodeId>& varied, bool factors_last,
                  Method method) {
    std::vector<NodeId> outputs = lowered.main_outputs();
    for (const std::vector<NodeId>& more : {lowered.residuals, lowered.start, lowered.allowed,
                                            lowered.time_to_switch, lowered.fires, lowered.jump})
        outputs.insert(outputs.end(), more.begin(), more.end());
    Rewriter rewriter(source, lowered.graph, outputs, varied, factors_last, method == Method::flow);
    for (std::vector<NodeId>* nodes : {&lowered.residuals, &lowered.next, &lowered.start, &lowered.allowed,
                                       &lowered.time_to_switch, &lowered.fires, &lowered.jump}) {
        for (NodeId& node : *nodes) node = rewriter.copy_of(node);
    }
    for (JacobianEntry& entry : lowered.jacobian) entry.node = rewriter.copy_of(entry.node);
    lowered.uniforms = make_tape(source, rewriter.uniforms());
    return lowered;
}

bool is_by_imaginary_part(const JacobianEntry& entry) {
    return entry.column % 2 == 1;
}

/// The derivative by an imaginary part is i times that by the real part.
void repeat_columns(Graph& graph, std::vector<JacobianEntry>& jacobian) {
    std::erase_if(jacobian, is_by_imaginary_part);
    for (const auto& [row, column, node] : std::vector(jacobian))
        jacobian.push_back({row ^ 1, column + 1, row % 2 == 0 ? node : graph.apply(Op::negate, node)});
}

}  // namespace

Lowered Lowered::without_repeated_columns() const {
    Lowered lowered = *this;
    if (is_analytic) std::erase_if(lowered.jacobian, is_by_imaginary_part);
    return lowered;
}

std::vector<NodeId> Lowered::main_outputs() const {
    if (!next.empty()) return next;
    std::vector<NodeId> outputs = residuals;
    for (const JacobianEntry& entry : jacobian) outputs.push_back(entry.node);
    return outputs;
}

Lowered lower_outputs(const Problem& problem, const std::vector<NodeId>& outputs) {
    Lowered lowered{.unknowns = problem.unknown_count()};
    Rewriter rewriter(problem.system().graph, lowered.graph, outputs, {}, false, true);
    for (const NodeId output : outputs) lowered.residuals.push_back(rewriter.copy_of(output));
    lowered.uniforms = make_tape(problem.system().graph, rewriter.uniforms());
    return lowered;
}

Lowered lower_with_parameters(const Problem& problem) {
    Graph source = problem.system().graph;
    Lowered lowered{.unknowns = problem.unknown_count(), .jacobian = problem.jacobian()};
    for (const Equation& equation : problem.system().equations)
        lowered.residuals.push_back(equation.residual);
    std::vector<NodeId> parameters(problem.parameters().size());
    for (int position = 0; position < std::ssize(parameters); ++position)
        parameters[position] = source.parameter(position);
    return rewritten(std::move(lowered), source, parameters, false, Method::newton);
}

Lowered lower(const Problem& problem, Method method, std::string_view iteration, std::span<const int> plane) {
    if (problem.system().objective) throw InputError("this is for equations, but the text asks for minima");
    const Needs needs = traits_of(method).needs;
    if (needs != Needs::dense && needs != Needs::formula &&
        problem.equation_count() != problem.unknown_count()) {
        throw InputError(
            fmt::format("this method needs as many equations as unknowns, and there are {} and {}. Use lm",
                        problem.equation_count(), problem.unknown_count()));
    }
    Graph source = problem.system().graph;
    Lowered lowered{.unknowns = problem.unknown_count()};
    for (const Equation& equation : problem.system().equations)
        lowered.residuals.push_back(equation.residual);
    if (needs == Needs::formula) {
        lowered.next = next_point_formula(problem, method, iteration, source);
    } else {
        lowered.jacobian = problem.jacobian();
        // One complex unknown leaves nothing to eliminate.
        lowered.is_analytic = needs == Needs::newton_step && lowered.unknowns > 2 && seems_analytic(problem);
        if (lowered.is_analytic) repeat_columns(source, lowered.jacobian);
    }

    std::vector<NodeId> varied;
    for (const int position : plane) varied.push_back(source.parameter(position));
    const System& system = problem.system();
    if (!plane.empty()) lowered.start = start_formulas(system, source);
    const bool is_dynamical = method == Method::flow || (system.is_map && method == Method::custom);
    if (!plane.empty() || (is_dynamical && !system.conditions.empty()))
        lowered.allowed = {all_conditions(system, source)};
    if (const NodeId time = method == Method::flow ? time_to_switch(system, source) : no_node;
        time != no_node)
        lowered.time_to_switch = {time};
    if (method == Method::flow && !system.events.empty()) {
        EventFormulas events = event_formulas(system, source);
        lowered.fires = {events.fires};
        lowered.jump = std::move(events.after);
    }

    // Moving factors can also undo sharing, and a small system has little to gain.
    constexpr std::size_t most_nodes_left_as_written = 500;
    const auto size_of = [](const Lowered& form) { return form.graph.reachable(form.main_outputs()).size(); };
    Lowered as_written = rewritten(lowered, source, varied, false, method);
    const std::size_t size = size_of(as_written);
    if (size <= most_nodes_left_as_written) return as_written;
    Lowered shared = rewritten(lowered, source, varied, true, method);
    return 10 * size_of(shared) < 9 * size ? std::move(shared) : std::move(as_written);
}

}  // namespace rootsweep
