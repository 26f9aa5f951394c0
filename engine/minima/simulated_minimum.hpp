#pragma once

#include "minima/minimum_table.hpp"

namespace rootsweep {

/// The rise of a fit's loss F at one standard error from its minimum, times two.
double unit_of_loss(const Objective& objective, double loss, double points);

/// The minimum of a fit with a simulation at which a kernel ended, by the host's own fine simulation. If it
/// may be lower than `lowest`, the descent goes on there with exact derivatives until it has converged or the
/// current stop is due. Nothing if the point is against a condition, or the loss has no value there.
std::optional<FoundMinimum> simulated_minimum(const Problem& problem, std::span<const double> endpoint,
                                              double lowest);

}  // namespace rootsweep
