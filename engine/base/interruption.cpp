#include "base/interruption.hpp"

#include <algorithm>
#include <list>
#include <mutex>

namespace rootsweep {
namespace {

thread_local const Stop* current_stop = nullptr;

struct Abandoned {
    std::mutex mutex;
    std::list<std::future<void>> work;

    void forget_finished() {
        work.remove_if([](const std::future<void>& one) {
            return one.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
        });
    }
};

/// Made at first use, so that it goes before the libraries that the work runs in.
Abandoned& abandoned() {
    static Abandoned all;
    return all;
}

}  // namespace

Interruptible::Interruptible(Stop stop)
    : stop_(std::move(stop)), outer_(std::exchange(current_stop, &stop_)) {}

Interruptible::~Interruptible() {
    current_stop = outer_;
}

Stop Interruptible::current() {
    return current_stop != nullptr ? *current_stop : Stop();
}

void checkpoint() {
    if (current_stop != nullptr && current_stop->due()) throw Cancelled();
}

void abandon(std::future<void> work) {
    const std::scoped_lock lock(abandoned().mutex);
    abandoned().forget_finished();
    abandoned().work.push_back(std::move(work));
}

bool has_abandoned_work() {
    const std::scoped_lock lock(abandoned().mutex);
    abandoned().forget_finished();
    return !abandoned().work.empty();
}

}  // namespace rootsweep
