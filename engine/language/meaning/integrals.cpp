// The Expander's `integral`. Every one is brought to [0, 1], so its ends become part of its integrand, and
// differentiating that is all that its derivatives need, even where it is singular at an end that moves.

#include "expr/jumps.hpp"
#include "language/meaning/expander.hpp"

namespace rootsweep::language {
namespace {

/// 1 for inf, -1 for -inf, and 0 for any other end.
int infinity_of(const Syntax& end) {
    const Syntax& inner = end.ungrouped();
    if (inner.kind == Syntax::Kind::negate) {
        const Syntax& size = inner.arguments[0]->ungrouped();
        return size.kind == Syntax::Kind::constant && size.text == "inf" ? -1 : 0;
    }
    return inner.kind == Syntax::Kind::constant && inner.text == "inf" ? 1 : 0;
}

}  // namespace

/// While its integrand is expanded, the variable is an abscissa of its own number.
void Expander::step_integral(Frame& frame) {
    const Syntax& node = *frame.node;
    if (frame.stage < 2) {
        const Syntax* end = node.arguments[++frame.stage];
        return infinity_of(*end) == 0 ? descend(end) : values_.push_back(arithmetic_.number(0));
    }
    if (frame.stage++ == 2) {
        const bool is_complex = values_.back().is_complex() || values_[values_.size() - 2].is_complex();
        const NodeId re = graph_.abscissa(2 * ++open_integrals_);
        bindings_.push_back(
            {node.arguments[0]->text, {re, is_complex ? graph_.abscissa(2 * open_integrals_ + 1) : no_node}});
        return descend(node.arguments[3]);
    }
    const Value variable = bindings_.back().value;
    bindings_.pop_back();
    --open_integrals_;
    const Value integrand = pop();
    const Value high = single(pop(), node.arguments[2]->span);
    const Value low = single(pop(), node.arguments[1]->span);
    const int from = infinity_of(*node.arguments[1]);
    const int to = infinity_of(*node.arguments[2]);
    if (from != 0 && from == to)
        fail(node.span, "both ends of this integral are the same infinity. Change one");

    const Value s{graph_.abscissa(0)};
    const auto along = [&](Value f, Value t, Value divisor) {
        const auto part_of = [&](NodeId part) {
            if (part == no_node) return part;
            const auto replace = [&](NodeId leaf) {
                return leaf == variable.re ? t.re : leaf == variable.im ? arithmetic_.as_complex(t).im : leaf;
            };
            return close_integral(part, replace, divisor.re, node.span);
        };
        return Value{part_of(f.re), part_of(f.im)};
    };
    // The infinite end goes to s = 0, where doubles are dense: t = start +- (1/s - 1).
    const auto outwards = [&](Value f, Value start, int direction) {
        const Value distance =
            arithmetic_.subtract(arithmetic_.divide(arithmetic_.number(1), s), arithmetic_.number(1));
        const Value t =
            direction > 0 ? arithmetic_.add(start, distance) : arithmetic_.subtract(start, distance);
        return arithmetic_.multiply(arithmetic_.number(direction),
                                    along(f, t, {graph_.integer_power(s.re, 2)}));
    };
    finish(for_each_entry({&integrand, 1}, node.span, [&](std::span<const Value> f) {
        if (from == 0 && to == 0) {
            const Value length = arithmetic_.subtract(high, low);
            return arithmetic_.multiply(
                length,
                along(f[0], arithmetic_.add(low, arithmetic_.multiply(length, s)), arithmetic_.number(1)));
        }
        // Each half of the whole line must converge by itself.
        const Value up = to == 0 ? arithmetic_.number(0) : outwards(f[0], low, to);
        return from == 0 ? up : arithmetic_.subtract(up, outwards(f[0], high, from));
    }));
}

NodeId Expander::close_integral(NodeId integrand, const std::function<NodeId(NodeId)>& replace,
                                NodeId divisor, Span span) {
    const NodeId body = graph_.apply(Op::divide, substitute(integrand, replace, span), divisor);
    for (const NodeId id : graph_.reachable({&body, 1})) {
        if (graph_[id].op == Op::abscissa && graph_[id].immediate != 0) {
            fail(span,
                 "an integral inside another cannot use the outer one's variable. Work one of them out, or "
                 "write it as a sum");
        }
    }
    return split_at_jumps(graph_, graph_.apply(Op::integral, body));
}

}  // namespace rootsweep::language
