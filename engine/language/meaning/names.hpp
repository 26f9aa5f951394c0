#pragma once

#include <deque>
#include <unordered_map>

#include "language/meaning/arithmetic.hpp"
#include "language/syntax/outline.hpp"

namespace rootsweep::language {

/// A loop index or a function's argument, with its present value.
struct Binding {
    std::string_view name;
    Value value;
};

using Bindings = std::vector<Binding>;

/// One named value: `x`, or `u[3]`.
struct Element {
    enum class Role { unknown, parameter, definition };

    std::string name;
    Role role = Role::unknown;
    Span span;
    const Statement* statement = nullptr;  ///< Null when it is not declared.
    const Clause* clause = nullptr;
    const Formula* formula = nullptr;  ///< Its definition, value or guess.
    Bindings bindings;                 ///< Of the loops around its declaration.
    Value value;                       ///< Absent until it is known.
    bool in_progress = false;
    int uses = 0;
    std::vector<std::size_t> shape;  ///< Of the index ranges that declare it, such as 1..3,
    std::size_t position = 0;        ///< and its place among their elements.
};

/// Every named value, in the order of declaration and then of first use. Addresses are stable.
class Names {
public:
    Element* find(const std::string& name) {
        const auto found = by_name_.find(name);
        return found == by_name_.end() ? nullptr : found->second;
    }

    Element& add(Element element) {
        Element& added = elements_.emplace_back(std::move(element));
        by_name_[added.name] = &added;
        return added;
    }

    std::deque<Element>& elements() { return elements_; }

private:
    std::deque<Element> elements_;
    std::unordered_map<std::string_view, Element*> by_name_;
};

/// "u[3]" or "t[1,2]"; the name alone when there are no indices.
inline std::string element_name(std::string_view name, std::span<const long long> indices) {
    std::string text(name);
    for (const long long index : indices)
        (text += text.size() == name.size() ? '[' : ',') += std::to_string(index);
    return indices.empty() ? text : text + ']';
}

}  // namespace rootsweep::language
