#pragma once

#include <chrono>
#include <future>
#include <memory>
#include <mutex>

#include "backend/device.hpp"

namespace rootsweep {

/// A device that is opened only when it is wanted, and on a thread of its own: CUDA takes some tenths of a
/// second to start, and a process that has started it cannot hand it to a forked child. Thread-safe.
class LazyDevice {
public:
    struct Opened {
        std::shared_ptr<Device> device;
        std::vector<std::string> notes;  ///< As from `open_device`.
    };

    explicit LazyDevice(const DeviceChoice& choice) : choice_(choice) {}
    /// One that is open from the start.
    explicit LazyDevice(Opened opened);
    LazyDevice(const LazyDevice&) = delete;
    LazyDevice& operator=(const LazyDevice&) = delete;
    /// It does not wait for an opening that is under way.
    ~LazyDevice();

    /// Begins to open it if need be, and says whether `get` would return at once.
    bool wake() { return opening().wait_for(std::chrono::seconds(0)) == std::future_status::ready; }

    /// The same, but gives it the time in which any CPU opens.
    bool opens_soon();

    const Opened& get() { return opening().get(); }

private:
    const std::shared_future<Opened>& opening();

    DeviceChoice choice_;
    std::mutex mutex_;
    std::shared_future<Opened> opened_;
    std::future<void> thread_;
    std::chrono::steady_clock::time_point began_;
};

}  // namespace rootsweep
