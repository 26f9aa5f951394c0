#pragma once

#include "language/meaning/settings.hpp"

namespace rootsweep::language {

/// Refuses a finished system that cannot be what its author meant, and notes what was assumed. Throws Fault.
void check_system(const System& system, const Program& program, Declarer& declarer, const Settings& settings,
                  Source& source);

}  // namespace rootsweep::language
