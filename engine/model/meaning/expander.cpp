#include "model/meaning/expander.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "expr/derivative.hpp"
#include "expr/number.hpp"
#include "model/limits.hpp"

namespace rootsweep::language {
namespace {

using Kind = Syntax::Kind;
using Form = Builtin::Form;

/// Stand-ins for a function's argument under diff are unknowns from this position on.
constexpr int first_placeholder = 1 << 20;

}  // namespace

Expander::Expander(Graph& graph, const Declarations& declarations, Names& names, Undeclared undeclared)
    : graph_(graph),
      arithmetic_(graph),
      declarations_(declarations),
      names_(names),
      undeclared_(std::move(undeclared)) {}

Value Expander::expand(const Syntax& root, const Bindings& bindings) {
    // Nothing is assumed of the stacks' depth, since `undeclared_` may expand an option's value.
    const std::size_t outer_frames = frames_.size();
    const std::size_t outer_scope = std::exchange(scope_, bindings_.size());
    bindings_.insert(bindings_.end(), bindings.begin(), bindings.end());
    descend(&root);
    while (frames_.size() > outer_frames) {
        spend(1, root.span);
        step(frames_.back());
    }
    bindings_.resize(std::exchange(scope_, outer_scope));
    return pop();
}

Value Expander::define(Element& definition) {
    if (definition.value.re == no_node) {
        definition.in_progress = true;
        definition.value = expand(*definition.formula->root, definition.bindings);
        definition.in_progress = false;
    }
    return definition.value;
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
        fail(span, "this range has more than {} values. Shorten it", grouped(limits::nodes));
}

void Expander::spend(std::size_t steps, Span span) {
    steps_ += static_cast<long long>(steps);
    if (graph_.size() - derivative_nodes_ > limits::nodes) {
        fail(span,
             "the system has more than {} operations once its loops and functions are expanded. Make it "
             "smaller",
             grouped(limits::nodes));
    }
    if (steps_ > limits::expansion_steps) {
        fail(span,
             "expanding the loops and functions takes more than {} steps. Shorten them, or name repeated "
             "parts with 'let'",
             grouped(limits::expansion_steps));
    }
}

void Expander::step(Frame& frame) {
    const Syntax& node = *frame.node;
    if (frame.definition || frame.call) return leave(frame);
    if (node.kind == Kind::select) return step_select(frame);
    if (node.builtin && node.builtin->is_loop()) return step_loop(frame);
    if (node.builtin && node.builtin->form == Form::diff) return step_diff(frame);
    if (frame.stage < node.arguments.size()) return descend(node.arguments[frame.stage++]);

    switch (node.kind) {
        case Kind::number:
            return finish(number(node));
        case Kind::constant:
            return finish(constant(node.text));
        case Kind::name:
            if (const Binding* binding = find_binding(node)) return finish(binding->value);
            return look_up(frame, std::string(node.text));
        case Kind::element: {
            std::vector<long long> indices(node.arguments.size());
            for (auto at = std::ssize(indices) - 1; at >= 0; --at)
                indices[at] = to_whole(pop(), node.arguments[at]->span);
            return look_up(frame, element_name(node.text, indices));
        }
        case Kind::call:
            return call(frame);
        default: {
            const Value result = operate(node, std::span(values_).last(node.arguments.size()));
            values_.resize(values_.size() - node.arguments.size());
            return finish(result);
        }
    }
}

/// A constant condition expands one branch only, so that `k > 1 ? u[k-1] : 0` needs no u[0].
void Expander::step_select(Frame& frame) {
    const std::vector<const Syntax*>& parts = frame.node->arguments;
    if (frame.stage == 1) {
        if (values_.back().is_complex())
            fail(parts[0]->span, "a complex value is no condition. Compare its re(), im() or abs()");
        if (const auto known = graph_.exact_value(values_.back().re)) {
            pop();
            frame = {parts[*known != 0 ? 1 : 2]};
            return;
        }
    }
    if (frame.stage < parts.size()) return descend(parts[frame.stage++]);
    const std::vector<Value> values = pop(3);
    finish(arithmetic_.select(values[0].re, values[1], values[2]));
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
        const Value term = pop();
        values_.back() = *arithmetic_.apply(op, values_.back(), term);
    }
    if (frame.index > frame.last) {
        bindings_.pop_back();
        return finish(pop());
    }
    bindings_.back().value = index_value(frame.index++);
    descend(node.arguments[3]);
}

/// In `let g(u) = diff(f(u), u)`, u may be any expression. A placeholder stands in for it while f(u) is
/// expanded and differentiated.
void Expander::step_diff(Frame& frame) {
    const Syntax& node = *frame.node;
    const Syntax& variable = *node.arguments[1];
    const Binding* binding = find_binding(variable);
    if (frame.stage == 0 && binding) {
        const int position = first_placeholder + 2 * open_placeholders_++;
        const NodeId imaginary = binding->value.is_complex() ? graph_.unknown(position + 1) : no_node;
        bindings_.push_back({variable.text, {graph_.unknown(position), imaginary}});
    }
    if (frame.stage < node.arguments.size()) return descend(node.arguments[frame.stage++]);

    const long long order = node.arguments.size() == 3 ? to_whole(pop(), node.arguments[2]->span) : 1;
    if (order < 0 || order > limits::nesting)
        fail(node.span, "the order of a derivative must lie between 0 and {}", limits::nesting);
    const Value leaf = pop();
    const Op op = graph_[leaf.re].op;
    if ((op != Op::unknown && op != Op::parameter) ||
        (variable.kind != Kind::name && variable.kind != Kind::element)) {
        fail(variable.span,
             "'diff' differentiates by an unknown, a parameter or a function's argument. Name one here");
    }
    Value result = differentiate(pop(), leaf.re, order, node.span);
    if (binding) {
        bindings_.pop_back();
        --open_placeholders_;
        const Value actual = find_binding(variable)->value;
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
        const NodeId size_before = graph_.size();
        std::array<NodeId, 2> slopes{graph_.number(0), value.is_complex() ? graph_.number(0) : no_node};
        try {
            for (const JacobianEntry& entry : jacobian(graph_, parts, {&leaf, 1}))
                slopes[entry.row] = entry.node;
        } catch (const InputError& error) {
            fail(span, "{}", error.what());
        }
        value = arithmetic_.restrict({slopes[0], slopes[1]}, value);
        derivative_nodes_ += graph_.size() - size_before;
        if (derivative_nodes_ > limits::derivative_nodes) {
            fail(span, "'diff' makes more than {} operations. Take fewer derivatives",
                 grouped(limits::derivative_nodes));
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

void Expander::look_up(Frame& frame, const std::string& name) {
    const Syntax& node = *frame.node;
    Element* element = names_.find(name);
    if (element && element->value.re != no_node) return finish(element->value);
    if (element && element->role == Element::Role::definition) {
        if (element->in_progress) refuse_circle(*element, node.span);
        element->in_progress = true;
        frame.definition = element;
        return enter(frame, *element->formula->root, element->bindings);
    }
    if (element) {
        fail(node.span, "'{}' is {}, but a constant is needed here. {}", name,
             element->role == Element::Role::unknown ? "an unknown" : "a parameter",
             element->role == Element::Role::unknown ? "Use a number, or a name from 'let'"
                                                     : "Declare it with 'let', or above if it gives a value");
    }
    const Declarations::Entry* declared = declarations_.find(node.text);
    if (!declared) return finish(undeclared_(name, node.span));
    if (declared->function)
        fail(node.span, "'{0}' is a function. Give it its arguments in round brackets, as in {0}(x)",
             node.text);
    if (declared->indices == 0 && !node.arguments.empty())
        fail(node.span, "'{0}' has no index. For a product write {0}*(...)", node.text);
    if (declared->indices != node.arguments.size()) {
        fail(node.span, "'{}' takes {} {}. Write {} in square brackets", node.text, declared->indices,
             declared->indices == 1 ? "index" : "indices", declared->indices == 1 ? "it" : "them");
    }
    fail(node.span,
         "'{0}' is not declared, or not before it is needed. Widen the index range of '{1}', or add a line "
         "such as 'let {0} = 0'",
         name, node.text);
}

void Expander::refuse_circle(const Element& definition, Span span) const {
    std::string path;
    for (const Frame& frame : frames_) {
        if (frame.definition == &definition)
            path.clear();
        else if (frame.definition)
            path += frame.definition->name + " -> ";
    }
    fail(span,
         "the definition of '{0}' is circular: {0} -> {1}{0}. To solve for it, write an equation without "
         "'let'",
         definition.name, shortened(path, 200));
}

void Expander::call(Frame& frame) {
    const Syntax& node = *frame.node;
    const Clause& function = *declarations_.find(node.text)->function;
    if (function.arguments.size() != node.arguments.size()) {
        fail(node.span,
             "'{}' takes {} argument{}, not {}. Match its definition, and write decimals with a point",
             node.text, function.arguments.size(), function.arguments.size() == 1 ? "" : "s",
             node.arguments.size());
    }
    Bindings bindings;
    std::vector<NodeId> key;
    for (const Value& value : pop(node.arguments.size())) {
        bindings.push_back({function.arguments[bindings.size()], value});
        key.insert(key.end(), {value.re, value.im});
    }
    spend(4, node.span);
    const auto [known, is_new] = calls_.try_emplace({&function, std::move(key)});
    if (known->second.re != no_node) return finish(known->second);
    if (!is_new)
        fail(node.span, "the definition of '{}' is circular: it calls itself. Define it without itself",
             node.text);
    if (++open_calls_ > limits::nesting) {
        fail(node.span,
             "calls of '{}' are nested more than {} deep. If its definition is circular, define it without "
             "itself",
             node.text, limits::nesting);
    }
    frame.call = &known->second;
    enter(frame, *function.values.front().root, bindings);
}

void Expander::enter(Frame& frame, const Syntax& body, const Bindings& bindings) {
    frame.outer_scope = std::exchange(scope_, bindings_.size());
    bindings_.insert(bindings_.end(), bindings.begin(), bindings.end());
    descend(&body);
}

void Expander::leave(Frame& frame) {
    bindings_.resize(std::exchange(scope_, frame.outer_scope));
    if (frame.call) {
        *frame.call = values_.back();
        --open_calls_;
    } else {
        frame.definition->value = values_.back();
        frame.definition->in_progress = false;
    }
    frames_.pop_back();
}

void Expander::finish(Value value) {
    frames_.pop_back();
    values_.push_back(value);
}

Value Expander::pop() {
    const Value top = values_.back();
    values_.pop_back();
    return top;
}

std::vector<Value> Expander::pop(std::size_t count) {
    std::vector<Value> top(values_.end() - static_cast<std::ptrdiff_t>(count), values_.end());
    values_.resize(values_.size() - count);
    return top;
}

Binding* Expander::find_binding(const Syntax& node) {
    if (node.kind != Kind::name) return nullptr;
    spend((bindings_.size() - scope_) / 16, node.span);
    for (std::size_t at = bindings_.size(); at > scope_; --at) {
        if (bindings_[at - 1].name == node.text) return &bindings_[at - 1];
    }
    return nullptr;
}

long long Expander::to_whole(Value value, Span span) {
    if (value.is_complex() || !graph_.is_constant(value.re)) {
        fail(span,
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

}  // namespace rootsweep::language
