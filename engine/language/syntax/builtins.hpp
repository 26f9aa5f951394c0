#pragma once

#include <span>
#include <string_view>

#include "expr/op.hpp"

namespace rootsweep::language {

class Arithmetic;
class ArrayCall;
struct Array;
struct Value;

/// A built-in function: a row of the table of operations, or a formula of them.
struct Builtin {
    enum class Form { primitive, formula, special, mod, loop, integral, diff };

    std::string_view help;  ///< "name(arguments): what it is"
    Value (*formula)(Arithmetic&, std::span<const Value> arguments) = nullptr;
    int fewest_arguments = 1;
    int most_arguments = fewest_arguments;
    Form form = Form::formula;
    Op op = Op::literal;
    Array (*of_arrays)(ArrayCall&) = nullptr;  ///< Without it, a function applies to each entry.
    std::string_view name = help.substr(0, help.find('('));

    bool is_loop() const { return form == Form::loop; }
};

inline constexpr std::string_view integral_advice =
    "'integral' takes a variable, its range and an integrand, as in integral(t in [0, 1], t^2)";

std::span<const Builtin> builtins();

/// Finds a function in any case, and by the names that other languages give it. Null when there is none.
const Builtin* find_builtin(std::string_view name);

}  // namespace rootsweep::language
