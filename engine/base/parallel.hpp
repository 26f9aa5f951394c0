#pragma once

#include <cstddef>
#include <functional>

namespace rootsweep {

/// The cores that this process may use.
int available_threads();

/// Calls `body(i)` for each i below `count` on at most `threads` threads (0: all cores), and waits.
/// Items are handed out one at a time, so each should be worth a microsecond or more.
/// The first exception is rethrown here, and items not yet begun are then skipped.
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& body);

}  // namespace rootsweep
