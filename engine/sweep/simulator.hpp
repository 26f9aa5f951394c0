#pragma once

#include <span>
#include <vector>

#include "model/problem.hpp"

// The host's own simulations of a fit, from which every figure that is reported comes. They obey
// `checkpoint`.

namespace rootsweep {

inline constexpr double fine_tolerance = 1e-9;
/// Enough for a picture.
inline constexpr double drawing_tolerance = 1e-6;
/// Of the steps that a search gives a start.
inline constexpr double fine_step_allowance = 64;

enum class Slopes { none, wanted };

/// Whether it is a fit with a simulation, whose rows do not yet have their states.
bool awaits_states(const Problem& problem);

/// The fit with the states at `x` added to its rows. Its sums then take no simulation, and hold at `x`. They
/// have no value where the model cannot be integrated.
Problem with_states(const Problem& problem, std::span<const double> x, Slopes slopes,
                    double tolerance = fine_tolerance);

/// Any rows for a table, each with the cells that a simulation adds. It is for drawing. Before time 0 those
/// are NaN.
std::vector<std::vector<double>> rows_with_states(const Problem& problem, std::span<const double> x,
                                                  int table, std::vector<std::vector<double>> rows);

/// One experiment: all the states and then what the model shows, time after time. `settings` has the values
/// of the model's columns, and the times ascend from its start. NaN from where the model cannot be
/// integrated.
std::vector<double> time_course(const Problem& problem, std::span<const double> x,
                                std::span<const double> settings, std::span<const double> times);

}  // namespace rootsweep
