// The Expander's `diff`.

#include <algorithm>

#include "expr/derivative.hpp"
#include "expr/jumps.hpp"
#include "language/meaning/expander.hpp"
#include "model/limits.hpp"

namespace rootsweep::language {

/// In `let g(u) = diff(f(u), u)`, u may be any expression. A placeholder stands in for it while f(u) is
/// expanded and differentiated.
void Expander::step_diff(Frame& frame) {
    const Syntax& node = *frame.node;
    const Syntax& variable = *node.arguments[1];
    const Binding* binding = find_binding(variable);
    if (frame.stage == 0 && binding) {
        constexpr int first_placeholder = 1 << 20;  // Placeholders are unknowns from this position on.
        const int position = first_placeholder + 2 * open_placeholders_++;
        const NodeId imaginary = binding->value.is_complex() ? graph_.unknown(position + 1) : no_node;
        bindings_.push_back({variable.text, {graph_.unknown(position), imaginary}});
    }
    if (frame.stage < node.arguments.size()) return descend(node.arguments[frame.stage++]);

    const long long order = node.arguments.size() == 3 ? to_whole(pop(), node.arguments[2]->span) : 1;
    if (order < 0 || order > limits::nesting)
        fail(node.span, "the order of a derivative must lie between 0 and {}", limits::nesting);
    const Value leaf = single(pop(), variable.span);
    const Op op = graph_[leaf.re].op;
    if ((op != Op::unknown && op != Op::parameter) ||
        (variable.kind != Syntax::Kind::name && variable.kind != Syntax::Kind::element)) {
        fail(variable.span,
             "'diff' differentiates by an unknown, a parameter or a function's argument. Name one here");
    }
    Value result = differentiate(single(pop(), node.arguments[0]->span), leaf.re, order, node.span);
    if (binding) {
        bindings_.pop_back();
        --open_placeholders_;
        const Value actual = single(find_binding(variable)->value, variable.span);
        const auto replace = [&](NodeId id) {
            return id == leaf.re ? actual.re : id == leaf.im ? actual.im : id;
        };
        const NodeId size_before = graph_.size();
        derivative_nodes_ +=
            limits::derivative_nodes;  // The copy belongs to the derivative, whatever its size.
        result = {substitute(result.re, replace, node.span),
                  result.is_complex() ? substitute(result.im, replace, node.span) : no_node};
        derivative_nodes_ += graph_.size() - size_before - limits::derivative_nodes;
    }
    finish(result);
}

/// Along the real axis, which for a holomorphic function is its complex derivative.
Value Expander::differentiate(Value value, NodeId leaf, long long order, Span span) {
    for (; order > 0; --order) {
        std::vector<NodeId> parts{value.re};
        if (value.is_complex()) parts.push_back(value.im);
        spend(2 * graph_.reachable(parts).size(), span);
        if (std::ranges::any_of(parts, [&](NodeId part) { return has_moving_jump(graph_, part, leaf); })) {
            fail(span,
                 "an integrand here has a jump that moves, at a place that cannot be solved for. Split the "
                 "integral there");
        }
        const NodeId size_before = graph_.size();
        std::array<NodeId, 2> slopes{graph_.number(0), value.is_complex() ? graph_.number(0) : no_node};
        try {
            for (const JacobianEntry& entry : jacobian(graph_, parts, {&leaf, 1}))
                slopes[entry.row] = split_at_jumps(graph_, entry.node);
        } catch (const InputError& error) {
            fail(span, "{}", error.what());
        }
        value = arithmetic_.restrict({slopes[0], slopes[1]}, value);
        derivative_nodes_ += graph_.size() - size_before;
        if (derivative_nodes_ > limits::derivative_nodes) {
            fail(span, "'diff' makes more than {} operations. Take fewer derivatives",
                 fmt::group_digits(limits::derivative_nodes));
        }
    }
    return value;
}

NodeId Expander::substitute(NodeId node, const std::function<NodeId(NodeId)>& replace, Span span) {
    const std::vector<NodeId> ids = graph_.reachable({&node, 1});
    spend(2 * ids.size(), span);
    std::vector<NodeId> copies;
    for (const NodeId id : ids) {
        Node copy = graph_[id];
        for (NodeId& argument : copy.args) {
            if (argument != no_node)
                argument = copies[std::lower_bound(ids.begin(), ids.end(), argument) - ids.begin()];
        }
        copies.push_back(copy.args[0] == no_node ? replace(id) : graph_.add(copy));
    }
    return copies.back();
}

}  // namespace rootsweep::language
