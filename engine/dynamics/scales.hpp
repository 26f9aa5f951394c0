#pragma once

#include "dynamics/dynamical_system.hpp"

// The lengths against which errors and distances count. None is a plain number, so no result depends on
// units.

namespace rootsweep {

/// The point from which a coordinate's size counts: 0, or the nearer end of a range that lies far from 0.
double origin_of(const Range& range);

/// For each unknown: an eighth of its range, or less where the equations or the `start` show that it varies
/// on a smaller scale.
std::vector<double> least_scales(const DynamicalSystem& dynamics, std::span<const double> start);

/// For each unknown of a flow: its least scale, or next to nothing if it can die down and grow back, as a
/// population can. Its error must then stay small against its own size.
std::vector<double> error_floors(const DynamicalSystem& dynamics);

/// Whether the axis has such a floor.
bool is_relative(const kernel::WatchedAxis& axis);

/// No lower floor can be met at this tolerance, by a coordinate that is rounded at this size.
double rounding_floor(double size, double tolerance);

}  // namespace rootsweep
