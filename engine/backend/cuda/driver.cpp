#include "backend/cuda/driver.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"

namespace rootsweep::cuda {
namespace {

constexpr Driver::Result out_of_memory = 2;
constexpr Driver::Result no_device = 100;

platform::SharedLibrary load_driver() {
    try {
        return platform::SharedLibrary("libcuda.so.1", platform::SharedLibrary::Lifetime::until_exit);
    } catch (const MachineError&) {
        throw MachineError(
            "no NVIDIA driver was found. If this machine has an NVIDIA card, install driver 525 or later "
            "(Debian: nvidia-driver)");
    }
}

}  // namespace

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
    if (started == no_device) throw MachineError("the NVIDIA driver is installed, but it sees no GPU");
    check(started, "start");
}

void Driver::check(Result result, const char* action) const {
    if (result == 0) return;
    if (result == out_of_memory) {
        throw MachineError(
            "the GPU is out of memory. Close other programs that use it, or use the CPU back end");
    }
    const char* text = nullptr;
    error_text_(result, &text);
    throw MachineError(fmt::format("the GPU failed to {}: {} (CUDA error {})", action,
                                   text != nullptr ? text : "unknown", result));
}

}  // namespace rootsweep::cuda
