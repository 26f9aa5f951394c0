#pragma once

#include <span>

#include "model/system.hpp"

// In a pasted `k = 14`, k is not declared. It stays an unknown with its equation, so a root has the same
// coordinates as without any of this. But its range is widened to hold the value, and the other equations use
// the value itself, so that no start has to find it first.

namespace rootsweep {

/// Null for an ordinary unknown.
const Constant* constant_of(const System& system, int unknown);

struct ParameterSpan {
    int parameter = 0;
    Range range;
};

/// Puts the constants into the equations, and widens their ranges to hold them, also while the parameters run
/// through `spans`. Call it again after changing one.
void apply_constants(System& system, std::span<const ParameterSpan> spans = {});

/// Makes a real constant follow a new parameter of its own name, for a study to vary. False if there is none
/// such.
bool vary_constant(System& system, std::string_view name);

}  // namespace rootsweep
