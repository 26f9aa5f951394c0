#include "language/meaning/settings.hpp"

#include <algorithm>

namespace rootsweep::language {

Element* Settings::undeclared_name(const Syntax& side, Value value) {
    const Syntax::Kind kind = side.ungrouped().kind;
    const Node& leaf = system_.graph[value.re];
    if ((kind != Syntax::Kind::name && kind != Syntax::Kind::element) || leaf.op != Op::unknown)
        return nullptr;
    Element* element = declarer_.names().find(system_.unknowns[leaf.immediate].name);
    return !element->clause && element->value.re == value.re && element->value.im == value.im ? element
                                                                                              : nullptr;
}

std::size_t Settings::bit_of(int unknown) const {
    const int undeclared = unknown - declarer_.declared_unknowns();
    return undeclared < 0 ? limits::equations : undeclared;
}

Settings::UnknownSet Settings::unknowns_in(Value value) {
    const Graph& graph = system_.graph;
    if (value.is_complex()) return unknowns_in({value.re}) | unknowns_in({value.im});
    const auto [entry, is_new] = unknowns_in_.try_emplace(value.re);
    if (!is_new) return entry->second;
    constexpr long long nodes_in_a_step = 32;
    const std::vector<NodeId> nodes = graph.reachable({&value.re, 1});
    declarer_.expander().spend(std::ssize(nodes) / nodes_in_a_step, {});
    for (const NodeId id : nodes) {
        if (graph[id].op == Op::unknown) entry->second.set(bit_of(graph[id].immediate));
    }
    return entry->second;
}

void Settings::consider(const Syntax& left_side, Value& left, const Syntax& right_side, Value right) {
    Element* const name = undeclared_name(left_side, left);
    if (name && (unknowns_in(right) & ~set_so_far_).none()) {
        // A new name that is set to a complex constant could never have that value as a real unknown.
        std::vector<Unknown>& unknowns = system_.unknowns;
        if (right.is_complex() && !left.is_complex() && name->uses == 1 &&
            unknowns.back().name == name->name &&
            std::ssize(unknowns) - declarer_.declared_unknowns() < limits::equations) {
            unknowns.push_back(unknowns.back());
            unknowns.end()[-2].part = Part::real;
            unknowns.back().part = Part::imaginary;
            left.im = name->value.im = system_.graph.unknown(static_cast<int>(unknowns.size()) - 1);
        }
        set_so_far_ |= unknowns_in(left);
    }
    if (name) settings_.push_back({name, right, system_.equations.size()});
    if (Element* other = undeclared_name(right_side, right))
        settings_.push_back({other, left, system_.equations.size(), false});
}

/// The settings that make constants, each after those that it uses.
std::vector<const Setting*> Settings::in_order_of_use(UnknownSet ordinary) {
    std::vector<const Setting*> order;
    std::vector<bool> is_spent(system_.equations.size());
    UnknownSet known;
    const auto can_set = [&](const Setting& setting) {
        return !is_spent[setting.equation] && (unknowns_in(setting.value) & ~known).none() &&
               (unknowns_in(setting.name->value) & ordinary).none() &&
               (setting.name->value.is_complex() || !setting.value.is_complex());
    };
    for (std::size_t before = SIZE_MAX; before != order.size();) {
        before = order.size();
        declarer_.expander().spend(std::ssize(settings_), {});
        for (const Setting& setting : settings_) {
            const UnknownSet own = unknowns_in(setting.name->value);
            if ((own & known).any() || !can_set(setting)) continue;
            known |= own;
            is_spent[setting.equation] = true;
            order.push_back(&setting);
        }
    }
    // An equation that is left over sets its name a second time.
    const auto twice = std::ranges::find_if(settings_, can_set);
    return twice == settings_.end() ? order : in_order_of_use(ordinary | unknowns_in(twice->name->value));
}

void Settings::find_constants() {
    UnknownSet ordinary;
    for (const Equation& equation : system_.equations) {
        if (equation.rate_of) ordinary.set(bit_of(*equation.rate_of));
    }
    const Graph& graph = system_.graph;
    UnknownSet following;
    for (const Setting* setting : in_order_of_use(ordinary)) {
        const Element& name = *setting->name;
        Value value = setting->value;
        const bool is_settable = (unknowns_in(value) & following).none() &&
                                 std::ranges::none_of(graph.reachable({&value.re, 1}), [&](NodeId id) {
                                     return graph[id].op == Op::parameter;
                                 });
        if (!is_settable) following |= unknowns_in(name.value);
        if (const Override* change = is_settable ? declarer_.overrides().take("--set", name.name) : nullptr) {
            value = declarer_.value_of(*change);
            if (value.is_complex() && !name.value.is_complex())
                fail({}, "{}: '{}' is real. Give it a real value", change->option, name.name);
            system_.equations[setting->equation].text = name.name + " = " + change->value;
        }
        Constant constant{graph[name.value.re].immediate, static_cast<int>(setting->equation), value.re,
                          no_node, is_settable};
        system_.constants.push_back(constant);
        if (!name.value.is_complex()) continue;
        system_.constants.push_back({constant.unknown + 1, constant.equation + 1,
                                     declarer_.expander().arithmetic().as_complex(value).im, no_node,
                                     is_settable});
    }
}

}  // namespace rootsweep::language
