#pragma once

#include <optional>

#include "expr/graph.hpp"

namespace rootsweep::language {

/// A real or complex expression. A complex one is undefined where either part is.
struct Value {
    NodeId re = no_node;
    NodeId im = no_node;
    int array =
        -1;  ///< If it stands for a whole array, which only the Expander ever sees: its position there.

    bool is_array() const { return array >= 0; }
    bool is_complex() const { return im != no_node; }
};

/// Spells complex arithmetic with the graph's real operations. Real operands stay real.
/// Branches are the principal ones, and on a cut the value is that of std::complex with a part of +0.
class Arithmetic {
public:
    explicit Arithmetic(Graph& graph) : graph_(graph), zero_(graph.number(0)) {}

    /// Empty when the operation has no complex form.
    std::optional<Value> apply(Op op, Value a);
    std::optional<Value> apply(Op op, Value a, Value b);

    Value number(double exact) { return {graph_.number(exact)}; }
    Value pi() { return {graph_.pi()}; }
    /// A function of expr/special. Empty when it does not take such arguments.
    std::optional<Value> special(std::string_view name, Value order, Value x);
    Value add(Value a, Value b);
    Value subtract(Value a, Value b);
    Value multiply(Value a, Value b);
    Value divide(Value a, Value b);
    Value power(Value base, Value exponent);
    Value select(NodeId condition, Value yes, Value no);

    Value real_part(Value a);
    Value imaginary_part(Value a);
    Value conjugate(Value a);
    Value argument(Value a);
    Value as_complex(Value a) const { return {a.re, a.is_complex() ? a.im : zero_}; }
    /// `a`, but undefined where `domain` is.
    Value restrict(Value a, Value domain);

private:
    NodeId real(Op op, NodeId a, NodeId b = no_node);
    NodeId scaled(NodeId part, NodeId factor, NodeId other_part);
    Value integer_power(Value base, long long exponent);

    Graph& graph_;
    NodeId zero_;
};

}  // namespace rootsweep::language
