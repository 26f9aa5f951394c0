#include "cluster/placement.hpp"

#include <algorithm>

namespace rootsweep::cluster {

int share_of_cores(const std::vector<int>& own, const std::vector<int>& ranks_by_core, int allocated) {
    double share = 0;
    for (const int core : own) share += 1.0 / ranks_by_core[core];
    const auto reachable = std::ranges::count_if(ranks_by_core, [](int ranks) { return ranks > 0; });
    if (allocated > 0 && allocated < reachable) share *= allocated / static_cast<double>(reachable);
    constexpr double rounding = 1e-6;  // Three thirds must make one.
    return std::max(1, static_cast<int>(share + rounding));
}

std::vector<int> working_gpus(Backend backend) {
    std::vector<int> gpus;
    if (backend == Backend::cpu) return gpus;
    for (const DeviceInfo& device : list_devices()) {
        if (device.backend == Backend::cuda && device.usable) gpus.push_back(device.ordinal);
    }
    return gpus;
}

DeviceChoice share_out(DeviceChoice wanted, const Placement& placement, std::vector<int> gpus) {
    if (wanted.threads == 0) wanted.threads = placement.cores;
    // With no such GPU, opening the device says what is wrong.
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
