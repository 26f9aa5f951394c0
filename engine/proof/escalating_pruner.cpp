#include "proof/escalating_pruner.hpp"

#include <algorithm>

#include "backend/cpu/cpu_device.hpp"
#include "base/errors.hpp"
#include "base/parallel.hpp"

namespace rootsweep {
namespace {

// A compile takes a core for two or three seconds. It gains the CPU less than twice its speed, and a GPU far
// more.
constexpr double cpu_seconds_before_compiling = 2;
constexpr double gpu_seconds_before_compiling = 0.3;
constexpr double least_seconds_left = 4;
/// With fewer boxes the threads of a GPU are mostly idle, and slower than the host.
constexpr std::size_t fewest_boxes_for_threads = 2048;
/// A core takes a box some thirty times as fast as a warp, so it keeps that many for itself.
constexpr std::size_t boxes_kept_for_a_core = 32;
/// Intervals need doubles. A consumer card does two such operations a cycle on each multiprocessor, and a
/// core with AVX2 some sixteen at twice the clock.
constexpr int slow_multiprocessors_a_core = 16;

bool suits_cpu_better(const DeviceInfo& device, const Constraints& constraints, int cores) {
    // One round of a large system may take longer than a display's watchdog allows.
    if (device.has_watchdog && constraints.sizes.is_shared) return true;
    // A long fit has many steps and few unknowns, which leaves a warp's members nothing to share.
    if (device.backend == Backend::cuda && constraints.sizes.is_shared && constraints.sizes.value_steps > 0)
        return true;
    return device.slow_doubles && device.processors < slow_multiprocessors_a_core * cores;
}

}  // namespace

EscalatingPruner::EscalatingPruner(Engine& engine, const Constraints& constraints)
    : engine_(engine), constraints_(constraints), built_in_(constraints, engine.threads()) {}

EscalatingPruner::~EscalatingPruner() {
    cancel_compile_.request_stop();
}

bool EscalatingPruner::is_worth_compiling(const Stop& stop) {
    const auto needs_arb = [](const interval::Step& step) { return step.code == interval::Code::special; };
    if (std::ranges::any_of(constraints_.steps, needs_arb)) return false;
    if (stop.seconds_left() < least_seconds_left || built_in_seconds_ <= gpu_seconds_before_compiling)
        return false;
    if (device_ == nullptr) {
        device_ = &engine_.device();
        if (suits_cpu_better(device_->info(), constraints_, thread_count(engine_.threads()))) move_to_cpu();
    }
    const DeviceInfo& device = device_->info();
    if (!device.can_compile) return false;
    return built_in_seconds_ >
           (device.backend == Backend::cuda ? gpu_seconds_before_compiling : cpu_seconds_before_compiling);
}

void EscalatingPruner::begin_compile() {
    tried_compiling_ = true;
    compile_ = std::async(std::launch::async, [this] {
        return device_->compile(proof_source(constraints_, device_->info().backend),
                                Stop(cancel_compile_.get_token()));
    });
}

void EscalatingPruner::move_to_cpu() {
    cpu_ = open_cpu_device(engine_.threads());
    device_ = cpu_.get();
    tried_compiling_ = false;
}

/// Whatever fails, the built-in kernel proves the same, more slowly.
void EscalatingPruner::recover_from(const MachineError& error) {
    compiled_.reset();
    if (program_ && dynamic_cast<const OutOfDeviceMemory*>(&error) != nullptr && device_->economise()) {
        engine_.add_note("the GPU is short of memory, so the proof uses a smaller workspace");
        return;
    }
    program_.reset();
    if (device_->info().backend != Backend::cuda) return;
    engine_.add_note(std::string("the proof goes on with the CPU: ") + error.what());
    move_to_cpu();
}

std::uint64_t EscalatingPruner::advance_on_host(BoxPool& pool, const PruneSettings& settings,
                                                Records& small) {
    const Stopwatch watch;
    const std::uint64_t boxes = built_in_.advance(pool, settings, small);
    built_in_seconds_ += watch.seconds();
    return boxes;
}

/// Warps gain less on the host than threads do, so its cores go on meanwhile.
std::uint64_t EscalatingPruner::advance_side_by_side(BoxPool& pool, const PruneSettings& settings,
                                                     Records& small) {
    const std::size_t kept = boxes_kept_for_a_core * thread_count(engine_.threads());
    if (pool.size() <= kept) return advance_on_host(pool, settings, small);
    BoxPool lent(constraints_.sizes.unknowns);
    pool.move_to(lent, std::min(pool.size() - kept, compiled_->most_boxes_a_launch()));
    Records small_of_gpu;
    std::future<std::uint64_t> on_gpu =
        std::async(std::launch::async, [&] { return compiled_->advance(lent, settings, small_of_gpu); });
    std::uint64_t boxes = 0;
    while (pool.size() > 0 && on_gpu.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
        boxes += advance_on_host(pool, settings, small);
    on_gpu.wait();
    // Before any error is thrown: a box that was lost would count as cleared.
    lent.move_to(pool, lent.size());
    small.insert(small.end(), small_of_gpu.begin(), small_of_gpu.end());
    return boxes + on_gpu.get();
}

std::uint64_t EscalatingPruner::advance(BoxPool& pool, const PruneSettings& settings, Records& small,
                                        const Stop& stop) {
    if (!tried_compiling_ && is_worth_compiling(stop)) begin_compile();
    try {
        if (compile_.valid() && compile_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
            program_ = compile_.get();
        if (program_ && !compiled_) compiled_.emplace(constraints_, *device_, program_);
        const bool on_gpu = compiled_ && device_->info().backend == Backend::cuda;
        if (on_gpu && constraints_.sizes.is_shared) return advance_side_by_side(pool, settings, small);
        if (compiled_ && (!on_gpu || pool.size() >= fewest_boxes_for_threads))
            return compiled_->advance(pool, settings, small);
    } catch (const MachineError& error) {
        recover_from(error);
    }
    return pool.size() > 0 ? advance_on_host(pool, settings, small) : 0;
}

}  // namespace rootsweep
