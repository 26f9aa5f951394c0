#pragma once

#include "language/meaning/settings.hpp"

namespace rootsweep::language {

/// Refuses a finished system that cannot be what its author meant, and notes what was assumed. Throws Fault.
/// `others` are formulas, of a fit or of places, that the system does not hold.
void check_system(const System& system, const Program& program, Declarer& declarer, const Settings& settings,
                  Source& source, std::span<const NodeId> others);

}  // namespace rootsweep::language
