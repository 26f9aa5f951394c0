#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "language/import/sbml_document.hpp"

namespace rootsweep::sbml {

/// What an id stands for in formulas.
struct Symbol {
    enum class Kind { compartment, species, parameter, stoichiometry, reaction, function };
    enum class Role {
        constant,   ///< It keeps its initial value.
        assigned,   ///< By an assignment rule, or for a reaction by its kinetic law.
        state,      ///< Reactions, a rate rule or events change it.
        algebraic,  ///< The algebraic rules determine it.
    };

    Kind kind = Kind::parameter;
    Role role = Role::constant;
    std::string id;
    std::string name;  ///< In the text. It is the id, unless the language cannot have that.
    std::optional<double> value;
    bool may_change = false;
    const Math* initial_assignment = nullptr;
    const Math* formula = nullptr;  ///< Its assignment rule, kinetic law or function.
    const Math* rate_rule = nullptr;
    const Reaction* scope = nullptr;  ///< Of a reaction: itself, for its local parameters.

    /// The rest is of a species. One in a compartment of no dimensions has none here.
    const Symbol* compartment = nullptr;
    const Symbol* conversion_factor = nullptr;
    bool is_concentration = false;
    bool value_is_concentration = false;
    /// A compartment that changes its size keeps the amount, so that is the state, under this name.
    std::string amount_name;
    /// The reactions that change it.
    std::vector<const Reaction*> reactions;

    const std::string& state_name() const { return amount_name.empty() ? name : amount_name; }
};

using SymbolSet = std::set<const Symbol*>;

/// All the ids of a model, which must outlive it. Its methods throw InputError.
class Symbols {
public:
    Symbols(const Model& model, std::vector<std::string>& notes);

    const std::deque<Symbol>& all() const { return symbols_; }
    /// Within a reaction, its local parameters come first.
    const Symbol& find(const std::string& id, const Reaction* scope = nullptr) const;
    /// The states and algebraic unknowns on which a value depends. Null stands for the time.
    SymbolSet inputs_of(const Math* formula) const { return closure({}, {{formula, nullptr}}); }
    SymbolSet inputs_of(const Symbol& symbol) const { return closure({&symbol}, {}); }

    /// Whether the text has that name for something of the model's, so that it hides a word of the language.
    bool is_taken(const std::string& name) const { return taken_.contains(name); }
    /// `wanted`, with as many '_' after it as make it a new name.
    std::string new_name(std::string wanted);
    /// The name in the text of an id, or of a function's argument.
    std::string name_of(const std::string& id) const;

private:
    using Scoped = std::pair<const Math*, const Reaction*>;

    Symbol& add(Symbol::Kind kind, const std::string& id, std::optional<double> value, bool may_change);
    Symbol& target(const std::string& id, std::string_view setter);
    void add_species();
    void add_reactions();
    void add_local_parameters();
    void read_rules();
    void find_algebraic_unknowns();
    void choose_names();
    SymbolSet closure(std::vector<const Symbol*> symbols, std::vector<Scoped> formulas,
                      SymbolSet* visited = nullptr) const;

    const Model& model_;
    std::vector<std::string>& notes_;
    std::deque<Symbol> symbols_;
    std::map<std::pair<const Reaction*, std::string>, Symbol*> by_id_;
    std::set<std::string> taken_;
    std::map<std::string, std::string> renamed_;
};

}  // namespace rootsweep::sbml
