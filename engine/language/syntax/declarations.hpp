#pragma once

#include <unordered_map>
#include <unordered_set>

#include "language/syntax/outline.hpp"
#include "language/syntax/syntax.hpp"

namespace rootsweep::language {

/// What the text declares. It decides whether `a(x + 1)` is a call or a product.
struct Declarations {
    struct Entry {
        const Clause* function = nullptr;
        std::size_t indices = 0;
        Span span;
        const Statement* data =
            nullptr;  ///< The `data` or `time` line, since several of those may name one column.
    };

    std::unordered_map<std::string_view, Entry> names;
    /// Undeclared names that stand alone before an '='. Such a name is no function of ours.
    std::unordered_set<std::string_view> defined;
    /// Undeclared names that are surely values: set to a number, or listed as symbols. They hide our
    /// constants too.
    std::unordered_set<std::string_view> values;
    std::unordered_set<std::string_view> states;  ///< What has a prime, or takes part in a reaction.
    /// The text is a fit, or holds a complex value. An undeclared `i` is then the imaginary unit.
    bool has_complex = false;
    bool is_fit = false;  ///< Then so is an undeclared `I`.
    bool has_elementwise_products =
        false;  ///< By MATLAB's .* or .^, or by the arrays of NumPy or Mathematica.

    const Entry* find(std::string_view name) const {
        const auto found = names.find(name);
        return found == names.end() ? nullptr : &found->second;
    }
};

/// Thrown at the first complex value of a text that was read without `has_complex`, to have it read again.
struct HoldsComplexValues : std::exception {};

/// What the name at `tokens[at]` is: an operand, or the opening of a call or an element, which takes in the
/// bracket after it. A local name is an argument or a loop's index. Throws Fault.
Piece read_name(Tokens tokens, std::size_t at, bool is_local, const Declarations& declarations,
                Source& source);

}  // namespace rootsweep::language
