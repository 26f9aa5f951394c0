#pragma once

#include "formats/json.hpp"
#include "report/table.hpp"
#include "study/attractor_scan.hpp"

// What can be said of attractors without evaluating the equations.

namespace rootsweep {

/// Whether its time is a number of steps.
inline bool counts_steps(const Census& census) {
    return census.kind != DynamicalSystem::Kind::flow && census.kind != DynamicalSystem::Kind::forced;
}

/// The members of each attractor's JSON, with a flat list of real coordinates for its point.
ResultTable attractor_members(const Census& census);

/// A census as a project keeps it: with nothing to draw.
Json stored_census(const Census& census);
Census read_stored_census(const Json& json);

}  // namespace rootsweep
