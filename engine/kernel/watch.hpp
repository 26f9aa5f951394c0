#pragma once

// What a kernel needs to follow starts to their attractors. Such kernels always work in doubles.

#include "kernel/target.hpp"

namespace rootsweep::kernel {

/// What is known of one coordinate.
struct WatchedAxis {
    double origin;       ///< The coordinate's size counts from here or from 0, whichever is nearer.
    double least_scale;  ///< Distances count against its size plus this,
    double error_floor;  ///< and the errors of steps against its size plus this.
    double far;          ///< A start has escaped beyond this size.
    double mass;         ///< 1 where the equation is the coordinate's rate, and 0 where it is algebraic.
    double period_start;
    double period;  ///< 0 for an unknown that is not periodic.
    double low;     ///< A start that the algebraic equations move beyond these is none of the box's.
    double high;
};

/// A neighbourhood of an attractor that lies in its basin: an ellipsoid, or the cells of a grid that the
/// attractor passes through.
struct Trap {
    int attractor;
    u32 first_cell;
    u32 cell_mask;  ///< Of its hash table. 0 for an ellipsoid.
    /// An orbit may cross cells on its way elsewhere, so it must keep to them for this many looks and this
    /// long.
    int least_looks;
    double least_time;
};

struct TrapAxis {
    double centre;
    double inverse_radius;  ///< Of the ellipsoid, or of the box around the cells. 0 leaves the axis out.
    double cells_in_radius;
    double key_weight;  ///< A cell's key is the weighted sum of its whole coordinates, which doubles hold
                        ///< exactly.
};

/// In a hash table of keys, which are whole numbers.
inline constexpr double no_cell = 0.5;

struct WatchRules {
    double until;  ///< A flow ends at this time.
    double
        period;  ///< Of a forcing, or 0. Traps are tried once a period, and the last coordinate is the time.
    double blind_until;  ///< No trap is tried before this time.
    double first_step;
    /// The time at which each period but the first begins. With events that is just after 0, so that one at
    /// the turn of the period fires once, however it is rounded.
    double first_phase;
    bool has_period;  ///< Of an unknown.
    bool has_algebraic;
    bool has_switches;  ///< Steps end at the surfaces of codegen/switches.hpp.
    bool has_events;
    bool fires_at_start;  ///< Starts are where orbits begin, and not states along them.
    bool has_conditions;  ///< A start that breaks one is none of the box's.
    bool ignores_rest;    ///< A start that converges is no news: it has reached a solver's root.
};

struct WatchTable {
    WatchRules rules;
    int trap_count;
    const WatchedAxis* axes;
    const Trap* traps;
    const TrapAxis* trap_axes;  ///< For each trap, one for each coordinate.
    const double* cells;
};

}  // namespace rootsweep::kernel
