#include "model/meaning/constants.hpp"

#include <algorithm>
#include <cmath>

#include "model/ranges.hpp"

namespace rootsweep::language {

Element* Constants::undeclared_name(const Syntax& side, Value value) {
    const Syntax::Kind kind = side.ungrouped().kind;
    const Node& leaf = system_.graph[value.re];
    if ((kind != Syntax::Kind::name && kind != Syntax::Kind::element) || leaf.op != Op::unknown)
        return nullptr;
    Element* element = declarer_.names().find(system_.unknowns[leaf.immediate].name);
    return !element->clause && element->value.re == value.re && element->value.im == value.im ? element
                                                                                              : nullptr;
}

Constants::UnknownSet Constants::unknowns_in(Value value) {
    const Graph& graph = system_.graph;
    while (std::ssize(unknowns_in_) <= std::max(value.re, value.im)) {
        const Node& node = graph[static_cast<NodeId>(unknowns_in_.size())];
        UnknownSet found;
        if (node.op == Op::unknown && node.immediate < limits::unknowns) found.set(node.immediate);
        for (const NodeId argument : node.args) {
            if (argument != no_node) found |= unknowns_in_[argument];
        }
        unknowns_in_.push_back(found);
    }
    return unknowns_in_[value.re] | (value.is_complex() ? unknowns_in_[value.im] : UnknownSet());
}

void Constants::consider(const Syntax& left_side, Value& left, const Syntax& right_side, Value right) {
    Element* const name = undeclared_name(left_side, left);
    if (name && (unknowns_in(right) & ~set_so_far_).none()) {
        // A new name that is set to a complex constant could never have that value as a real unknown.
        std::vector<Unknown>& unknowns = system_.unknowns;
        if (right.is_complex() && !left.is_complex() && name->uses == 1 &&
            unknowns.back().name == name->name && std::ssize(unknowns) < limits::unknowns) {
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
std::vector<const Constants::Setting*> Constants::in_order_of_use(UnknownSet ordinary) {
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

/// Copies what depends on a constant. Unknowns that are not set stay.
NodeId Constants::with_values(NodeId node) {
    Graph& graph = system_.graph;
    if (node == no_node || !graph.depends_on_unknowns(node)) return node;
    for (std::vector<NodeId> pending{node}; !pending.empty();) {
        const NodeId id = pending.back();
        Node copy = graph[id];
        for (NodeId& argument : copy.args) {
            if (argument == no_node || !graph.depends_on_unknowns(argument)) continue;
            if (copies_[argument] == no_node) pending.push_back(argument);
            argument = copies_[argument];
        }
        if (pending.back() != id) continue;
        pending.pop_back();
        if (copies_[id] == no_node) copies_[id] = copy == graph[id] ? id : graph.add(copy);
    }
    return copies_[node];
}

void Constants::set(const Setting& setting, Value value, bool is_varied) {
    Graph& graph = system_.graph;
    const Element& name = *setting.name;
    if (name.value.is_complex()) value = declarer_.expander().arithmetic().as_complex(value);
    if (is_varied && !value.is_complex()) {
        const Number start = graph.is_constant(value.re) ? Number::of(graph, value.re)
                                                         : Number{starting_value(system_, value.re)};
        value.re = graph.parameter(static_cast<int>(system_.parameters.size()));
        system_.parameters.push_back(
            {name.name, start, std::nullopt, system_.equations[setting.equation].line});
    }
    for (const auto& [leaf, part, row] :
         {std::tuple(name.value.re, value.re, 0), std::tuple(name.value.im, value.im, 1)}) {
        if (leaf == no_node) continue;
        system_.unknowns[graph[leaf].immediate].constant = copies_[leaf] = part;
        system_.equations[setting.equation + row].residual =
            setting.is_left ? graph.apply(Op::subtract, leaf, part) : graph.apply(Op::subtract, part, leaf);
    }
}

void Constants::settle(const std::vector<std::string>& varied) {
    if (settings_.empty()) return;
    UnknownSet ordinary;
    for (const Equation& equation : system_.equations) {
        if (equation.rate_of) ordinary.set(*equation.rate_of);
    }
    const std::vector<const Setting*> order = in_order_of_use(ordinary);
    if (order.empty()) return;
    Graph& graph = system_.graph;
    copies_.assign(graph.size(), no_node);
    std::vector<NodeId> residuals;
    for (const Equation& equation : system_.equations) residuals.push_back(equation.residual);
    const auto declared_parameters = static_cast<int>(system_.parameters.size());
    for (const Setting* setting : order) {
        Value value{with_values(setting->value.re), with_values(setting->value.im)};
        // What follows a parameter is changed through that.
        const bool is_plain = std::ranges::none_of(graph.reachable({&value.re, 1}), [&](NodeId id) {
            return graph[id].op == Op::parameter && graph[id].immediate < declared_parameters;
        });
        const std::string& name = setting->name->name;
        if (const Override* change = is_plain ? declarer_.overrides().take("--set", name) : nullptr) {
            value = declarer_.value_of(*change);
            if (value.is_complex() && !setting->name->value.is_complex())
                fail({}, "{}: '{}' is real. Give it a real value", change->option, name);
            system_.equations[setting->equation].text = name + " = " + change->value;
        }
        set(*setting, value, is_plain && std::ranges::count(varied, name) > 0);
        residuals[setting->equation] = no_node;
        if (setting->name->value.is_complex()) residuals[setting->equation + 1] = no_node;
    }
    for (std::size_t row = 0; row < residuals.size(); ++row) {
        // An equation among constants alone keeps its slopes, by which its rounding error is judged.
        const NodeId residual = with_values(residuals[row]);
        if (residual != no_node && graph.depends_on_unknowns(residual))
            system_.equations[row].residual = residual;
    }
    fit_ranges_of_constants(system_, {});
}

}  // namespace rootsweep::language
