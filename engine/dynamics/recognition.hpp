#pragma once

#include "dynamics/orbit.hpp"
#include "dynamics/traps.hpp"

// What an orbit that no trap has caught is on its way to.

namespace rootsweep {

/// The stable steady state of a flow that Newton's method finds within `reach` of x, against the scales. It
/// need not be where x goes. `is_known` spares it a second verdict.
std::optional<Sighting> find_steady_state(const DynamicalSystem& dynamics, std::span<const double> x,
                                          double reach, const std::function<bool(const State&)>& is_known,
                                          const Stop& stop);

struct CycleSearch {
    std::optional<Sighting> found;
    bool is_neutral = false;  ///< The orbit is closed, but its neighbours do not approach it.
};

/// The attracting cycle that these latest looks of an orbit come near to repeating, by Newton's method on the
/// return map. For a map, that may be a fixed point. A `period` is the only one tried: a time for a flow
/// without forcing, and otherwise a count of looks.
CycleSearch find_cycle(const Trail& looks, const Stop& stop, std::optional<double> period = {});

/// Follows the orbit for a long time, and gives its limit set if that is neither drifting nor of a
/// conservative system. That may turn out to be a long cycle. `goes_on` is asked at each look.
std::optional<Sighting> find_irregular(Orbit& orbit, const std::function<bool()>& goes_on);

struct Examination {
    std::optional<Sighting> sighting;
    std::optional<int> caught_by;  ///< A known attractor.
    bool escapes = false;          ///< Or it leaves the domain.
    bool is_stiff = false;
};

/// Follows a state on, in ever longer stages, and tries each of those after each stage.
Examination examine_orbit(const DynamicalSystem& dynamics, const Watch& known, std::span<const double> start,
                          const std::function<bool(const State&)>& is_known, const Stop& stop);

}  // namespace rootsweep
