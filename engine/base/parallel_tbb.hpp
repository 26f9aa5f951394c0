#pragma once

namespace rootsweep::detail {

/// Calls `work(context)` `workers` times on oneTBB's threads, and waits. `work` must not throw.
void run_workers(int workers, void (*work)(void*), void* context);

}  // namespace rootsweep::detail
