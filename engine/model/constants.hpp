#pragma once

#include <span>

#include "model/system.hpp"

// In a pasted `k = 14`, k is not declared, so it is read as an unknown with an equation. Both are then folded
// away: every formula gets the value itself, and no solver knows of k. Results still list k in its place
// among the unknowns (report/root_values.hpp).

namespace rootsweep {

/// Null unless the listed unknown at this position is a constant.
const Constant* constant_of(const System& system, int unknown);

/// Points of the listed unknowns, one after another, less the constants' coordinates.
std::vector<double> without_constants(const System& system, std::span<const double> points);

/// Takes the constants' unknowns and equations out of the system, and puts their values into its formulas and
/// into `others`. The rare constant that must stay an unknown gets a range that holds its value, also at each
/// of the `extremes` of the parameters.
void fold_constants(System& system, std::span<NodeId* const> others = {},
                    std::vector<std::vector<double>> extremes = {});

/// In an unfolded system, makes a real constant follow a new parameter of its own name, for a study to vary.
void vary_constant(System& system, std::string_view name);

}  // namespace rootsweep
