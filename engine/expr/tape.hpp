#pragma once

#include <span>
#include <vector>

#include "expr/graph.hpp"

namespace rootsweep {

/// Some outputs of a graph as a flat program that stands alone. Each number type has a small evaluator for
/// it.
struct Tape {
    std::vector<Node> steps;  ///< Arguments are positions of earlier steps.
    std::vector<Literal> literals;
    std::vector<NodeId> outputs;  ///< Positions of steps.
    /// The steps that each `Op::integral`, by its immediate, runs again for each value of the abscissa. The
    /// last is its argument. They also run once in the tape's order, at an abscissa of 1/2, to no effect.
    std::vector<std::vector<NodeId>> loops;

    bool operator==(const Tape&) const = default;
};

Tape make_tape(const Graph& graph, std::span<const NodeId> outputs);

/// Runs a tape in doubles, with NaN for undefined. The tape must outlive it. Use one for each thread.
class Evaluator {
public:
    explicit Evaluator(const Tape& tape);

    /// The outputs, valid until the next call.
    std::span<const double> operator()(std::span<const double> unknowns, std::span<const double> parameters);

private:
    double integrate(const Node& step);

    const Tape* tape_;
    std::vector<double> values_;
    std::vector<double> outputs_;
};

}  // namespace rootsweep
