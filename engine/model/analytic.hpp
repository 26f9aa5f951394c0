#pragma once

#include "model/problem.hpp"

// A system is analytic if its unknowns are all complex and it satisfies the Cauchy-Riemann equations,
// whatever the parameters are. Each pair of columns of the Jacobian is then one complex derivative.

namespace rootsweep {

/// No unknown and no equation is real.
bool is_all_complex(const System& system);

/// Tests the identities at a random point, modulo a large prime. It takes one pass over the Jacobian, and no
/// term is too small for it to notice.
bool seems_analytic(const Problem& problem);

/// Shows them by exact algebra, for a proof. False too where the expansion would be too large.
bool is_shown_analytic(const Problem& problem);

}  // namespace rootsweep
