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
/// One GPU thread takes a round of a larger system too slowly for a short launch.
constexpr int most_gpu_unknowns = 24;
constexpr int most_gpu_steps = 4000;
/// With fewer boxes a GPU is mostly idle, and slower than the host.
constexpr std::size_t fewest_gpu_boxes = 2048;
/// Intervals need doubles. A consumer card does two such operations a cycle on each multiprocessor, and a
/// core with AVX2 some sixteen at twice the clock.
constexpr int slow_multiprocessors_a_core = 16;

bool cpu_is_faster(const DeviceInfo& device, int threads) {
    const int cores = threads > 0 ? threads : available_threads();
    return device.slow_doubles && device.processors < slow_multiprocessors_a_core * cores;
}

}  // namespace

EscalatingPruner::EscalatingPruner(Engine& engine, const Constraints& constraints)
    : engine_(engine),
      device_(&engine.device()),
      constraints_(constraints),
      built_in_(constraints, engine.threads()) {
    if (cpu_is_faster(device_->info(), engine.threads())) move_to_cpu();
}

EscalatingPruner::~EscalatingPruner() {
    cancel_compile_.request_stop();
}

bool EscalatingPruner::is_worth_compiling(const Stop& stop) const {
    const DeviceInfo& device = device_->info();
    const interval::Sizes& sizes = constraints_.sizes;
    const auto needs_arb = [](const interval::Step& step) { return step.code == interval::Code::special; };
    if (std::ranges::any_of(constraints_.steps, needs_arb)) return false;
    if (!device.can_compile || stop.seconds_left() < least_seconds_left) return false;
    if (device.backend != Backend::cuda) return built_in_seconds_ > cpu_seconds_before_compiling;
    return built_in_seconds_ > gpu_seconds_before_compiling && sizes.unknowns <= most_gpu_unknowns &&
           sizes.steps + sizes.terms <= most_gpu_steps;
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

std::uint64_t EscalatingPruner::advance(BoxPool& pool, const PruneSettings& settings, Records& small,
                                        const Stop& stop) {
    if (!tried_compiling_ && is_worth_compiling(stop)) begin_compile();
    try {
        if (compile_.valid() && compile_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
            program_ = compile_.get();
        if (program_ && !compiled_) compiled_.emplace(constraints_, *device_, program_);
        const bool fills_device = device_->info().backend != Backend::cuda || pool.size() >= fewest_gpu_boxes;
        if (compiled_ && fills_device) return compiled_->advance(pool, settings, small);
    } catch (const MachineError& error) {
        recover_from(error);
    }

    const Stopwatch watch;
    const std::uint64_t boxes = built_in_.advance(pool, settings, small);
    built_in_seconds_ += watch.seconds();
    return boxes;
}

}  // namespace rootsweep
