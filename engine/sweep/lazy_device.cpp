#include "sweep/lazy_device.hpp"

#include "base/interruption.hpp"

namespace rootsweep {

LazyDevice::LazyDevice(Opened opened) {
    std::promise<Opened> promise;
    promise.set_value(std::move(opened));
    opened_ = promise.get_future();
}

LazyDevice::~LazyDevice() {
    if (thread_.valid() && !wake()) abandon(std::move(thread_));
}

bool LazyDevice::opens_soon() {
    const std::shared_future<Opened>& result = opening();
    return result.wait_until(began_ + std::chrono::milliseconds(50)) == std::future_status::ready;
}

const std::shared_future<LazyDevice::Opened>& LazyDevice::opening() {
    const std::scoped_lock lock(mutex_);
    if (opened_.valid()) return opened_;
    began_ = std::chrono::steady_clock::now();
    std::packaged_task<Opened()> task([choice = choice_] {
        Opened opened;
        opened.device = open_device(choice, opened.notes);
        return opened;
    });
    std::future<Opened> result = task.get_future();
    thread_ = std::async(std::launch::async, std::move(task));
    return opened_ = std::move(result);
}

}  // namespace rootsweep
