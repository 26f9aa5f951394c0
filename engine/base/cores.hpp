#pragma once

#include <vector>

// muParser brings in OpenMP's runtime. With OMP_PROC_BIND, OMP_PLACES or GOMP_CPU_AFFINITY set, merely
// loading that binds the main thread to the first place, and every thread that it starts would share one
// core.

namespace rootsweep::platform {

/// The numbers of the cores that this thread may run on.
std::vector<int> allowed_cores();
void allow_cores(const std::vector<int>& cores);

/// Lets this thread run on all of OpenMP's places, and says whether there are any.
bool undo_openmp_binding();

}  // namespace rootsweep::platform
