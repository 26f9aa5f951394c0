#pragma once

#include <vector>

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
};

Constraints make_constraints(const Problem& problem);

}  // namespace rootsweep
