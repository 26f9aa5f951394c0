#pragma once

// What a kernel needs to follow starts to their attractors. The host keeps it in doubles, and
// rounds it for a kernel in floats.

#include "kernel/target.hpp"

namespace rootsweep::kernel {

/// What is known of one coordinate.
template <class Scalar>
struct WatchedAxisOf {
    Scalar origin;       ///< The coordinate's size counts from here or from 0, whichever is nearer.
    Scalar least_scale;  ///< Distances count against its size plus this,
    Scalar error_floor;  ///< and the errors of steps against its size plus this.
    Scalar far;          ///< A start has escaped beyond this size.
    Scalar mass;         ///< 1 where the equation is the coordinate's rate, and 0 where it is algebraic.
    Scalar period_start;
    Scalar period;  ///< 0 for an unknown that is not periodic.
    Scalar low;     ///< A start that the algebraic equations move beyond these is none of the box's.
    Scalar high;
};
using WatchedAxis = WatchedAxisOf<double>;

/// A neighbourhood of an attractor that lies in its basin: an ellipsoid, or the cells of a grid that the
/// attractor passes through.
template <class Scalar>
struct TrapOf {
    int attractor;
    u32 first_cell;
    u32 cell_mask;  ///< Of its hash table. 0 for an ellipsoid.
    /// An orbit may cross cells on its way elsewhere, so it must keep to them for this many looks and this
    /// long.
    int least_looks;
    Scalar least_time;
};
using Trap = TrapOf<double>;

template <class Scalar>
struct TrapAxisOf {
    Scalar centre;
    Scalar inverse_radius;  ///< Of the ellipsoid, or of the box around the cells. 0 leaves the axis out.
    Scalar cells_in_radius;
    double key_weight;  ///< A cell's key is the weighted sum of its whole coordinates, which doubles hold
                        ///< exactly.
};
using TrapAxis = TrapAxisOf<double>;

/// In a hash table of keys, which are whole numbers.
inline constexpr double no_cell = 0.5;

template <class Scalar>
struct WatchRulesOf {
    Scalar until;  ///< A flow ends at this time.
    double
        period;  ///< Of a forcing, or 0. Traps are tried once a period, and the last coordinate is the time.
    Scalar blind_until;  ///< No trap is tried before this time.
    Scalar first_step;
    /// The time at which each period but the first begins. With events that is just after 0, so that one at
    /// the turn of the period fires once, however it is rounded.
    Scalar first_phase;
    bool has_period;  ///< Of an unknown.
    bool has_algebraic;
    bool has_switches;  ///< Steps end at the surfaces of codegen/switches.hpp.
    bool has_events;
    bool fires_at_start;  ///< Starts are where orbits begin, and not states along them.
    bool has_conditions;  ///< A start that breaks one is none of the box's.
    bool ignores_rest;    ///< A start that converges is no news: it has reached a solver's root.
};
using WatchRules = WatchRulesOf<double>;

template <class Scalar>
struct WatchTableOf {
    WatchRulesOf<Scalar> rules;
    int trap_count;
    const WatchedAxisOf<Scalar>* axes;
    const TrapOf<Scalar>* traps;
    const TrapAxisOf<Scalar>* trap_axes;  ///< For each trap, one for each coordinate.
    const double* cells;
};
using WatchTable = WatchTableOf<double>;

}  // namespace rootsweep::kernel
