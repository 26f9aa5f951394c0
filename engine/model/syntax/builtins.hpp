#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "expr/op.hpp"

namespace rootsweep::language {

/// A built-in function: a row of the table of operations, or a form that is spelled with them.
struct Builtin {
    enum class Form { primitive, reciprocal, cot, re, im, conj, arg, mod, sum, prod, diff };

    std::string_view name;
    Form form = Form::primitive;
    Op op = Op::literal;
    int fewest_arguments = 1;
    int most_arguments = 1;

    bool is_loop() const { return form == Form::sum || form == Form::prod; }
};

std::span<const Builtin> builtins();

/// Finds a function in any case, and by the names that other languages give it. Null when there is none.
const Builtin* find_builtin(std::string_view name);

}  // namespace rootsweep::language
