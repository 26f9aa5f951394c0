#pragma once

#include <vector>

#include "kernel/simulation/schedule.hpp"
#include "model/problem.hpp"

namespace rootsweep {

/// Owns what a kernel::Schedule points to.
struct Timetable {
    std::vector<kernel::Experiment> experiments;
    std::vector<double> settings;
    std::vector<double> times;                    ///< Since the model's start.
    std::vector<std::vector<kernel::u32>> stops;  ///< Empty for a table whose lines use no state.
    std::vector<int> unknowns;
    double points = 0;

    /// With pointers into this, and none for the stops.
    kernel::Schedule schedule() const;
};

/// Of a fit with a simulation, or of one of many. Throws InputError for a row before the model's start.
Timetable timetable_of(const Problem& problem, std::size_t fit = 0);

}  // namespace rootsweep
