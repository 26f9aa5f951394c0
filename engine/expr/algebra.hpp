#pragma once

#include <gmpxx.h>
#include <functional>
#include <map>
#include <optional>
#include <tuple>

#include "expr/number.hpp"

namespace rootsweep {

/// A product of atoms, each with an exponent that is not zero.
using Monomial = std::map<int, int>;
/// A sum of monomials with rational coefficients that are not zero. Zero is empty.
using Form = std::map<Monomial, mpq_class>;

/// `sum + factor * term`
Form plus(Form sum, const mpq_class& factor, const Form& term);
Form constant_form(const mpq_class& value);
/// Whether the operation is defined wherever its arguments are.
bool is_total(const Node& node);

/// The number's exact definition, copied into a graph.
NodeId node_of(Graph& graph, const Number& number);

/// Shows identities exactly, where no precision could. It multiplies an expression out into a Form, whose
/// atoms are the unknowns, the parameters, pi, and each call that it cannot work out. Two expressions with
/// one Form are equal wherever both are defined. The converse fails, since it knows only a few rules, such as
/// sin(u + pi) = -sin(u). Its work is bounded: what grows too large becomes an atom.
class Algebra {
public:
    /// The form of an unknown or a parameter.
    using Inputs = std::function<Form(const Node&)>;

    /// One for each output. Without `inputs`, each is an atom.
    std::vector<Form> forms_of(const Tape& tape, const Inputs& inputs = {});
    Form form_of(const Number& number);
    /// An operation that is taken as it stands.
    Form atom(const Node& node, std::vector<Form> arguments = {});
    /// The way back from an atom's number. A call comes without its arguments.
    Node node_of(int atom) const { return {std::get<Op>(*calls_[atom]), std::get<int>(*calls_[atom])}; }

private:
    using Call = std::tuple<Op, int, std::vector<Form>>;

    Form apply(const Node& node, const Form& a, const Form& b, const Form& c);
    std::optional<Form> known_value(Op op, const Form& a, const Form& b);
    Form of_literal(const Literal& literal);
    Form unlike_any();
    Form packed(const Form& form);
    const Form* argument_of(Op op, const Form& form) const;
    Form product(const Form& a, const Form& b);
    Form power(const Form& base, long exponent);
    Form sine(Form angle);
    Form pi_times(const mpq_class& factor) { return plus({}, factor, atom({.op = Op::pi})); }

    std::map<Call, int> numbers_;
    std::vector<const Call*> calls_;  // By the number of the atom.
    std::map<std::string, Form> long_literals_;
    std::size_t work_ = 0;
};

}  // namespace rootsweep
