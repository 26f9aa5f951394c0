#include "sweep/failover.hpp"

#include <atomic>
#include <mutex>

namespace rootsweep {
namespace {

class FailoverEngine final : public Engine {
public:
    FailoverEngine(std::unique_ptr<Engine> gpu, bool may_leave_gpu)
        : gpu_(std::move(gpu)), may_leave_gpu_(may_leave_gpu), current_(gpu_.get()) {}

    Preparation prepare(const Problem& problem, const Job& job, const Stop& stop) override {
        while (true) {
            Engine& engine = *current_;
            try {
                return engine.prepare(problem, job, stop);
            } catch (const MachineError& error) {
                if (!recover(engine, error)) throw;
            }
        }
    }

    std::uint64_t run(const Problem& problem, const Job& job, IndexRange range, const LaunchSink& sink,
                      const Stop& stop) override {
        std::uint64_t done = 0;
        bool is_in_sink = false;  // What the sink throws is no fault of the device.
        const LaunchSink counting_sink = [&](const LaunchResult& launch) {
            is_in_sink = true;
            sink(launch);
            is_in_sink = false;
            done += launch.range.count;
        };
        while (true) {
            Engine& engine = *current_;
            try {
                engine.run(problem, job, {range.first + done, range.count - done}, counting_sink, stop);
                return done;
            } catch (const MachineError& error) {
                if (is_in_sink || !recover(engine, error)) throw;
            } catch (const Cancelled&) {
                if (is_in_sink || done == 0) throw;
                return done;  // The stop came while the CPU's kernel was compiled.
            }
        }
    }

    Device& device() override { return current_.load()->device(); }
    const DeviceInfo& info() override { return current_.load()->info(); }
    const DeviceInfo* best_device() override { return current_.load()->best_device(); }
    Engine& for_short_job() override { return may_leave_gpu_ ? gpu_->for_short_job() : *this; }
    bool has_left_gpu() const override { return current_ != gpu_.get(); }
    const std::vector<std::string>& notes() const override { return gpu_->notes(); }
    void add_note(const std::string& text) override { gpu_->add_note(text); }
    int threads() const override { return gpu_->threads(); }

private:
    /// Whether another try is worth making.
    bool recover(Engine& failed, const MachineError& error) {
        if (&failed != gpu_.get() || gpu_->device().info().backend != Backend::cuda) return false;
        if (dynamic_cast<const OutOfDeviceMemory*>(&error) != nullptr && gpu_->device().economise()) {
            add_note("the GPU is short of memory, so the work goes in smaller launches");
            return true;
        }
        if (!may_leave_gpu_) return false;
        std::call_once(has_left_gpu_, [&] {
            cpu_ = open_engine({.backend = Backend::cpu, .threads = threads()});
            add_note(std::string("going on with the CPU, and keeping what was found: ") + error.what());
            for (const std::string& note : cpu_->notes()) add_note(note);
            current_ = cpu_.get();
        });
        return true;
    }

    std::unique_ptr<Engine> gpu_;  // It stays, since other threads may still be inside it.
    std::unique_ptr<Engine> cpu_;
    bool may_leave_gpu_;
    std::once_flag has_left_gpu_;
    std::atomic<Engine*> current_;
};

}  // namespace

std::unique_ptr<Engine> with_failover(std::unique_ptr<Engine> gpu, bool may_leave_gpu) {
    return std::make_unique<FailoverEngine>(std::move(gpu), may_leave_gpu);
}

}  // namespace rootsweep
