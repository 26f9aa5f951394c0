#pragma once

#include <vector>

#include "kernel/paths/layout.hpp"

namespace rootsweep {

/// What a job needs to track paths, as kernel/paths/layout.hpp explains it. The problem's unknowns must all
/// be complex. Such a job lists its starts, and wants fates and endpoints. Its tolerance is that of the
/// predictions, and its iterations are steps.
struct Homotopy {
    kernel::PathRules rules{};
    std::vector<kernel::MonomialProduct> products;
    std::vector<kernel::PathTerm> terms;  ///< None if the problem's own equations are shifted.
    std::vector<int> row_ends;
    std::vector<kernel::TermFactor> factors;
    std::vector<double> cells;
    std::vector<kernel::ComplexNumber> shifts;

    /// About how many multiplications one step takes.
    static double step_cost(double unknowns, double terms, double factors) {
        return unknowns * (100 + unknowns * (20 + 2.7 * unknowns)) + 50 * terms + 6 * factors;
    }

    double step_cost() const {
        return step_cost(static_cast<double>(row_ends.size() + shifts.size()),
                         static_cast<double>(terms.size()), static_cast<double>(factors.size()));
    }

    /// For estimates of the time: the steps of a path, and the multiplications of a core in a second.
    static constexpr double usual_steps = 60;
    static constexpr double core_speed = 6e9;
};

}  // namespace rootsweep
