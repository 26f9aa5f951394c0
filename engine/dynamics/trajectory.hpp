#pragma once

#include "dynamics/attractor_table.hpp"

namespace rootsweep {

/// Where one start goes.
struct Trajectory {
    std::vector<double> times;
    std::vector<std::vector<double>> path;  ///< Close enough together to be drawn with straight lines.
    /// As in a sweep of attractors. `limit` if the time ran out first.
    Outcome outcome = Outcome::limit;
    std::optional<Attractor> attractor;
    bool is_cut_short = false;        ///< It took too many steps to reach the time that was asked for.
    bool knew_attractors = true;      ///< Otherwise none was looked for.
    bool have_events_failed = false;  ///< That is why it ended: as `Integrator::have_events_failed`.
};

/// Follows a start on the host until the iteration's `until`, or else until a little after an attractor has
/// caught it, for `most_steps` at most. It knows only the table's attractors, and none if that is null.
/// With `times`, which ascend and end at `until`, steps land on those, and the path has no other points
/// unless it ends early.
Trajectory follow_start(const DynamicalSystem& dynamics, const AttractorTable* table,
                        std::span<const double> start, std::uint64_t most_steps, const Stop& stop = {},
                        std::span<const double> times = {});

/// The same, having first sought the attractor that it goes to. A text with initial values is just followed,
/// if it is large or the end is given. Throws InputError.
Trajectory trace_orbit(const Problem& problem, const Iteration& iteration, std::span<const double> start,
                       const Stop& stop = {}, std::span<const double> times = {});

/// Half of a saddle's stable or unstable curve.
struct Separatrix {
    bool is_stable = true;  ///< Then it parts two basins.
    std::vector<std::vector<double>> path;
};

/// For a flow of two unknowns without time: the four curves of each of these roots that is a saddle, as far
/// as they stay near `view`. Empty for other systems.
std::vector<Separatrix> separatrices(const Problem& problem, const std::vector<std::vector<double>>& roots,
                                     std::span<const Axis> view, const Stop& stop = {});

}  // namespace rootsweep
