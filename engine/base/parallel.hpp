#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace rootsweep {

/// The cores that this process may use.
int available_threads();
/// `threads`, where 0 stands for all of those.
int thread_count(int threads);

/// Calls `body(i)` for each i below `count` on at most `threads` threads (0: all cores), and waits.
/// Items are handed out one at a time, so each should be worth a microsecond or more.
/// The first exception is rethrown here, and items not yet begun are then skipped.
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& body);

/// Has `append(text, first, last)` make the text of the items below `count` in blocks, on several threads,
/// and hands the blocks to `sink` in order. Memory does not grow with `count`.
void write_in_order(const std::function<void(std::string_view)>& sink, std::size_t count, int threads,
                    const std::function<void(std::string&, std::size_t, std::size_t)>& append);

}  // namespace rootsweep
