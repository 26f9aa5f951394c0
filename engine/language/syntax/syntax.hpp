#pragma once

#include <string_view>
#include <vector>

#include "language/syntax/builtins.hpp"
#include "language/syntax/source.hpp"

namespace rootsweep::language {

/// A node of an expression as it was written. Trees can be a million deep, so nothing walks them recursively.
struct Syntax {
    // clang-format off
    enum class Kind : std::uint8_t {
        number, name, constant,  // A constant is pi, e or i, whatever the text declares.
        element, call, builtin,  // u[k], a function of the user's, one of ours.
        group, negate, add, subtract, multiply, divide, power, select, both, either,
        less, less_equal, greater, greater_equal, equal, not_equal,
    };
    // clang-format on

    Kind kind = Kind::number;
    bool is_chain = false;      ///< The `both` that stands for a < b < c.
    bool is_qualified = false;  ///< A call with a prefix, such as special.gammainc(a, x).
    Span span;
    std::string_view text;
    const Builtin* builtin = nullptr;
    /// A sum or a product has four: the index, its two bounds and the term.
    std::vector<const Syntax*> arguments;

    const Syntax& ungrouped() const { return kind == Kind::group ? arguments.front()->ungrouped() : *this; }
    bool compares() const { return kind >= Kind::less; }
    bool is_truth() const { return kind >= Kind::both; }
};

/// One step of an expression in plain spelling, with nothing left implied.
struct Piece {
    enum class Role : std::uint8_t { operand, open, close, separator, sign, infix };

    Role role = Role::operand;
    Syntax::Kind kind = Syntax::Kind::group;  ///< Of the node that an operand or an opening bracket becomes.
    Span span;
    std::string_view text;  ///< For an opening bracket, the name before it.
    const Builtin* builtin = nullptr;
    bool is_qualified = false;
};

}  // namespace rootsweep::language
