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

/// The columns of kernel/operations.hpp that are asked for at run time.
struct Operation {
    Op op;
    std::string_view name;  ///< As typed, for a function. Generated code calls `math::<name>`.
    int arity = 0;
    std::string_view help;  ///< Empty unless users call it by its name.
    kernel::Kink kink = kernel::Kink::none;
    std::optional<kernel::Traits> traits;  ///< Of a row of RS_FUNCTIONS.
};

const Operation& operation(Op op);
std::span<const Operation> operations();

/// The derivative of a node that has arguments.
Term chain_rule(Op op, const Chain& at);

/// Applies an operation that has arguments and is no loop. NaN stands for undefined.
double apply_to_doubles(const Node& node, double a, double b, double c);

}  // namespace rootsweep
