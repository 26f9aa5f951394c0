#pragma once

#include <chrono>
#include <future>

#include "base/errors.hpp"
#include "base/stop.hpp"

namespace rootsweep {

/// While it lives, `checkpoint` on this thread, and in the parallel loops that it starts, obeys `stop`. That
/// reaches loops far below the caller that have no partial result, such as one evaluation in 8,192 bits.
class Interruptible {
public:
    explicit Interruptible(Stop stop);
    Interruptible(const Interruptible&) = delete;
    Interruptible& operator=(const Interruptible&) = delete;
    ~Interruptible();

    /// The innermost one's stop on this thread, or one that never falls due.
    static Stop current();

private:
    Stop stop_;
    const Stop* outer_;
};

/// Throws Cancelled if the current stop is due. It takes some 30 ns.
void checkpoint();

/// Waits for a result, and says whether it came before `stop` fell due.
template <class Future>
bool wait_for(const Future& result, const Stop& stop) {
    for (std::chrono::milliseconds pause{0}; result.wait_for(pause) != std::future_status::ready;
         pause = std::chrono::milliseconds(5)) {
        if (stop.due()) return false;
    }
    return true;
}

/// Leaves work that cannot be interrupted to finish by itself. The process waits for it when it exits.
void abandon(std::future<void> work);
/// If so, a program that has nothing else to clean up may prefer `std::_Exit`.
bool has_abandoned_work();

}  // namespace rootsweep
