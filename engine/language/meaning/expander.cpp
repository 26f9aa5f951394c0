#include "language/meaning/expander.hpp"

#include <algorithm>
#include <utility>

#include "base/interruption.hpp"
#include "model/limits.hpp"

namespace rootsweep::language {

using Kind = Syntax::Kind;
using Form = Builtin::Form;

Expander::Expander(Graph& graph, const Declarations& declarations, Names& names, Undeclared undeclared)
    : graph_(graph),
      arithmetic_(graph),
      declarations_(declarations),
      names_(names),
      undeclared_(std::move(undeclared)) {}

Value Expander::expand(const Syntax& root, const Bindings& bindings) {
    const bool is_known = components_ && components_->expanded.contains(&root);
    return component_of(root, is_known ? components_->expanded[&root] : expand_whole(root, bindings));
}

Value Expander::expand_whole(const Syntax& root, const Bindings& bindings) {
    // Nothing is assumed of the stacks' depth, since `undeclared_` may expand an option's value.
    const std::size_t outer_frames = frames_.size();
    const std::size_t outer_scope = std::exchange(scope_, bindings_.size());
    bindings_.insert(bindings_.end(), bindings.begin(), bindings.end());
    descend(&root);
    while (frames_.size() > outer_frames) {
        spend(1, root.span);
        step(frames_.back());
        if (!declarations_.has_complex && !values_.empty() && values_.back().is_complex())
            throw HoldsComplexValues();
    }
    bindings_.resize(std::exchange(scope_, outer_scope));
    return pop();
}

Value Expander::define(Element& definition) {
    if (definition.value.re == no_node) {
        definition.in_progress = true;
        definition.value = part_for(definition, expand_whole(*definition.formula->root, definition.bindings));
        definition.in_progress = false;
    }
    return definition.value;
}

void Expander::spend(std::size_t steps, Span span) {
    if (steps_ % 4096 + static_cast<long long>(steps) >= 4096) checkpoint();
    steps_ += static_cast<long long>(steps);
    const long long most_nodes = limits::nodes + large_unknowns_ * limits::nodes_per_unknown;
    const long long most_steps = limits::expansion_steps + large_unknowns_ * limits::steps_per_unknown;
    if (graph_.size() - derivative_nodes_ > most_nodes) {
        fail(span,
             "the system has more than {} operations once its loops and functions are expanded. Make it "
             "smaller",
             fmt::group_digits(most_nodes));
    }
    if (steps_ > most_steps) {
        fail(span,
             "expanding the loops and functions takes more than {} steps. Shorten them, or name repeated "
             "parts with 'let'",
             fmt::group_digits(most_steps));
    }
}

void Expander::step(Frame& frame) {
    const Syntax& node = *frame.node;
    if (frame.definition || frame.call) return leave(frame);
    if (node.kind == Kind::select) return step_select(frame);
    if (node.builtin && node.builtin->is_loop() && node.arguments.size() > 1) return step_loop(frame);
    if (node.builtin && node.builtin->form == Form::integral) return step_integral(frame);
    if (node.builtin && node.builtin->form == Form::diff) return step_diff(frame);
    if (frame.stage < node.arguments.size()) return descend(node.arguments[frame.stage++]);

    switch (node.kind) {
        case Kind::number:
            return finish(number(node));
        case Kind::constant:
            if (node.text == "inf") fail(node.span, "an infinite end stands alone. Write inf or -inf");
            return finish(constant(node.text));
        case Kind::name:
            if (const Binding* binding = find_binding(node)) return finish(binding->value);
            return look_up(frame, std::string(node.text));
        case Kind::element: {
            std::vector<long long> indices(node.arguments.size());
            for (auto at = std::ssize(indices) - 1; at >= 0; --at)
                indices[at] = to_whole(pop(), node.arguments[at]->span);
            const Declarations::Entry* declared = declarations_.find(node.text);
            Element* whole =
                declared && declared->indices == 0 ? names_.find(std::string(node.text)) : nullptr;
            if (!whole || whole->role != Element::Role::definition || whole->in_progress)
                return look_up(frame, element_name(node.text, indices));
            return finish(element_of(node, define_nested(*whole, node.span), indices));
        }
        case Kind::call:
            return call(frame);
        default: {
            const std::span<const Value> arguments = std::span(values_).last(node.arguments.size());
            const bool has_arrays =
                (node.builtin && node.builtin->of_arrays) || std::ranges::any_of(arguments, &Value::is_array);
            const Value result = has_arrays ? operate_on_arrays(node, arguments) : operate(node, arguments);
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
        if (const auto known = graph_.exact_value(values_.back().re); known && !values_.back().is_array()) {
            pop();
            frame = {parts[*known != 0 ? 1 : 2]};
            return;
        }
    }
    if (frame.stage < parts.size()) return descend(parts[frame.stage++]);
    const std::vector<Value> values = pop(3);
    finish(for_each_entry(values, frame.node->span, [&](std::span<const Value> entries) {
        if (entries[0].is_complex())
            fail(parts[0]->span, "a complex value is no condition. Compare its re(), im() or abs()");
        return arithmetic_.select(entries[0].re, entries[1], entries[2]);
    }));
}

void Expander::look_up(Frame& frame, const std::string& name) {
    const Syntax& node = *frame.node;
    Element* element = names_.find(name);
    if (element) ++element->uses;
    if (element && element->value.re != no_node) return finish(element->value);
    if (element && element->role == Element::Role::definition) {
        if (element->in_progress) refuse_circle(*element, node.span);
        element->in_progress = true;
        frame.definition = element;
        return enter(frame, *element->formula->root, element->bindings);
    }
    if (element) {
        fail<Cause::not_constant>(node.span, "'{}' is {}, but a constant is needed here. {}", name,
                                  element->role == Element::Role::unknown ? "an unknown" : "a parameter",
                                  element->role == Element::Role::unknown
                                      ? "Use a number, or a name from 'let'"
                                      : "Declare it with 'let', or above if it gives a value");
    }
    const Declarations::Entry* declared = declarations_.find(node.text);
    if (!declared) return finish(undeclared_(name, node.span));
    if (declared->function)
        fail(node.span, "'{0}' is a function. Give it its arguments in round brackets, as in {0}(x)",
             node.text);
    if (declared->indices == 0 && !node.arguments.empty())
        fail(node.span, "'{0}' has no index. For a product write {0}*(...)", node.text);
    if (declared->indices > 0 && node.arguments.empty()) return finish(whole_array(node));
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
        key.insert(key.end(), {value.re, value.im, value.array});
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
        frame.definition->value = values_.back() = part_for(*frame.definition, values_.back());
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

}  // namespace rootsweep::language
