#pragma once

#include "model/system.hpp"

namespace rootsweep {

/// Leaves an unknown `periodic` only if it is shown that moving it by the width of its range changes no root
/// and no condition, whatever the parameters. For any other it adds a note.
/// With `keeps_signs`, as for minima, an equation that only changes its sign does not repeat.
void check_periods(System& system, bool keeps_signs = false);

}  // namespace rootsweep
