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
    const double* settings;   ///< For each experiment, the values of those columns.
    const double* times;      ///< Of the stops. They ascend within an experiment.
    const u32* const* stops;  ///< For each table: null, or the stop of each row.
    const int* unknowns;      ///< The positions of the dynamic ones, and then of the inner ones.
    u32 experiment_count;
    u32 stop_count;
    double time_scale;  ///< The latest time.
    double points;
    double step_allowance;
};

/// How many of a GPU's threads share a start: one for the model, and one for each dynamic unknown.
RS_INLINE constexpr int team_size_for(int dynamic_unknowns) {
    return dynamic_unknowns < 4 ? 4 : dynamic_unknowns < 8 ? 8 : dynamic_unknowns < 16 ? 16 : 32;
}

}  // namespace rootsweep::kernel
