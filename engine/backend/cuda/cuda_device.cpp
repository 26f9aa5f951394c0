#include <algorithm>
#include <functional>

#include "backend/cuda/card.hpp"
#include "backend/kernel_cache.hpp"
#include "base/errors.hpp"
#include "base/interruption.hpp"
#include "base/memo.hpp"

namespace rootsweep::cuda {
namespace {

using Handle = Driver::Handle;
/// A resource of the driver, with the call that gives it back.
using Owned = std::unique_ptr<void, std::function<void(void*)>>;

/// A card's primary context, which a host program that uses CUDA itself shares with us.
class Context {
public:
    explicit Context(const Card& card) : driver_(card.driver), card_(card.handle) {
        driver_->check(driver_->retain_primary_context(&handle_, card_), "open");
    }
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context() { driver_->release_primary_context(card_); }

    /// Calls the driver in this context, and leaves the thread's own context as it was.
    template <class Function, class... Arguments>
    Driver::Result attempt(Function Driver::*function, Arguments... arguments) const {
        if (const Driver::Result refused = driver_->push_context(handle_); refused != 0) return refused;
        const Driver::Result result = (*driver_.*function)(arguments...);
        Handle popped = nullptr;
        driver_->pop_context(&popped);
        return result;
    }

    template <class Function, class... Arguments>
    void call(const char* action, Function Driver::*function, Arguments... arguments) const {
        driver_->check(attempt(function, arguments...), action);
    }

    template <class Acquire, class Release, class... Arguments>
    Owned acquire(const char* action, Acquire Driver::*make, Release Driver::*release,
                  Arguments... arguments) const {
        Handle resource = nullptr;
        call(action, make, &resource, arguments...);
        return {resource, [this, release](void* done) { attempt(release, done); }};
    }

private:
    std::shared_ptr<const Driver> driver_;
    int card_;
    Handle handle_ = nullptr;
};

class CudaBuffer final : public Buffer {
public:
    CudaBuffer(const Context& context, std::size_t bytes, bool has_host_copy) : size_(bytes) {
        const std::size_t nonzero = std::max<std::size_t>(bytes, 1);
        device_ = context.acquire("allocate memory", &Driver::allocate, &Driver::free, nonzero);
        if (has_host_copy) {
            host_ =
                context.acquire("allocate memory", &Driver::allocate_pinned, &Driver::free_pinned, nonzero);
        }
    }

    std::size_t size() const override { return size_; }
    void* host_address() const override { return host_.get(); }
    void* device_address() const override { return device_.get(); }

private:
    std::size_t size_;
    Owned device_;
    Owned host_;
};

class CudaProgram final : public Program {
public:
    CudaProgram(const Context& context, const std::string& image)
        : module_(context.acquire("load the kernel", &Driver::load_module, &Driver::unload_module,
                                  image.c_str())) {
        context.call("load the kernel", &Driver::module_function, &entry_, module_.get(), "rootsweep_entry");
    }

    Handle entry() const { return entry_; }

private:
    Owned module_;
    Handle entry_ = nullptr;
};

class CudaQueue final : public Queue {
public:
    CudaQueue(const Context& context, const DeviceInfo& info)
        : context_(context),
          info_(info),
          stream_(context.acquire("open a stream", &Driver::create_stream, &Driver::destroy_stream,
                                  Driver::non_blocking_stream)) {}
    ~CudaQueue() override { context_.attempt(&Driver::synchronize_stream, stream_.get()); }

    void upload(const Buffer& buffer, std::size_t bytes) override {
        if (bytes == 0) return;
        context_.call("receive data", &Driver::copy_to_device, buffer.device_address(), buffer.host_address(),
                      bytes, stream_.get());
    }
    void download(const Buffer& buffer, std::size_t bytes) override {
        if (bytes == 0) return;
        context_.call("send results", &Driver::copy_to_host, buffer.host_address(), buffer.device_address(),
                      bytes, stream_.get());
    }
    void zero(const Buffer& buffer, std::size_t bytes) override {
        if (bytes == 0) return;
        context_.call("clear memory", &Driver::fill, buffer.device_address(), '\0', bytes, stream_.get());
    }

    void launch(const Program& program, const void* arguments, const LaunchShape& shape) override {
        constexpr std::size_t shared_bytes_without_asking = 32 << 10;
        Handle entry = static_cast<const CudaProgram&>(program).entry();
        if (shape.shared_bytes > shared_bytes_without_asking) {
            context_.call("launch", &Driver::set_function_attribute, entry,
                          Driver::function_dynamic_shared_limit, static_cast<int>(info_.shared_bytes));
        }
        int resident = 0;
        context_.call("launch", &Driver::blocks_per_multiprocessor, &resident, entry, shape.block_size,
                      shape.shared_bytes);
        const std::size_t wanted = (shape.workers + shape.block_size - 1) / shape.block_size;
        const std::size_t blocks =
            std::clamp<std::size_t>(wanted, 1, std::max(1, resident * info_.processors));
        context_.call("launch", &Driver::launch, entry, static_cast<unsigned>(blocks), 1U, 1U,
                      static_cast<unsigned>(shape.block_size), 1U, 1U,
                      static_cast<unsigned>(shape.shared_bytes), stream_.get(), &arguments, nullptr);
    }

    void wait() override { context_.call("run the kernel", &Driver::synchronize_stream, stream_.get()); }

private:
    const Context& context_;
    const DeviceInfo& info_;
    Owned stream_;
};

class CudaDevice final : public Device {
public:
    explicit CudaDevice(Card card) : card_(std::move(card)), context_(card_) {
        card_.info.advice = cache_.fault();
        signature_ = platform::file_signature(card_.compiler->path());
        for (const std::string& option : card_.compiler->options(card_.target)) signature_ += " " + option;
    }

    const DeviceInfo& info() const override { return card_.info; }

    std::shared_ptr<const Program> compile(const std::string& source, const Stop& stop) override {
        return programs_.get(source, [&] {
            const std::string recipe = signature_ + "\n" + source;
            if (const auto cached = cache_.find(recipe))
                return std::make_shared<CudaProgram>(context_, cached->image);
            if (stop.requested()) throw Cancelled();
            // NVRTC cannot be interrupted, so it runs on a thread that can be left behind.
            std::packaged_task<std::string()> task(
                [nvrtc = card_.compiler, target = card_.target, cache = cache_, source, recipe] {
                    std::string image = nvrtc->compile(source, target);
                    cache.store(recipe, image);
                    return image;
                });
            std::future<std::string> image = task.get_future();
            std::future<void> thread = std::async(std::launch::async, std::move(task));
            if (wait_for(image, stop)) return std::make_shared<CudaProgram>(context_, image.get());
            abandon(std::move(thread));
            throw Cancelled();
        });
    }

    std::unique_ptr<Buffer> allocate(std::size_t bytes) override {
        return std::make_unique<CudaBuffer>(context_, bytes, true);
    }
    std::unique_ptr<Buffer> allocate_scratch(std::size_t bytes) override {
        return std::make_unique<CudaBuffer>(context_, bytes, false);
    }
    std::unique_ptr<Queue> make_queue() override { return std::make_unique<CudaQueue>(context_, card_.info); }

private:
    Card card_;
    Context context_;
    KernelCache cache_;
    std::string signature_;
    Memo<std::string, std::shared_ptr<const Program>> programs_{programs_kept_loaded};
};

}  // namespace

std::shared_ptr<Device> open_card(Card card) {
    if (card.compiler) return std::make_shared<CudaDevice>(std::move(card));
    std::string reasons = card.info.name + ": " + card.info.advice;
    for (const std::string& reason : card.info.passed_over) reasons += ". " + reason;
    throw MachineError(reasons);
}

}  // namespace rootsweep::cuda
