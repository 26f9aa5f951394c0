#pragma once

#include "language/meaning/names.hpp"
#include "language/syntax/program.hpp"
#include "model/system.hpp"

// What the `next` and `start` lines add to a system. All of these throw Fault.

namespace rootsweep::language {

/// Gives the unknown at this position its next value in the clause's iteration.
void set_next(System& system, const Clause& clause, int unknown, Value value);
void set_start(System& system, const Clause& clause, int unknown, Value value);

/// Makes a text with `next` lines and no equation a map, with the equations of its fixed points.
void add_fixed_point_equations(System& system);

/// Refuses an iteration that leaves an unknown out, or drops it if `may_drop`, and counts the calls of each.
void finish_iterations(System& system, const Program& program, Names& names, Source& source, bool may_drop);

}  // namespace rootsweep::language
