#pragma once

#include <span>
#include <string_view>

#include "expr/term.hpp"

namespace rootsweep {

/// What a derivative rule sees: the node's value f, its arguments, and their derivatives.
struct Chain {
    Term f, a, b, c, da, db, dc;
    int immediate;
};

/// One row of the table of operations.
struct Operation {
    Op op;
    std::string_view name;  ///< As typed, for a function. Generated code calls `math::<name>`.
    int arity;
    bool is_function;  ///< Users call it by its name.
    /// The value in doubles, for arguments that are defined. Unary operations get the immediate as `b`.
    double (*value)(double a, double b);
    Term (*derivative)(const Chain&);
};

const Operation& operation(Op op);
std::span<const Operation> operations();

/// Applies an operation that has arguments. NaN stands for undefined.
double apply_to_doubles(const Node& node, double a, double b, double c);

}  // namespace rootsweep
