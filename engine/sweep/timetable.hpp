#pragma once

#include <vector>

#include "kernel/simulation/schedule.hpp"
#include "model/problem.hpp"
#include "model/simulation.hpp"

namespace rootsweep {

/// Owns what a kernel::Schedule points to.
struct Timetable {
    std::vector<kernel::Experiment> experiments;
    std::vector<double> settings;
    std::vector<double> times;                    ///< Since the model's start.
    std::vector<std::vector<kernel::u32>> stops;  ///< Empty for a table whose lines use no state.
    std::vector<int> unknowns;
    double points = 0;

    /// Adds an experiment that stops at these times, which ascend, and at the corners of the forcings in one
    /// fit of the data. Returns the stop of each time. Throws InputError, and if they are fitted also where a
    /// forcing does not cover them.
    std::vector<kernel::u32> add(const Simulation& simulation, const Data& data, std::size_t fit,
                                 std::span<const double> columns, std::span<const double> ascending_times,
                                 bool is_fitted);
    /// With pointers into this, and none for the stops.
    kernel::Schedule schedule() const;
};

/// Of a fit with a simulation, or of one of many. Throws InputError for a row before the model's start, and
/// for data that do not suit its forcings or seem meant as one.
Timetable timetable_of(const Problem& problem, std::size_t fit = 0);

}  // namespace rootsweep
