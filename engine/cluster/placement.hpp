#pragma once

#include <string>

#include "backend/device.hpp"

namespace rootsweep::cluster {

/// Where a rank stands among those on its host.
struct Placement {
    std::string host;
    int cores = 1;          ///< Its share of them.
    int turn_for_gpus = 0;  ///< Its place among the host's ranks that have the same CUDA_VISIBLE_DEVICES.
};

/// A core that several ranks may run on counts in part for each. `own` has the numbers of this rank's cores.
/// `allocated`, unless it is 0, is how many of the host's cores the scheduler granted: not all confine a job
/// to them.
int share_of_cores(const std::vector<int>& own, const std::vector<int>& ranks_by_core, int allocated);

/// Their ordinals. None if the CPU is wanted.
std::vector<int> working_gpus(Backend backend);

/// A rank's part of its host. Each GPU gets one rank and the other ranks get the CPU, unless CUDA is
/// demanded: then they take the GPUs in turn. It has its share of the cores, unless the number of threads is
/// given.
DeviceChoice share_out(DeviceChoice wanted, const Placement& placement, std::vector<int> gpus);

}  // namespace rootsweep::cluster
