#pragma once

#include "model/system.hpp"

// Where the rates x' = f obey c . f = 0 for every x, the quantity c . x never changes. One rate then follows
// from the others, and steady states come in families, of which the quantity's total picks one. A text that
// gives all the rates and the totals has more equations than unknowns, which no interval test can certify.
// Without the rates that follow, it is square and has the same roots.

namespace rootsweep {

/// Fills in `system.conserved`, leaves out the equations that follow from the others if that makes the system
/// square, and adds a note on either. Where the text gives no total, its initial values do. The dependence is
/// found in exact arithmetic.
void apply_conservation_laws(System& system);

}  // namespace rootsweep
