#pragma once

#include "model/system.hpp"

// Initial values say where a trace starts. They also fix what the rates conserve, and so pick the steady
// states that the model can reach, and bound the species that a total holds.

namespace rootsweep {

bool has_initial_values(const System& system);

/// Throws InputError for a large system or a boundary-value problem, which no kernel runs. `work` is what was
/// asked for.
void require_searchable(const System& system, std::string_view work = "a sweep of starts");

/// Makes the assumed ranges suit the initial values, and keeps the species from being negative.
void suit_ranges_to_initial_values(System& system);

/// Adds an equation for the total of each conserved quantity, unless a member has no initial value.
bool add_implied_totals(System& system);

/// A species with no range gets one from a total that has only species, all with positive weights.
void bound_species_by_totals(System& system);

/// The system with all its rates in place of the totals that the initial values imply. What an event changes
/// is no longer listed as conserved.
System without_implied_totals(System system);

}  // namespace rootsweep
