#pragma once

#include <string>

#include "backend/device.hpp"

namespace rootsweep::cluster {

/// Where a rank stands among those on its host.
struct Placement {
    std::string host;
    int ranks_on_host = 1;
    int turn_for_gpus = 0;  ///< Its place among the host's ranks that have the same CUDA_VISIBLE_DEVICES.
};

/// What a host has to share out.
struct Hardware {
    std::vector<int> gpus;  ///< The ordinals of those that work.
    int cores = 1;
    int allowed_cores = 1;  ///< Those that this rank is bound to.

    static Hardware here(Backend backend);
};

/// A rank's part of its host. Each GPU gets one rank and the other ranks get the CPU, unless CUDA is
/// demanded: then they take the GPUs in turn. The cores are divided evenly, unless the number of threads is
/// given.
DeviceChoice share_out(DeviceChoice wanted, const Placement& placement, const Hardware& hardware);

}  // namespace rootsweep::cluster
