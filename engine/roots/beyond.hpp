#pragma once

#include "base/stop.hpp"
#include "sweep/job.hpp"

namespace rootsweep {

/// Where a few starts in `box` converge, whatever the problem's own box. A sweep only counts those that leave
/// it.
std::vector<std::vector<double>> converged_points(const Problem& problem, std::vector<Axis> box,
                                                  Iteration iteration, const Stop& stop);

/// A few of the nearest roots that only a range which the text does not give keeps out of the box.
std::vector<std::vector<double>> roots_beyond_assumed_ranges(const Problem& problem,
                                                             const Iteration& iteration, const Stop& stop);

}  // namespace rootsweep
