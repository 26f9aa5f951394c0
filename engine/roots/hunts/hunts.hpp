#pragma once

#include "roots/hunts/explorer.hpp"

// Ways to find the roots that uniform starts miss. Each adds what it finds to the table, and does work in
// proportion to `effort`.

namespace rootsweep {

using Hunt = void (*)(Explorer& explorer, int effort);

/// Starts spread over the decades around zero and the ends of each range.
void hunt_at_many_scales(Explorer& explorer, int effort);
/// Starts on faces, at corners and at round numbers, and the text's own guess.
void hunt_at_landmarks(Explorer& explorer, int effort);
/// Starts at many distances from known roots, and between them.
void hunt_near_roots(Explorer& explorer, int effort);
/// The images of known roots under a change of sign, conjugation or an exchange of unknowns.
void hunt_by_symmetry(Explorer& explorer, int effort);
void hunt_near_poles(Explorer& explorer, int effort);

/// Uniform starts with the safeguarded methods, and a closer look at where they stop without converging.
void hunt_near_misses(Explorer& explorer, int effort);
/// Solves the equations along each kink and edge of the domain.
void hunt_along_switching_surfaces(Explorer& explorer, int effort);
/// Starts in MPFR where doubles overflow or underflow.
void hunt_beyond_doubles(Explorer& explorer, int effort);

/// Newton's method, repelled by the known roots.
void hunt_by_deflation(Explorer& explorer, int effort);
/// For one equation in one unknown: bisects each change of sign.
void hunt_sign_changes(Explorer& explorer, int effort);

// These choose their own effort.

/// For equations with many kinks, as in games and contact problems: solves their smooth pieces one by one.
/// True if they are linear and it has solved them all, which reaches a root whatever its basin.
bool hunt_piece_by_piece(Explorer& explorer);

// For when nearly all starts fail.

/// Starts that meet the conditions, where few uniform ones do.
void hunt_within_conditions(Explorer& explorer);
/// Follows the curves on which all equations but one hold, from each known root to the others.
void hunt_along_curves(Explorer& explorer);

}  // namespace rootsweep
