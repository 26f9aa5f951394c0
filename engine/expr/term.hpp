#pragma once

#include "expr/graph.hpp"

namespace rootsweep {

/// A node with its graph, for writing formulas with operators.
/// A product with a literal zero is zero, which may widen the domain. That suits derivatives, which matter
/// only where the function is defined. Use `Graph::apply` for what the user typed.
class Term {
public:
    Term(Graph& graph, NodeId id) : graph_(&graph), id_(id) {}

    Graph& graph() const { return *graph_; }
    NodeId id() const { return id_; }
    bool is_zero() const { return graph_->exact_value(id_) == 0.0; }
    Term number(double value) const { return {*graph_, graph_->number(value)}; }
    Term pi() const { return {*graph_, graph_->pi()}; }
    Term power(int exponent) const {
        return exponent == 0 ? number(1) : Term(*graph_, graph_->integer_power(id_, exponent));
    }

    friend Term apply(Op op, Term a) { return {*a.graph_, a.graph_->apply(op, a.id_)}; }
    friend Term apply(Op op, Term a, Term b) { return {*a.graph_, a.graph_->apply(op, a.id_, b.id_)}; }
    friend Term select(Term condition, Term yes, Term no) {
        if (yes.id_ == no.id_) return yes;
        return {*yes.graph_, yes.graph_->apply(Op::select, condition.id_, yes.id_, no.id_)};
    }

    friend Term operator-(Term a) { return apply(Op::negate, a); }
    friend Term operator+(Term a, Term b) { return apply(Op::add, a, b); }
    friend Term operator-(Term a, Term b) { return apply(Op::subtract, a, b); }
    friend Term operator*(Term a, Term b) {
        if (a.is_zero() || b.is_zero()) return a.number(0);
        if (a.graph_->exact_value(a.id_) == -1.0) return -b;
        if (b.graph_->exact_value(b.id_) == -1.0) return -a;
        return apply(Op::multiply, a, b);
    }
    friend Term operator/(Term a, Term b) { return a.is_zero() ? a : apply(Op::divide, a, b); }

    friend Term operator+(double a, Term b) { return b.number(a) + b; }
    friend Term operator-(double a, Term b) { return b.number(a) - b; }
    friend Term operator-(Term a, double b) { return a - a.number(b); }
    friend Term operator*(double a, Term b) { return b.number(a) * b; }
    friend Term operator/(double a, Term b) { return b.number(a) / b; }

private:
    Graph* graph_;
    NodeId id_;
};

}  // namespace rootsweep
