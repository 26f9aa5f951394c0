#include "language/import/sbml_symbols.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace rootsweep::sbml {
namespace {

using SymbolKind = Symbol::Kind;
using SymbolRole = Symbol::Role;

std::optional<double> given(bool is_set, double value) {
    return is_set ? std::optional(value) : std::nullopt;
}

/// Any other name hides the language's own word.
/// Ids go into the text as they are, so this keeps all else out of it.
void check_id(const std::string& id) {
    const auto is_plain = [](char c) {
        return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
    };
    if (id.empty() || (id[0] >= '0' && id[0] <= '9') || !std::ranges::all_of(id, is_plain))
        refuse("'{}' is not a valid id in SBML", shortened(id));
}

}  // namespace

Symbols::Symbols(const Model& model, std::vector<std::string>& notes) : model_(model), notes_(notes) {
    for (unsigned k = 0; k < model.getNumFunctionDefinitions(); ++k) {
        const auto& function = *model.getFunctionDefinition(k);
        add(SymbolKind::function, function.getId(), std::nullopt, false).formula = function.getMath();
    }
    for (unsigned k = 0; k < model.getNumCompartments(); ++k) {
        const auto& compartment = *model.getCompartment(k);
        add(SymbolKind::compartment, compartment.getId(),
            given(compartment.isSetSize(), compartment.getSize()), !compartment.getConstant());
    }
    for (unsigned k = 0; k < model.getNumParameters(); ++k) {
        const auto& parameter = *model.getParameter(k);
        add(SymbolKind::parameter, parameter.getId(), given(parameter.isSetValue(), parameter.getValue()),
            !parameter.getConstant());
    }
    add_species();
    add_reactions();
    choose_names();
    add_local_parameters();
    read_rules();
    find_algebraic_unknowns();
    for (Symbol& symbol : symbols_) {
        const bool is_sizeless = symbol.kind == SymbolKind::compartment && !symbol.value &&
                                 symbol.initial_assignment == nullptr && symbol.role == SymbolRole::constant;
        if (is_sizeless) {
            symbol.value = 1;
            notes.push_back(
                fmt::format("the compartment '{}' has no size, so it is taken to be 1", symbol.id));
        }
        const bool keeps_amount = symbol.is_concentration && symbol.rate_rule == nullptr &&
                                  (symbol.role == SymbolRole::constant || symbol.role == SymbolRole::state);
        if (!keeps_amount || inputs_of(*symbol.compartment).empty()) continue;
        symbol.role = SymbolRole::state;
        symbol.amount_name = new_name(symbol.name + "_amount");
    }
}

Symbol& Symbols::add(SymbolKind kind, const std::string& id, std::optional<double> value, bool may_change) {
    check_id(id);
    Symbol& symbol =
        symbols_.emplace_back(Symbol{.kind = kind, .id = id, .value = value, .may_change = may_change});
    if (!by_id_.try_emplace({nullptr, id}, &symbol).second) refuse("two things have the id '{}'", id);
    return symbol;
}

const Symbol& Symbols::find(const std::string& id, const Reaction* scope) const {
    auto found = by_id_.find({scope, id});
    if (found == by_id_.end()) found = by_id_.find({nullptr, id});
    if (found == by_id_.end()) refuse("the id '{}' is used, but the model does not define it", shortened(id));
    return *found->second;
}

Symbol& Symbols::target(const std::string& id, std::string_view setter) {
    if (find(id).kind >= SymbolKind::reaction) refuse("{} sets '{}', which has no value to set", setter, id);
    return *by_id_.at({nullptr, id});
}

void Symbols::add_species() {
    for (unsigned k = 0; k < model_.getNumSpecies(); ++k) {
        const auto& species = *model_.getSpecies(k);
        const auto* compartment = model_.getCompartment(species.getCompartment());
        if (compartment == nullptr)
            refuse("the species '{}' is in no compartment of the model", species.getId());
        const bool is_by_amount = species.isSetInitialAmount();
        Symbol& symbol =
            add(SymbolKind::species, species.getId(),
                is_by_amount ? species.getInitialAmount()
                             : given(species.isSetInitialConcentration(), species.getInitialConcentration()),
                !species.getConstant());
        if (compartment->getSpatialDimensionsAsDouble() != 0) {
            symbol.compartment = &find(compartment->getId());
            symbol.is_concentration = !species.getHasOnlySubstanceUnits();
            symbol.value_is_concentration = !is_by_amount;
        }
        if (species.isSetConversionFactor()) {
            symbol.conversion_factor = &find(species.getConversionFactor());
        } else if (model_.isSetConversionFactor()) {
            symbol.conversion_factor = &find(model_.getConversionFactor());
        }
    }
}

void Symbols::add_reactions() {
    for (unsigned k = 0; k < model_.getNumReactions(); ++k) {
        const Reaction& reaction = *model_.getReaction(k);
        const std::string& id = reaction.getId();
        if (reaction.isSetFast() && reaction.getFast())
            refuse(
                "the reaction '{}' is a fast reaction, which is not supported. Give it large rates instead",
                id);
        const auto* law = reaction.getKineticLaw();
        if (law == nullptr || !law->isSetMath())
            refuse("the reaction '{}' has no kinetic law. Give it one", id);
        if ((law->isSetTimeUnits() && law->getTimeUnits() != "time") ||
            (law->isSetSubstanceUnits() && law->getSubstanceUnits() != "substance"))
            refuse("the kinetic law of '{}' has units of its own, which are not converted", id);
        Symbol& symbol = add(SymbolKind::reaction, id, std::nullopt, true);
        symbol.role = SymbolRole::assigned;
        symbol.formula = law->getMath();
        symbol.scope = &reaction;
        const unsigned reactants = reaction.getNumReactants();
        for (unsigned place = 0; place < reactants + reaction.getNumProducts(); ++place) {
            const auto& member =
                *(place < reactants ? reaction.getReactant(place) : reaction.getProduct(place - reactants));
            if (member.isSetId() && model_.getLevel() > 2)
                add(SymbolKind::stoichiometry, member.getId(),
                    given(member.isSetStoichiometry(), member.getStoichiometry()), !member.getConstant());
            const auto* species = model_.getSpecies(member.getSpecies());
            if (species == nullptr)
                refuse("'{}' takes part in the reaction '{}', but is no species",
                       shortened(member.getSpecies()), id);
            if (species->getBoundaryCondition() || species->getConstant()) continue;
            Symbol& changed = target(species->getId(), "a reaction");
            changed.role = SymbolRole::state;
            if (changed.reactions.empty() || changed.reactions.back() != &reaction)
                changed.reactions.push_back(&reaction);
        }
    }
}

void Symbols::choose_names() {
    for (const Symbol& symbol : symbols_) {
        taken_.insert(symbol.id);
        const bool is_function = symbol.kind == SymbolKind::function && symbol.formula != nullptr;
        for (unsigned k = 0; is_function && k < symbol.formula->getNumBvars(); ++k) {
            const char* argument = symbol.formula->getChild(k)->getName();
            check_id(argument == nullptr ? "" : argument);
            taken_.insert(argument);
        }
    }
    for (const std::string& id : std::set(taken_)) {
        if (translation::is_operator(id)) renamed_[id] = new_name(id);
    }
    for (Symbol& symbol : symbols_) {
        symbol.name = name_of(symbol.id);
        if (symbol.name != symbol.id)
            notes_.push_back(
                fmt::format("'{}' is an operator here, so it is named {}", symbol.id, symbol.name));
    }
}

void Symbols::add_local_parameters() {
    for (unsigned k = 0; k < model_.getNumReactions(); ++k) {
        const Reaction& reaction = *model_.getReaction(k);
        const auto& law = *reaction.getKineticLaw();
        for (unsigned place = 0; place < law.getNumParameters(); ++place) {
            const auto& local = *law.getParameter(place);
            check_id(local.getId());
            by_id_[{&reaction, local.getId()}] =
                &symbols_.emplace_back(Symbol{.id = local.getId(),
                                              .name = new_name(reaction.getId() + "_" + local.getId()),
                                              .value = given(local.isSetValue(), local.getValue())});
        }
    }
}

void Symbols::read_rules() {
    for (unsigned k = 0; k < model_.getNumInitialAssignments(); ++k) {
        const auto& assignment = *model_.getInitialAssignment(k);
        if (!assignment.isSetMath()) continue;
        Symbol& symbol = target(assignment.getSymbol(), "an initial assignment");
        if (symbol.initial_assignment != nullptr) refuse("'{}' has two initial assignments", symbol.id);
        symbol.initial_assignment = assignment.getMath();
    }
    for (unsigned k = 0; k < model_.getNumRules(); ++k) {
        const auto& rule = *model_.getRule(k);
        if (rule.isAlgebraic() || !rule.isSetMath()) continue;
        Symbol& symbol = target(rule.getVariable(), "a rule");
        if (symbol.role != SymbolRole::constant)
            refuse("'{}' is set by a rule, and also by another rule or a reaction", symbol.id);
        symbol.role = rule.isRate() ? SymbolRole::state : SymbolRole::assigned;
        (rule.isRate() ? symbol.rate_rule : symbol.formula) = rule.getMath();
    }
    for (unsigned k = 0; k < model_.getNumEvents(); ++k) {
        const auto& event = *model_.getEvent(k);
        for (unsigned place = 0; place < event.getNumEventAssignments(); ++place) {
            const auto& assignment = *event.getEventAssignment(place);
            if (!assignment.isSetMath()) continue;
            Symbol& symbol = target(assignment.getVariable(), "an event");
            if (symbol.role == SymbolRole::assigned)
                refuse("'{}' is set by a rule, and also by an event", symbol.id);
            symbol.role = SymbolRole::state;
        }
    }
}

/// They are what the rules hold that may change, and that nothing else changes.
void Symbols::find_algebraic_unknowns() {
    std::vector<Scoped> rules;
    for (unsigned k = 0; k < model_.getNumRules(); ++k) {
        const auto& rule = *model_.getRule(k);
        if (rule.isAlgebraic() && rule.isSetMath()) rules.emplace_back(rule.getMath(), nullptr);
    }
    SymbolSet held;
    closure({}, rules, &held);
    std::size_t count = 0;
    for (Symbol& symbol : symbols_) {
        if (symbol.role != SymbolRole::constant || !symbol.may_change || !held.contains(&symbol)) continue;
        symbol.role = SymbolRole::algebraic;
        ++count;
    }
    if (count != rules.size()) {
        refuse("it has {} for {} that nothing else determines. Mark as constant what they do not determine",
               counted(rules.size(), "algebraic rule"), counted(count, "quantity", "quantities"));
    }
}

SymbolSet Symbols::closure(std::vector<const Symbol*> symbols, std::vector<Scoped> formulas,
                           SymbolSet* visited) const {
    SymbolSet inputs;
    SymbolSet own;
    SymbolSet& seen = visited != nullptr ? *visited : own;
    while (!symbols.empty() || !formulas.empty()) {
        if (!formulas.empty()) {
            const auto [node, scope] = formulas.back();
            formulas.pop_back();
            if (node == nullptr) continue;
            const MathType type = node->getType();
            if (type == MathType::AST_NAME_TIME) inputs.insert(nullptr);
            if (type == MathType::AST_NAME && node->getName() != nullptr)
                symbols.push_back(&find(node->getName(), scope));
            if (type == MathType::AST_FUNCTION_RATE_OF) {
                // A rate may depend on anything.
                inputs.insert(nullptr);
                for (const Symbol& symbol : symbols_) {
                    if (symbol.role >= SymbolRole::state) inputs.insert(&symbol);
                }
            }
            for (unsigned k = 0; k < node->getNumChildren(); ++k)
                formulas.emplace_back(node->getChild(k), scope);
            continue;
        }
        const Symbol& symbol = *symbols.back();
        symbols.pop_back();
        if (!seen.insert(&symbol).second) continue;
        if (symbol.role == SymbolRole::assigned) formulas.emplace_back(symbol.formula, symbol.scope);
        if (symbol.role >= SymbolRole::state) inputs.insert(&symbol);
        if (!symbol.amount_name.empty()) symbols.push_back(symbol.compartment);
        // Until the amounts are chosen, a concentration follows its compartment all the same.
        if (visited == nullptr && symbol.is_concentration && symbol.role == SymbolRole::constant)
            symbols.push_back(symbol.compartment);
    }
    return inputs;
}

std::string Symbols::new_name(std::string wanted) {
    while (!taken_.insert(wanted).second) wanted += '_';
    return wanted;
}

std::string Symbols::name_of(const std::string& id) const {
    const auto found = renamed_.find(id);
    return found == renamed_.end() ? id : found->second;
}

}  // namespace rootsweep::sbml
