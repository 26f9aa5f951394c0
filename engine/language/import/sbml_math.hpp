#pragma once

#include <tuple>

#include "language/import/formula_text.hpp"
#include "language/import/sbml_symbols.hpp"

namespace rootsweep::sbml {

using namespace translation;

/// Writes a model's formulas, and the `let` lines that they turn out to need. Its methods throw InputError.
class MathWriter {
public:
    /// Where a formula stands.
    struct Place {
        bool is_at_start = false;  ///< It takes the values of time 0.
        const Reaction* reaction = nullptr;
        const Math* function = nullptr;  ///< Whose arguments are in scope.
        const Math* left_out = nullptr;  ///< A factor that is written as 1.
    };

    explicit MathWriter(Symbols& symbols) : symbols_(symbols) {}

    Text write(const Math* node, const Place& place);
    Text write(const Math* node) { return write(node, Place()); }
    Text value_of(const Symbol& symbol, bool is_at_start = false);
    /// The formula behind a symbol's value at time 0.
    Text initial_value(const Symbol& symbol);
    /// A reaction's kinetic law, divided by the size of a compartment unless that is null.
    Text rate_in(const Reaction& reaction, const Symbol* compartment);
    /// How much of a species' amount one reaction event makes or uses up. `member` counts the reactants
    /// first.
    Text stoichiometry(const Reaction& reaction, unsigned member, bool is_at_start = false);
    Text time();

    /// Call these after all else. The name is empty if no formula used the time.
    std::string definitions();
    const std::string& time_name() const { return time_name_; }

private:
    /// What a `let` line gives of a symbol.
    enum class Aspect { value, rate };
    using Wanted = std::tuple<const Symbol*, Aspect, bool>;

    Text defined_name(const Symbol& symbol, Aspect aspect, bool is_at_start);
    std::string definition(const Wanted& wanted);
    Text rate_of(const Symbol& symbol, bool is_at_start);
    Text name(const Math& node, const Place& place);
    Text call_own(const Math& node, const std::vector<Text>& arguments);
    Text call(const std::string& function, const std::vector<Text>& arguments) const;
    Text apply(const Math& node, const std::vector<Text>& arguments) const;
    Text apply_to_one(const Math& node, const Text& x) const;
    Text apply_to_two(const Math& node, const Text& a, const Text& b) const;

    Symbols& symbols_;
    std::string time_name_;
    std::map<Wanted, std::string> names_;
    std::deque<Wanted> pending_;
};

}  // namespace rootsweep::sbml
