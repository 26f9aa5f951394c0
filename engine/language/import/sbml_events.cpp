// Most of what SBML says about an event matters only when another fires at the same moment, and one changes
// what the other reads. So a qualifier is written, or a priority refused, only where that can happen.

#include "language/import/sbml_events.hpp"

#include <algorithm>
#include <cmath>

#include "language/import/import.hpp"
#include "model/limits.hpp"

namespace rootsweep::sbml {
namespace {

using LibraryEvent = LIBSBML_CPP_NAMESPACE::Event;

struct Happening {
    const LibraryEvent* event = nullptr;
    std::string label;
    std::vector<std::pair<const Symbol*, const Math*>> assignments;
    SymbolSet targets;
    SymbolSet trigger_inputs;
    SymbolSet value_inputs;
    bool has_priority = false;
    std::optional<double> priority;  ///< Absent unless it is a plain number.
    bool is_joint = false;
    bool is_revocable = false;
};

bool share_any(const SymbolSet& a, const SymbolSet& b) {
    return std::ranges::any_of(a, [&](const Symbol* symbol) { return b.contains(symbol); });
}

std::optional<double> plain_number(const Math* node, const Symbols& symbols) {
    if (node->isNumber())
        return node->isInteger() ? static_cast<double>(node->getInteger()) : node->getReal();
    if (node->isUMinus()) {
        const std::optional<double> size = plain_number(node->getChild(0), symbols);
        return size ? std::optional(-*size) : std::nullopt;
    }
    if (node->getType() != MathType::AST_NAME || node->getName() == nullptr) return std::nullopt;
    const Symbol& symbol = symbols.find(node->getName());
    const bool is_plain = symbol.role == Symbol::Role::constant && symbol.initial_assignment == nullptr &&
                          symbol.kind != Symbol::Kind::species;
    return is_plain ? symbol.value : std::nullopt;
}

Happening happening_of(const LibraryEvent& event, unsigned position, const Symbols& symbols) {
    Happening found{&event, event.isSetId() ? event.getId() : fmt::format("number {}", position + 1)};
    if (event.isSetDelay() && event.getDelay()->isSetMath() &&
        plain_number(event.getDelay()->getMath(), symbols) != 0.0)
        refuse("the event '{}' has a delay, which is not supported", found.label);
    if (!event.isSetTrigger() || !event.getTrigger()->isSetMath()) return found;
    found.trigger_inputs = symbols.inputs_of(event.getTrigger()->getMath());
    for (unsigned k = 0; k < event.getNumEventAssignments(); ++k) {
        const auto& assignment = *event.getEventAssignment(k);
        if (!assignment.isSetMath()) continue;
        const Symbol& target = symbols.find(assignment.getVariable());
        found.assignments.emplace_back(&target, assignment.getMath());
        found.targets.insert(&target);
        found.value_inputs.merge(symbols.inputs_of(assignment.getMath()));
    }
    found.has_priority = event.isSetPriority() && event.getPriority()->isSetMath();
    if (found.has_priority) found.priority = plain_number(event.getPriority()->getMath(), symbols);
    if (found.priority && std::isnan(*found.priority)) found.priority.reset();
    return found;
}

/// Whether what `first` sets can change what `second` then does.
bool affects(const Happening& first, const Happening& second) {
    return share_any(first.targets, second.targets) ||
           (!second.event->getUseValuesFromTriggerTime() && share_any(first.targets, second.value_inputs)) ||
           (!second.event->getTrigger()->getPersistent() && share_any(first.targets, second.trigger_inputs));
}

void compare(std::vector<Happening>& events) {
    const Happening* contested = nullptr;
    const Happening* set_off = nullptr;
    for (Happening& one : events) {
        for (const Happening& other : events) {
            if (&one == &other) continue;
            const bool may_turn = share_any(other.targets, one.trigger_inputs);
            one.is_joint = one.is_joint || (one.event->getUseValuesFromTriggerTime() &&
                                            share_any(other.targets, one.value_inputs));
            one.is_revocable = one.is_revocable || (may_turn && !one.event->getTrigger()->getPersistent());
            if (may_turn && one.has_priority) set_off = &one;
            if (!one.has_priority || !other.has_priority || !affects(other, one)) continue;
            contested = &one;
            if (!one.priority || !other.priority)
                refuse("the event '{}' has a priority that is a formula. Only numbers are supported",
                       (one.priority ? other : one).label);
            if (one.priority == other.priority)
                refuse(
                    "the events '{}' and '{}' have the same priority, which asks for a random order. Give "
                    "them "
                    "different ones",
                    one.label, other.label);
        }
    }
    // An event that another sets off waits here until all before it have fired, whatever its priority.
    if (contested != nullptr && set_off != nullptr && events.size() > 2)
        refuse("the event '{}' has a priority, and other events can set it off. That is not supported",
               set_off->label);
}

std::string assignments_text(const Happening& event, const Symbols& symbols, MathWriter& math) {
    std::string text;
    const auto add = [&](const std::string& name, const Text& value) {
        text += (text.empty() ? "" : ", ") + name + " = " + value.within(Text::Binding::either);
    };
    const auto resizes = [&](const Symbol& species) {
        return species.is_concentration && share_any(event.targets, symbols.inputs_of(*species.compartment));
    };
    for (const auto& [target, value] : event.assignments) {
        if (resizes(*target))
            refuse(
                "the event '{}' sets both the concentration '{}' and the size of its compartment, which is "
                "not "
                "supported",
                event.label, target->id);
        const Text size = target->amount_name.empty() ? Text{"1"} : math.value_of(*target->compartment);
        add(target->state_name(), math.write(value) * size);
    }
    // The amount stays when a compartment is resized, also where a rule gives the concentration's rate.
    for (const Symbol& species : symbols.all()) {
        if (species.rate_rule == nullptr || !resizes(species)) continue;
        const auto size = std::ranges::find(event.assignments, species.compartment,
                                            &std::pair<const Symbol*, const Math*>::first);
        if (size == event.assignments.end())
            refuse(
                "the event '{}' resizes the compartment of '{}' through a rule, which is not supported "
                "beside "
                "its rate rule",
                event.label, species.id);
        add(species.name,
            math.value_of(species) * math.value_of(*species.compartment) / math.write(size->second));
    }
    return text;
}

std::string condition_text(const Happening& event, MathWriter& math) {
    const auto& trigger = *event.event->getTrigger();
    Text condition = math.write(trigger.getMath());
    if (!condition.is_truth())
        condition = {condition.within(Text::Binding::sum) + " != 0", Text::Binding::comparison};
    // In the language an equality in the time alone would fire at the start.
    if (trigger.getInitialValue() && event.trigger_inputs == SymbolSet{nullptr} &&
        condition.text.find("==") != std::string::npos)
        condition.text = condition.within(Text::Binding::both) + " and " + math.time().text + " > 0";
    return condition.text + (trigger.getInitialValue() ? "" : ", initially") +
           (event.is_joint ? ", jointly" : "") + (event.is_revocable ? ", revocable" : "");
}

}  // namespace

std::string event_lines(const Model& model, const Symbols& symbols, MathWriter& math,
                        const std::string& keyword) {
    if (model.getNumEvents() > limits::equations) refuse("it has more than {} events", limits::equations);
    std::vector<Happening> events;
    for (unsigned k = 0; k < model.getNumEvents(); ++k) {
        Happening event = happening_of(*model.getEvent(k), k, symbols);
        if (!event.assignments.empty()) events.push_back(std::move(event));
    }
    compare(events);
    std::ranges::stable_sort(events, std::greater(),
                             [](const Happening& event) { return event.priority.value_or(-HUGE_VAL); });
    std::string lines;
    for (const Happening& event : events) {
        lines += keyword + " " + condition_text(event, math) + ": ";
        lines += assignments_text(event, symbols, math);
        lines += event.event->isSetId() ? "  " + comment_line(event.label) : "\n";
    }
    return lines;
}

}  // namespace rootsweep::sbml
