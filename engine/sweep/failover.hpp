#pragma once

#include "sweep/engine.hpp"

namespace rootsweep {

/// Keeps work going on a GPU that runs out of memory, by cutting its budgets. When that is not enough, or the
/// GPU fails in another way, the rest of the work and all later work goes to the CPU, if `may_leave_gpu`.
/// Starts that were handed over stay counted, and a note says what happened.
std::unique_ptr<Engine> with_failover(std::unique_ptr<Engine> gpu, bool may_leave_gpu);

}  // namespace rootsweep
