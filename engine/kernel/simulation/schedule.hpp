#pragma once

// What the host and the kernels agree on about the simulations of a fit.

#include "kernel/target.hpp"

namespace rootsweep::kernel {

/// The rows that agree in all the columns that the model uses. It stops at each of their times.
struct Experiment {
    u32 first_stop;
    u32 end_stop;
    bool shares_steady_state;  ///< With the experiment before it.
};

/// Of a row that is not fitted.
inline constexpr u32 no_stop = ~0U;
/// A row at this time or later measures the steady state.
inline constexpr double steady_time = 1e100;

/// A simulation writes, for each stop and each observed state, the value and then its slope by each dynamic
/// unknown.
struct Schedule {
    const Experiment* experiments;
    /// For each experiment, the values of those columns. A model with forcings has them for the way to each
    /// stop, with the forcings' straight lines after them.
    const double* settings;
    const double* times;      ///< Of the stops. They ascend within an experiment.
    const u32* const* stops;  ///< For each table: null, or the stop of each row.
    const int* unknowns;      ///< The positions of the dynamic ones, and then of the inner ones.
    u32 experiment_count;
    u32 stop_count;
    double time_scale;  ///< The latest time.
    double points;
};

/// Whether a GPU's team keeps one copy of the matrices of so many unknowns (kernel/minima/matrix_store.hpp).
RS_INLINE constexpr bool shares_matrices(int unknowns) {
    return unknowns > 14;
}
/// Those of one warp then fill the shared memory that every GPU has.
inline constexpr int most_unknowns_in_a_team = 56;

/// How many of a GPU's threads share a start: one for the model and one for each dynamic unknown, and enough
/// that a warp has room for the matrices of its teams.
RS_INLINE constexpr int team_size_for(int dynamic, int unknowns) {
    return dynamic >= 16 || unknowns > 28  ? 32
           : dynamic >= 8 || unknowns > 19 ? 16
           : dynamic >= 4 || unknowns > 14 ? 8
                                           : 4;
}

}  // namespace rootsweep::kernel
