// Stands in for libcuda.so.1. It runs the kernels that the stand-in NVRTC has built for the host, and has the
// faults that these variables give it:
//
//     STAND_IN_CARD, _DRIVER, _PROCESSORS, _DOUBLES_RATIO   what it says of itself
//     STAND_IN_MEMORY                 the bytes that it can allocate
//     STAND_IN_FAIL="sweep 5 702"     from its 5th time on, that step gives that error
//     STAND_IN_ITERATION_SECONDS      it drives a display, and each start takes all its iterations at this
//     pace

#include <dlfcn.h>

#include <atomic>
#include <chrono>
#include <cstring>
#include <map>
#include <mutex>
#include <sstream>
#include <thread>

#include "kernel/arguments.hpp"
#include "settings.hpp"

namespace {

constexpr int out_of_memory = 2;
constexpr int launch_timeout = 702;
constexpr int first_lasting_error = 700;
constexpr double watchdog_seconds = 2;

struct Module {
    std::string kind;  // "sweep" or "proof".
    void (*entry)(const void*) = nullptr;
    void (*block)(const void*, unsigned number, unsigned size) = nullptr;  // If its threads work together.
};

std::mutex mutex;
std::map<void*, std::size_t> allocations;
std::map<std::string, int> times_taken;
std::atomic<int> lasting_error = 0;

int take_step(const std::string& step) {
    const std::scoped_lock lock(mutex);
    std::string failing;
    int first = 0;
    int error = 0;
    std::istringstream(text_setting("FAIL")) >> failing >> first >> error;
    if (lasting_error != 0 || ++times_taken[step] < first || step != failing) return lasting_error;
    if (error >= first_lasting_error) lasting_error = error;
    return error;
}

template <class Value>
int answer(Value* place, Value value) {
    *place = value;
    return 0;
}

int allocate(void** address, std::size_t bytes) {
    constexpr std::size_t alignment = 256;
    return answer(address, std::aligned_alloc(alignment, (bytes / alignment + 1) * alignment));
}

int copy(void* to, const void* from, std::size_t bytes) {
    std::memcpy(to, from, bytes);
    return lasting_error;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's
// clang-format off
EXPORTED int cuInit(unsigned) { return 0; }
EXPORTED int cuGetErrorString(int, const char** text) { return answer(text, "a fault of the stand-in"); }
EXPORTED int cuDriverGetVersion(int* version) { return answer(version, int(setting("DRIVER", 12040))); }
EXPORTED int cuDeviceGetCount(int* count) { return answer(count, 1); }
EXPORTED int cuDeviceGet(int* card, int ordinal) { return answer(card, ordinal); }
EXPORTED int cuDeviceGetName(char* name, int, int) { return copy(name, "Stand-in", sizeof "Stand-in"); }
EXPORTED int cuDevicePrimaryCtxRetain(void**, int) { return take_step("open"); }
EXPORTED int cuDevicePrimaryCtxRelease_v2(int) { return 0; }
EXPORTED int cuCtxPushCurrent_v2(void*) { return 0; }
EXPORTED int cuCtxPopCurrent_v2(void**) { return 0; }
EXPORTED int cuModuleUnload(Module* module) { delete module; return 0; }
EXPORTED int cuModuleGetFunction(Module** entry, Module* module, const char*) { return answer(entry, module); }
EXPORTED int cuFuncSetAttribute(void*, int, int) { return 0; }
EXPORTED int cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, void*, int, std::size_t) { return answer(blocks, 4); }
EXPORTED int cuMemAllocHost_v2(void** address, std::size_t bytes) { return allocate(address, bytes); }
EXPORTED int cuMemFreeHost(void* address) { std::free(address); return 0; }
EXPORTED int cuStreamCreate(void**, unsigned) { return lasting_error; }
EXPORTED int cuStreamDestroy_v2(void*) { return 0; }
EXPORTED int cuStreamSynchronize(void*) { return lasting_error; }
EXPORTED int cuMemcpyHtoDAsync_v2(void* to, const void* from, std::size_t bytes, void*) { return copy(to, from, bytes); }
EXPORTED int cuMemcpyDtoHAsync_v2(void* to, const void* from, std::size_t bytes, void*) { return copy(to, from, bytes); }
EXPORTED int cuMemsetD8Async(void* to, unsigned char value, std::size_t bytes, void*) { std::memset(to, value, bytes); return 0; }
// clang-format on

EXPORTED int cuDeviceGetAttribute(int* value, int attribute, int /*card*/) {
    const int card = static_cast<int>(setting("CARD", 86));
    const std::map<int, double> attributes{{16, setting("PROCESSORS", 4)},
                                           {17, setting("ITERATION_SECONDS", 0) > 0},
                                           {75, card / 10},
                                           {76, card % 10},
                                           {87, setting("DOUBLES_RATIO", 2)},
                                           {97, 100'000}};
    return answer(value, static_cast<int>(attributes.at(attribute)));
}

EXPORTED int cuModuleLoadData(Module** module, const char* image) {
    std::string kind;
    std::string path;
    std::getline(std::istringstream(image) >> kind >> std::ws, path);
    if (const int error = take_step("load_" + kind)) return error;
    void* const library = dlopen(path.c_str(), RTLD_NOW);
    return answer(
        module, new Module{kind, reinterpret_cast<decltype(Module::entry)>(dlsym(library, "rootsweep_entry")),
                           reinterpret_cast<decltype(Module::block)>(dlsym(library, "stand_in_block"))});
}

EXPORTED int cuMemAlloc_v2(void** address, std::size_t bytes) {
    if (const int error = take_step("allocate")) return error;
    const std::scoped_lock lock(mutex);
    std::size_t total = bytes;
    for (const auto& allocation : allocations) total += allocation.second;
    if (static_cast<double>(total) > setting("MEMORY", 1e9)) return out_of_memory;
    allocate(address, bytes);
    allocations[*address] = bytes;
    return 0;
}

EXPORTED int cuMemFree_v2(void* address) {
    const std::scoped_lock lock(mutex);
    allocations.erase(address);
    return cuMemFreeHost(address);
}

EXPORTED int cuLaunchKernel(const Module* module, unsigned blocks, unsigned, unsigned, unsigned block_size,
                            unsigned, unsigned, unsigned, void*, const void** arguments, void**) {
    if (const int error = take_step(module->kind)) return error;
    log_line("launch " + module->kind);
    if (const double pace = setting("ITERATION_SECONDS", 0); pace > 0 && module->kind == "sweep") {
        using Arguments = rootsweep::kernel::Arguments<double>;
        const double seconds = pace * static_cast<const Arguments*>(*arguments)->settings.max_iterations;
        if (seconds > watchdog_seconds) return lasting_error = launch_timeout;
        std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
    }
    if (module->block != nullptr) {
        const std::scoped_lock lock(mutex);
        log_line("launch block");
        for (unsigned number = 0; number < blocks; ++number) module->block(*arguments, number, block_size);
        return 0;
    }
    // A sweep's first worker takes all its starts.
    const unsigned workers = module->kind == "sweep" ? 1 : blocks * block_size;
    for (unsigned worker = 0; worker < workers; ++worker) module->entry(*arguments);
    return 0;
}
// NOLINTEND(readability-identifier-naming)
