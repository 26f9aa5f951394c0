#include "backend/cpu/cpu_device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <new>

#include "backend/cpu/compiler.hpp"
#include "backend/cpu_program.hpp"
#include "base/errors.hpp"
#include "base/memo.hpp"
#include "base/parallel.hpp"
#include "base/platform.hpp"

namespace rootsweep {
namespace {

class CpuBuffer final : public Buffer {
public:
    explicit CpuBuffer(std::size_t bytes)
        : size_(bytes), memory_(operator new(bytes, alignment, std::nothrow)) {
        if (!memory_) throw MachineError(fmt::format("out of memory: {} MB more are needed", bytes >> 20));
    }

    std::size_t size() const override { return size_; }
    void* host_address() const override { return memory_.get(); }
    void* device_address() const override { return memory_.get(); }

private:
    static constexpr std::align_val_t alignment{64};
    struct Free {
        void operator()(void* memory) const { operator delete(memory, alignment); }
    };

    std::size_t size_;
    std::unique_ptr<void, Free> memory_;
};

class CpuQueue final : public Queue {
public:
    explicit CpuQueue(int threads) : threads_(threads) {}

    void upload(const Buffer& /*buffer*/, std::size_t /*bytes*/) override {}
    void download(const Buffer& /*buffer*/, std::size_t /*bytes*/) override {}
    void zero(const Buffer& buffer, std::size_t bytes) override {
        std::memset(buffer.host_address(), 0, bytes);
    }
    void launch(const Program& program, const void* arguments, const LaunchShape& shape) override {
        parallel_for(std::min<std::size_t>(shape.workers, threads_), threads_,
                     [&](std::size_t) { static_cast<const CpuProgram&>(program).run(arguments); });
    }
    void wait() override {}

private:
    int threads_;
};

class CpuDevice final : public Device {
public:
    CpuDevice(int threads, HostCompiler wanted) {
        if (wanted == HostCompiler::find) compiler_ = Compiler::find();
        info_.usable = true;
        info_.processors = thread_count(threads);
        info_.name = fmt::format("{} thread{}, {}", info_.processors, info_.processors == 1 ? "" : "s",
                                 platform::vector_instructions());
        info_.can_compile = compiler_.has_value();
        info_.detail = compiler_ ? "kernels compiled by " + compiler_->path() : "built-in kernels only";
        info_.advice = compiler_ ? compiler_->cache().fault()
                                 : "no C++ compiler was found, so the CPU runs the slower built-in kernel. "
                                   "Install g++, or name a compiler in ROOTSWEEP_CXX";
    }

    const DeviceInfo& info() const override { return info_; }
    std::shared_ptr<const Program> compile(const std::string& source, const Stop& stop) override {
        return programs_.get(source, [&] {
            if (!compiler_) throw MachineError(info_.advice);
            return compiler_->compile(source, stop);
        });
    }
    std::unique_ptr<Buffer> allocate(std::size_t bytes) override {
        return std::make_unique<CpuBuffer>(bytes);
    }
    std::unique_ptr<Buffer> allocate_scratch(std::size_t bytes) override { return allocate(bytes); }
    std::unique_ptr<Queue> make_queue() override { return std::make_unique<CpuQueue>(info_.processors); }

private:
    DeviceInfo info_;
    std::optional<Compiler> compiler_;
    Memo<std::string, std::shared_ptr<const Program>> programs_{programs_kept_loaded};
};

}  // namespace

std::shared_ptr<Device> open_cpu_device(int threads, HostCompiler compiler) {
    return std::make_shared<CpuDevice>(threads, compiler);
}

}  // namespace rootsweep
