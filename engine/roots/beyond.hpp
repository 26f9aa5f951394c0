#pragma once

#include <memory>

#include "roots/solve.hpp"

// Roots wherever they lie, for a text that leaves out a range.

namespace rootsweep {

/// Where these starts converge, whatever the problem's own box. A sweep only counts those that leave it.
std::vector<std::vector<double>> converged_points(const Problem& problem, const Points& starts,
                                                  Iteration iteration, const Stop& stop);

/// What a few starts at all scales have found.
struct Scouting {
    std::vector<Range> ranges;     ///< The problem's, with the assumed ones widened to hold the roots.
    Points roots;                  ///< Those that the ranges hold.
    std::vector<double> far_root;  ///< As in `Summary`. The ranges then hold only the roots near zero.
};

/// It runs on the CPU's built-in kernel, and takes at most about a second.
Scouting scout(const Problem& problem, const Stop& given);

struct Solved {
    std::shared_ptr<RootTable>
        table;  ///< With the ranges that were searched in the end. Null for a large system.
    Summary summary;
};

/// As `solve`, but an assumed range keeps no root out.
Solved solve_anywhere(Engine& engine, const Problem& given, const Options& options,
                      const SolveProgress& progress = {}, const Stop& stop = {});

}  // namespace rootsweep
