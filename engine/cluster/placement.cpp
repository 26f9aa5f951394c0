#include "cluster/placement.hpp"

#include <algorithm>
#include <thread>

#include "base/parallel.hpp"

namespace rootsweep::cluster {

Hardware Hardware::here(Backend backend) {
    Hardware hardware{.cores = static_cast<int>(std::thread::hardware_concurrency()),
                      .allowed_cores = available_threads()};
    if (backend == Backend::cpu) return hardware;
    for (const DeviceInfo& device : list_devices()) {
        if (device.backend == Backend::cuda && device.usable) hardware.gpus.push_back(device.ordinal);
    }
    return hardware;
}

DeviceChoice share_out(DeviceChoice wanted, const Placement& placement, const Hardware& hardware) {
    if (wanted.threads == 0) {
        wanted.threads = std::clamp(hardware.cores / placement.ranks_on_host, 1, hardware.allowed_cores);
    }
    // With no such GPU, opening the device says what is wrong.
    std::vector<int> gpus = hardware.gpus;
    std::erase_if(gpus, [&](int ordinal) { return ordinal < wanted.ordinal; });
    if (wanted.backend == Backend::cpu || gpus.empty()) return wanted;

    const auto turn = static_cast<std::size_t>(placement.turn_for_gpus);
    if (wanted.backend == Backend::automatic && turn >= gpus.size()) {
        wanted.backend = Backend::cpu;
    } else {
        wanted.ordinal = gpus[turn % gpus.size()];
    }
    return wanted;
}

}  // namespace rootsweep::cluster
