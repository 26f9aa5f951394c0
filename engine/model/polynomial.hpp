#pragma once

#include <boost/multiprecision/cpp_int.hpp>

#include <map>
#include <span>
#include <vector>

#include "expr/graph.hpp"

// Expressions multiplied out exactly, so that k*(a + b)/n and a/n*k + b*k/n are seen to be one. Whatever is
// no sum, product or quotient is an *atom*, which stands for itself. An identity among such polynomials holds
// wherever all their expressions are defined.

namespace rootsweep {

using Rational =
    boost::multiprecision::number<boost::multiprecision::cpp_rational_backend, boost::multiprecision::et_off>;
/// Atoms in ascending order, each with a whole power that is not zero.
using Monomial = std::vector<std::pair<NodeId, int>>;
/// No coefficient is zero.
using Polynomial = std::map<Monomial, Rational>;

/// a times b to the given power.
Monomial product(const Monomial& a, const Monomial& b, int power = 1);

/// Arithmetic with a limit on its total work, since expansion can grow exponentially.
class Algebra {
public:
    /// Thrown when the work is spent.
    struct Exhausted {};

    std::vector<Polynomial> expand(const Graph& graph, std::span<const NodeId> outputs);
    /// sum += coefficient * monomial * addend.
    void add(Polynomial& sum, const Polynomial& addend, const Rational& coefficient = 1,
             const Monomial& monomial = {});
    Polynomial times(const Polynomial& a, const Polynomial& b);
    void spend(std::size_t work);

private:
    Polynomial apply(NodeId id, const Node& node, std::vector<Polynomial> arguments);
    Polynomial raised(NodeId id, const Polynomial& base, int exponent);
    Polynomial atom(NodeId id, const Node& node, std::vector<Polynomial> arguments);
    Polynomial whole(NodeId id, const Polynomial& sum) { return atom(id, {.op = Op::add}, {sum}); }

    std::map<std::tuple<Op, int, std::vector<Polynomial>>, NodeId> atoms_;
    std::size_t work_ = 0;
};

/// The product as an expression.
NodeId node_of(Graph& graph, const Rational& coefficient, const Monomial& monomial);

}  // namespace rootsweep
