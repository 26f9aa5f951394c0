#include "backend/cuda/driver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "backend/device.hpp"

namespace rootsweep::cuda {
namespace {

constexpr Driver::Result out_of_memory = 2;
constexpr Driver::Result no_device = 100;
constexpr Driver::Result launch_timeout = 702;
/// After these faults in a kernel, the driver refuses all work until the process ends.
constexpr std::array<Driver::Result, 9> lasting_faults{700, launch_timeout, 710, 714, 715, 716, 717, 718,
                                                       719};

const char* driver_advice() {
    std::error_code ignored;
    if (std::filesystem::exists("/usr/lib/wsl", ignored))
        return "Under WSL2, install NVIDIA's driver in Windows, and never one in Linux";
    return "If this machine has an NVIDIA card, install driver 525 or later (Debian: nvidia-driver, in "
           "non-free). RTX 50 cards need 570 or later, from NVIDIA";
}

platform::SharedLibrary load_driver() {
    try {
        return platform::SharedLibrary("libcuda.so.1", platform::SharedLibrary::Lifetime::until_exit);
    } catch (const MachineError&) {
        throw MachineError(std::string("no NVIDIA driver was found. ") + driver_advice());
    }
}

}  // namespace

bool Driver::is_expected() try {
    if (!platform::has_nvidia_card()) load_driver();
    return true;
} catch (const MachineError&) {
    return false;
}

Driver::Driver() : library_(load_driver()) {
    Result (*initialise)(unsigned) = nullptr;
    library_.bind(initialise, "cuInit");
    library_.bind(error_text_, "cuGetErrorString");
    library_.bind(driver_version, "cuDriverGetVersion");
    library_.bind(device_count, "cuDeviceGetCount");
    library_.bind(device_get, "cuDeviceGet");
    library_.bind(device_name, "cuDeviceGetName");
    library_.bind(device_attribute, "cuDeviceGetAttribute");
    library_.bind(retain_primary_context, "cuDevicePrimaryCtxRetain");
    library_.bind(release_primary_context, "cuDevicePrimaryCtxRelease_v2");
    library_.bind(push_context, "cuCtxPushCurrent_v2");
    library_.bind(pop_context, "cuCtxPopCurrent_v2");
    library_.bind(load_module, "cuModuleLoadData");
    library_.bind(unload_module, "cuModuleUnload");
    library_.bind(module_function, "cuModuleGetFunction");
    library_.bind(set_function_attribute, "cuFuncSetAttribute");
    library_.bind(blocks_per_multiprocessor, "cuOccupancyMaxActiveBlocksPerMultiprocessor");
    library_.bind(allocate, "cuMemAlloc_v2");
    library_.bind(free, "cuMemFree_v2");
    library_.bind(allocate_pinned, "cuMemAllocHost_v2");
    library_.bind(free_pinned, "cuMemFreeHost");
    library_.bind(create_stream, "cuStreamCreate");
    library_.bind(destroy_stream, "cuStreamDestroy_v2");
    library_.bind(synchronize_stream, "cuStreamSynchronize");
    library_.bind(copy_to_device, "cuMemcpyHtoDAsync_v2");
    library_.bind(copy_to_host, "cuMemcpyDtoHAsync_v2");
    library_.bind(fill, "cuMemsetD8Async");
    library_.bind(launch, "cuLaunchKernel");

    const Result started = initialise(0);
    if (started == no_device)
        throw MachineError(
            "the NVIDIA driver is installed, but it sees no GPU. RTX 50 cards need driver 570 or later");
    check(started, "start");
}

void Driver::check(Result result, const char* action) const {
    if (result == 0) return;
    if (result == out_of_memory) {
        throw OutOfDeviceMemory("the GPU is out of memory. Close other programs that use it");
    }
    const char* text = nullptr;
    error_text_(result, &text);
    if (result == launch_timeout) text = "the display's watchdog ended a launch that took too long";
    const bool lasts = std::ranges::count(lasting_faults, result) > 0;
    throw MachineError(fmt::format("the GPU failed to {}: {} (CUDA error {}){}", action,
                                   text != nullptr ? text : "unknown", result,
                                   lasts ? ". It cannot be used again until this program is restarted" : ""));
}

}  // namespace rootsweep::cuda
