#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>

#include "language/import/formula_text.hpp"

namespace rootsweep::xpp {

using namespace translation;

struct Symbol {
    /// `shift` counts along the symbols of one kind.
    enum class Kind { state, fixed, parameter, number, function };

    Kind kind = Kind::state;
    std::string name;  ///< In our text.
    int line = 0;
    std::string formula;  ///< As the file has it. An algebraic unknown has none.
    std::vector<std::string> arguments;
    double value = 0;  ///< Of a parameter or a number, or a state's initial value.
    bool is_set_by_events = false;
};

/// A file's names, in which letter case does not count. Its methods throw InputError.
class Symbols {
public:
    Symbol& add(std::string_view spelling, Symbol::Kind kind, int line);
    Symbol* find(std::string_view spelling);
    /// The symbol of the same kind that is defined so many places later.
    const Symbol& shifted(const Symbol& symbol, int places) const;
    std::deque<Symbol>& all() { return symbols_; }

    /// Whether our text has this very name.
    bool is_taken(const std::string& name) const { return taken_.contains(name); }
    /// `wanted`, with as many '_' after it as make it a new name.
    std::string new_name(std::string wanted);

private:
    std::deque<Symbol> symbols_;
    std::map<std::string, Symbol*> by_spelling_;
    std::map<Symbol::Kind, std::vector<const Symbol*>> by_kind_;
    std::set<std::string> taken_;
};

/// What the formulas of one file share.
struct Formulas {
    Symbols symbols;
    bool uses_time = false;
    /// A comparison is an operand of arithmetic, so the result may not be what its author meant.
    bool has_tight_comparison = false;
    std::size_t work = 0;

    struct Scope {
        std::vector<std::string> arguments;
        /// What an event has assigned so far.
        std::map<const Symbol*, Text> assigned;
    };

    /// Throws InputError.
    Text write(std::string_view formula, const Scope& scope = {});
    /// The name in our text of a function's argument.
    static std::string argument_name(const std::string& spelling) {
        return spelling + (is_operator(spelling) ? "__" : "");
    }
};

bool is_name(std::string_view text);
/// Absent unless the whole text is a finite number.
std::optional<double> plain_number(std::string_view text);
/// Of a formula in j, such as "2*j-1". Throws InputError.
int index_value(std::string_view formula, int j);

}  // namespace rootsweep::xpp
