#pragma once

#include <vector>

#include "arithmetic/bounds.hpp"
#include "kernel/interval/arguments.hpp"
#include "model/problem.hpp"

namespace rootsweep {

/// The equations and conditions as the proof kernel reads them. Constants and parameters are folded into
/// intervals, and each run of additions and scalings is one sum with like terms collected, since every
/// repeated appearance of a quantity widens an interval.
struct Constraints {
    interval::Sizes sizes{};  ///< `stack` is left to the launcher.
    std::vector<interval::Step> steps;
    std::vector<interval::Term> terms;
    std::vector<int> outputs;
    bool has_integrals = false;  ///< No range is known for them.
    int ceiling = 0;             ///< Of a `Minimization`: the first of the two steps that hold it.

    /// The points that count are those where the objective is below this finite value.
    void set_ceiling(double value);
};

Constraints make_constraints(const Problem& problem);

/// An objective as one formula, with the constraints `equations = 0` and `inequalities >= 0`.
struct Minimization {
    Graph graph;
    NodeId value = no_node;
    std::vector<NodeId> equations;
    std::vector<NodeId> inequalities;
    NodeId allowed = no_node;  ///< The truth of all other conditions.
    Box domain;
};

/// Constraints whose "roots" are the points below a ceiling at which the objective could be least.
Constraints make_constraints(Minimization minimization, std::span<const Number> parameters);

}  // namespace rootsweep
