// The Expander's whole arrays. A Value stands for one by its position in `arrays_`.

#include <algorithm>
#include <charconv>

#include "language/meaning/expander.hpp"
#include "model/limits.hpp"

namespace rootsweep::language {
namespace {

using Kind = Syntax::Kind;

/// An array that is defined by another is expanded by recursion.
constexpr int deepest_arrays = 64;

/// The inverse of `element_name`, for the part after the bracket.
std::vector<long long> indices_in(std::string_view text) {
    std::vector<long long> indices;
    for (const char* at = text.data(); at < text.data() + text.size(); ++at)
        at = std::from_chars(at, text.data() + text.size(), indices.emplace_back()).ptr;
    return indices;
}

}  // namespace

Value Expander::value_of(Array array) {
    if (array.shape.empty()) return array.entries.front();
    arrays_.push_back(std::move(array));
    return {.re = graph_.number(0), .array = static_cast<int>(arrays_.size()) - 1};
}

Array Expander::array_of(Value value) const {
    return value.is_array() ? arrays_[value.array] : Array{{}, {value}};
}

Value Expander::single(Value value, Span span) const {
    if (value.is_array())
        fail(span, "one value is needed here, not {}. Give it its index in square brackets",
             arrays_[value.array].described());
    return value;
}

Value Expander::define_nested(Element& definition, Span span) {
    if (++open_arrays_ > deepest_arrays)
        fail(span, "arrays are defined by one another more than {} deep. Define each above its use",
             deepest_arrays);
    const Value value = define(definition);
    --open_arrays_;
    return value;
}

Value Expander::whole_array(const Syntax& node) {
    std::deque<Element>& elements = names_.elements();
    auto& [known, names_then] = whole_arrays_[node.text];
    if (known.is_array() && names_then == elements.size()) return known;

    const std::string prefix = std::string(node.text) + '[';
    std::map<std::vector<long long>, Element*> found;
    spend(elements.size() / 8, node.span);
    for (Element& element : elements) {
        if (element.name.starts_with(prefix))
            found[indices_in(std::string_view(element.name).substr(prefix.size()))] = &element;
    }
    if (found.empty()) fail(node.span, "'{}' has no elements yet. Declare it above", node.text);
    std::vector<long long> low = found.begin()->first;
    std::vector<long long> high = low;
    for (const auto& [indices, element] : found) {
        for (std::size_t k = 0; k < low.size(); ++k)
            low[k] = std::min(low[k], indices[k]), high[k] = std::max(high[k], indices[k]);
    }
    Array array;
    for (std::size_t k = 0; k < low.size(); ++k) array.shape.push_back(high[k] - low[k] + 1);
    for (std::vector<long long> indices = low; indices[0] <= high[0];) {
        const auto place = found.find(indices);
        if (place == found.end())
            fail(node.span, "'{}' is no whole array, since '{}' is not declared. Declare it", node.text,
                 element_name(node.text, indices));
        Element& element = *place->second;
        if (element.in_progress) refuse_circle(element, node.span);
        if (element.value.re == no_node && element.role != Element::Role::definition)
            fail(node.span, "'{}' is no constant, but one is needed here. Declare it with 'let'",
                 element.name);
        array.entries.push_back(define_nested(element, node.span));
        std::size_t at = indices.size() - 1;
        for (; ++indices[at] > high[at] && at > 0; --at) indices[at] = low[at];
    }
    names_then = elements.size();
    return known = value_of(std::move(array));
}

Value Expander::part_for(const Element& definition, Value value) const {
    const Span span = definition.formula->root->span;
    if (!value.is_array() || !definition.name.ends_with(']')) return value;
    const Array& array = arrays_[value.array];
    const Array wanted{definition.shape};
    if (definition.clause->is_list || definition.shape.empty()) return single(value, span);
    if (array.shape != wanted.shape)
        fail(span, "this is {}, but it defines {}. Match the index ranges, or leave them out",
             array.described(), wanted.described());
    return array.entries[definition.position];
}

Value Expander::element_of(const Syntax& node, Value whole, const std::vector<long long>& indices) const {
    if (!whole.is_array()) fail(node.span, "'{0}' has no index. For a product write {0}*(...)", node.text);
    const Array& array = arrays_[whole.array];
    bool fits = indices.size() == array.shape.size();
    std::size_t position = 0;
    for (std::size_t k = 0; fits && k < indices.size(); ++k) {
        fits = indices[k] >= 1 && indices[k] <= static_cast<long long>(array.shape[k]);
        position = position * array.shape[k] + indices[k] - 1;
    }
    if (!fits) {
        fail(node.span, "there is no '{}': '{}' is {}, whose indices count from 1",
             element_name(node.text, indices), node.text, array.described());
    }
    return array.entries[position];
}

Value Expander::for_each_entry(std::span<const Value> arguments, Span span,
                               const std::function<Value(std::span<const Value>)>& apply) {
    const auto first = std::ranges::find_if(arguments, &Value::is_array);
    if (first == arguments.end()) return apply(arguments);
    const Array& model = arrays_[first->array];
    for (const Value& other : arguments) {
        if (other.is_array()) check_shapes(model, arrays_[other.array], span);
    }
    Array result{model.shape};
    std::vector<Value> entries(arguments.begin(), arguments.end());
    for (std::size_t at = 0; at < model.entries.size(); ++at) {
        spend(1, span);
        for (std::size_t k = 0; k < arguments.size(); ++k) {
            if (arguments[k].is_array()) entries[k] = arrays_[arguments[k].array].entries[at];
        }
        result.entries.push_back(apply(entries));
    }
    return value_of(std::move(result));
}

void Expander::check_shapes(const Array& a, const Array& b, Span span) {
    if (a.shape != b.shape)
        fail(span, "{} and {} do not match. Give both the same shape", a.described(), b.described());
}

Value Expander::operate_on_arrays(const Syntax& node, std::span<const Value> arguments) {
    if (node.kind == Kind::group) return arguments.front();
    if (node.builtin && node.builtin->name == "sum" && !arguments.front().is_array() && sum_over_rows) {
        if (const std::optional<Value> sum = sum_over_rows(arguments.front())) return *sum;
    }
    ArrayCall call{arithmetic_, graph_, node.builtin ? node.builtin->name : "^", node.span};
    call.spend = [&](std::size_t steps) { spend(steps, node.span); };
    for (std::size_t k = 0; k < arguments.size(); ++k) {
        call.arguments.push_back(array_of(arguments[k]));
        call.spans.push_back(node.arguments[k]->span);
        spend(call.arguments.back().entries.size() / 8, node.span);
    }
    if (node.builtin && node.builtin->of_arrays) return value_of(node.builtin->of_arrays(call));

    const Array& a = call.arguments.front();
    const Array& b = call.arguments.back();
    const bool are_both = arguments.size() == 2 && arguments[0].is_array() && arguments[1].is_array();
    const bool has_matrix = a.shape.size() > 1 || b.shape.size() > 1;
    if (node.kind == Kind::multiply ? are_both : node.kind == Kind::power && has_matrix) {
        if (declarations_.has_elementwise_products && has_matrix) {
            fail(
                node.span,
                "this could be a matrix product, or go entry by entry as '.*', '.^' and the arrays of NumPy "
                "and Mathematica do. For the first, declare the matrix with 'let' and write no '.*' or '.^'. "
                "For the second, use a loop");
        }
        if (node.kind == Kind::multiply) return value_of(call.product());
        return value_of(call.power(to_whole(arguments[1], call.spans[1])));
    }
    // What other languages read in different ways is refused.
    if ((node.kind == Kind::add || node.kind == Kind::subtract) && has_matrix && !are_both) {
        fail(node.span, "{} and {} do not match. For the diagonal, multiply the value by eye(n)",
             a.described(), b.described());
    }
    if (node.kind == Kind::divide && b.shape.size() > 1)
        fail(node.span, "{} cannot be divided by {}. Write the equation as a product", a.described(),
             b.described());
    if (node.builtin && node.builtin->op == Op::exp && has_matrix)
        fail(node.span, "exp of {} could be the matrix exponential. Use a loop for each element",
             a.described());
    return for_each_entry(arguments, node.span,
                          [&](std::span<const Value> entries) { return operate(node, entries); });
}

void Expander::for_each_component(const std::function<void()>& body) {
    components_ = Components{};
    do {
        body();
    } while (components_->model.is_array() &&
             ++components_->position < arrays_[components_->model.array].entries.size());
    components_.reset();
}

Value Expander::component_of(const Syntax& root, Value value) {
    if (!value.is_array() || !components_ || !frames_.empty()) return single(value, root.span);
    if (!components_->model.is_array()) components_->model = value;
    check_shapes(arrays_[components_->model.array], arrays_[value.array], root.span);
    components_->expanded[&root] = value;
    return arrays_[value.array].entries[components_->position];
}

std::string Expander::component_label() const {
    if (!components_ || !components_->model.is_array()) return "";
    const std::vector<std::size_t>& shape = arrays_[components_->model.array].shape;
    std::vector<long long> indices(shape.size());
    for (std::size_t k = shape.size(), rest = components_->position; k-- > 0; rest /= shape[k])
        indices[k] = static_cast<long long>(rest % shape[k]) + 1;
    return element_name("", indices);
}

}  // namespace rootsweep::language
