#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "base/stopwatch.hpp"
#include "sweep/engine.hpp"

namespace rootsweep {

/// An engine for each choice of device, opened on first use. Solvers share it. Thread-safe.
class Engines {
public:
    /// A GPU that the engine has left is tried again after a minute: its memory may be free by then.
    std::shared_ptr<Engine> get(const DeviceChoice& choice);
    /// The next `get` opens the device again.
    void discard(const DeviceChoice& choice);
    void clear();

private:
    struct Opened {
        DeviceChoice choice;
        std::shared_ptr<Engine> engine;
        Stopwatch age;
    };

    std::mutex mutex_;
    std::list<Opened> opened_;  // The newest first.
};

}  // namespace rootsweep
