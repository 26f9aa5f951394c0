#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "base/stop.hpp"

namespace rootsweep {

enum class Backend { automatic, cuda, cpu };

/// A GPU has too little free memory. It goes on working.
class OutOfDeviceMemory : public MachineError {
public:
    using MachineError::MachineError;
};

/// Memory that kernels use, with a copy that the host uses. On the CPU the two are the same memory.
class Buffer {
public:
    virtual ~Buffer() = default;

    virtual std::size_t size() const = 0;
    virtual void* host_address() const = 0;
    virtual void* device_address() const = 0;

    template <class T>
    T* host() const {
        return static_cast<T*>(host_address());
    }
    template <class T>
    T* device() const {
        return static_cast<T*>(device_address());
    }
};

/// A compiled kernel. Its source defines one entry point, as `RS_ENTRY(Arguments, name) { ... }`
/// (kernel/target.hpp), which every worker runs. Workers share out the work through an atomic counter.
class Program {
public:
    virtual ~Program() = default;
};

struct LaunchShape {
    /// No more workers (GPU threads, or CPU threads) than this are of use. Fewer run if the device holds
    /// fewer.
    std::size_t workers = 1;
    int block_size = 128;          ///< GPU only. Workers come in whole blocks.
    std::size_t shared_bytes = 0;  ///< GPU only: dynamic shared memory of a block.
};

/// Runs commands in order; they may return before they are done. Use it from one thread at a time.
/// It waits when destroyed, so declare it after the buffers that it uses.
class Queue {
public:
    virtual ~Queue() = default;

    /// These three act on the first `bytes` of the buffer.
    virtual void upload(const Buffer& buffer, std::size_t bytes) = 0;
    virtual void download(const Buffer& buffer, std::size_t bytes) = 0;
    virtual void zero(const Buffer& buffer, std::size_t bytes) = 0;
    /// `arguments` points to the entry point's argument, which is copied.
    virtual void launch(const Program& program, const void* arguments, const LaunchShape& shape) = 0;
    virtual void wait() = 0;
};

struct DeviceInfo {
    Backend backend = Backend::cpu;
    int ordinal = 0;
    std::string name;    ///< "NVIDIA H100 80GB HBM3", "2 threads, AVX2"
    std::string detail;  ///< The architecture and the compiler in use.
    bool usable = false;
    std::string
        advice;  ///< Why it is unusable or slow, and what to install. One line; empty when all is well.
    bool slow_doubles = false;
    bool can_compile = true;       ///< False on a CPU with no compiler, where only built-in kernels run.
    int processors = 1;            ///< Multiprocessors, or threads.
    std::size_t shared_bytes = 0;  ///< The most shared memory that a block may have.
    bool has_watchdog = false;     ///< It drives a display, and a launch of some seconds is killed.
    int wanted_nvrtc = 0;          ///< The major version that would make an unusable GPU work, or 0.
    std::vector<std::string> passed_over;  ///< Each NVRTC that was found and is not used, with the reason.
};

/// One GPU, or the CPU's cores. Thread-safe, and must outlive all that it makes. Failures throw MachineError.
class Device {
public:
    virtual ~Device() = default;

    virtual const DeviceInfo& info() const = 0;
    /// Compiles header-free C++, or finds it in memory or in the kernel cache. Throws Cancelled on request.
    virtual std::shared_ptr<const Program> compile(const std::string& source, const Stop& stop) = 0;
    virtual std::unique_ptr<Buffer> allocate(std::size_t bytes) = 0;
    /// Memory with no host copy.
    virtual std::unique_ptr<Buffer> allocate_scratch(std::size_t bytes) = 0;
    virtual std::unique_ptr<Queue> make_queue() = 0;

    /// How much of the `usual` bytes to take, for a buffer whose size changes no result.
    std::size_t budget(std::size_t usual) const { return usual >> halvings_; }
    /// Cuts all budgets after OutOfDeviceMemory. False once they are too small for the device to be of use.
    bool economise();

private:
    std::atomic<int> halvings_ = 0;
};

inline constexpr std::size_t programs_kept_loaded = 32;

struct DeviceChoice {
    Backend backend = Backend::automatic;
    int ordinal = 0;
    int threads = 0;  ///< 0: all cores.

    bool operator==(const DeviceChoice&) const = default;
};

/// Opens the chosen device. Where `automatic` falls back to the CPU, or the CPU has no compiler, a line
/// in `notes` says why. Throws MachineError when CUDA is asked for and does not work.
std::shared_ptr<Device> open_device(const DeviceChoice& choice, std::vector<std::string>& notes);

/// Every GPU (or one unusable entry that says why there is none), then the CPU.
std::vector<DeviceInfo> list_devices();

}  // namespace rootsweep
