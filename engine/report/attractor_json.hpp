#pragma once

#include "formats/json.hpp"
#include "study/attractor_scan.hpp"

// With no `system`, a point is a flat list of real coordinates, as a project keeps it.

namespace rootsweep {

/// Without its hits and share.
Json attractor_json(const System* system, const Attractor& attractor);

/// The members "attractors", and unless they are a solver's "orbits".
Json census_json(const System* system, const Census& census);

/// A census as a project keeps it: with nothing to draw.
Json stored_census(const Census& census);
Census read_stored_census(const Json& json);

}  // namespace rootsweep
