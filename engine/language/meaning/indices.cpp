// The Expander's indices, and the loops, sums and products that run over them.

#include <climits>
#include <cmath>

#include "expr/number.hpp"
#include "language/meaning/expander.hpp"
#include "model/limits.hpp"

namespace rootsweep::language {

long long Expander::to_whole(Value value, Span span) {
    if (single(value, span).is_complex() || !graph_.is_constant(value.re)) {
        fail<Cause::not_whole>(
            span,
            "a constant whole number is needed here. Build it from numbers, loop indices and names from "
            "'let'");
    }
    const Number number = Number::of(graph_, value.re);
    if (number.exact) spend(4 * number.exact->steps.size(), span);
    constexpr double largest = 1e15;
    if (!(std::abs(number.value) <= largest) || number.value != std::trunc(number.value)) {
        fail(span, "a whole number of at most 15 digits is needed here, not {}", number.value);
    }
    return static_cast<long long>(number.value);
}

long long Expander::whole_number(const Syntax& root, const Bindings& bindings) {
    return to_whole(expand(root, bindings), root.span);
}

Value Expander::index_value(long long index) {
    if (index < 0 || index > limits::nodes) return {graph_.number(static_cast<double>(index))};
    if (index >= std::ssize(index_nodes_)) index_nodes_.resize(index + 1, no_node);
    if (index_nodes_[index] == no_node) index_nodes_[index] = graph_.number(static_cast<double>(index));
    return {index_nodes_[index]};
}

void Expander::check_turns(long long low, long long high, Span span) const {
    if (high - low >= limits::nodes)
        fail(span, "this range has more than {} values. Shorten it", fmt::group_digits(limits::nodes));
}

std::pair<long long, long long> Expander::index_range(const RangeSyntax& bounds, const Bindings& bindings,
                                                      long long fewest) {
    const long long low = whole_number(*bounds.low.root, bindings);
    const long long high = bounds.high.root ? whole_number(*bounds.high.root, bindings) : low;
    check_turns(low, high, bounds.span);
    if (high - low + 1 < fewest)
        fail(bounds.span, "this range is reversed: it runs from {} down to {}. Write the smaller end first",
             low, high);
    return {low, high};
}

void Expander::repeat(const Statement& statement, const std::function<void(const Bindings&)>& body,
                      Bindings outer) {
    spend(2, statement.span);
    if (outer.size() == statement.loops.size()) return body(outer);
    const Loop& loop = statement.loops[outer.size()];
    const auto [low, high] = index_range(loop.bounds, outer, outer.empty() ? 0 : LLONG_MIN);
    outer.push_back({loop.index.text});
    for (long long index = low; index <= high; ++index) {
        outer.back().value = index_value(index);
        repeat(statement, body, outer);
    }
}

std::vector<std::string> Expander::names_of(const Target& target, const Bindings& bindings,
                                            std::vector<std::size_t>* shape) {
    std::vector<std::pair<long long, long long>> ranges;
    std::vector<long long> indices;
    long long count = 1;
    for (const RangeSyntax& bounds : target.indices) {
        const auto [low, high] = ranges.emplace_back(index_range(bounds, bindings, 1));
        indices.push_back(low);
        if (shape && bounds.high.root) shape->push_back(high - low + 1);
        check_turns(1, count *= high - low + 1, target.span);
    }
    spend(count, target.span);
    std::vector<std::string> names;
    for (; count > 0; --count) {
        names.push_back(element_name(target.name.text, indices));
        for (auto at = std::ssize(indices) - 1; at >= 0 && ++indices[at] > ranges[at].second; --at)
            indices[at] = ranges[at].first;
    }
    return names;
}

void Expander::step_loop(Frame& frame) {
    const Syntax& node = *frame.node;
    const Op op = node.builtin->op;
    if (frame.stage < 2) return descend(node.arguments[++frame.stage]);
    if (frame.stage == 2) {
        ++frame.stage;
        frame.last = to_whole(pop(), node.arguments[2]->span);
        frame.index = to_whole(pop(), node.arguments[1]->span);
        check_turns(frame.index, frame.last, node.arguments[1]->span.to(node.arguments[2]->span));
        values_.push_back(index_value(op == Op::add ? 0 : 1));
        bindings_.push_back({node.arguments[0]->text});
    } else {
        const Value term = op == Op::add ? pop() : single(pop(), node.arguments[3]->span);
        values_.back() = term.is_array() || values_.back().is_array()
                             ? for_each_entry(std::array{values_.back(), term}, node.span,
                                              [&](auto pair) { return arithmetic_.add(pair[0], pair[1]); })
                             : *arithmetic_.apply(op, values_.back(), term);
    }
    if (frame.index > frame.last) {
        bindings_.pop_back();
        return finish(pop());
    }
    bindings_.back().value = index_value(frame.index++);
    descend(node.arguments[3]);
}

}  // namespace rootsweep::language
