#pragma once

#include <future>
#include <optional>

#include "proof/pruner.hpp"
#include "sweep/engine.hpp"

namespace rootsweep {

/// Starts on the built-in kernel. Once a proof turns out long, it compiles the specialised kernel in the
/// background and moves to the engine's device, or to the CPU where that is faster or the GPU fails. The
/// engine and the constraints must outlive it.
class EscalatingPruner {
public:
    EscalatingPruner(Engine& engine, const Constraints& constraints);
    ~EscalatingPruner();

    /// As `Pruner::advance`.
    std::uint64_t advance(BoxPool& pool, const PruneSettings& settings, Records& small, const Stop& stop);

private:
    bool is_worth_compiling(const Stop& stop);
    std::uint64_t advance_on_host(BoxPool& pool, const PruneSettings& settings, Records& small);
    std::uint64_t advance_side_by_side(BoxPool& pool, const PruneSettings& settings, Records& small);
    void begin_compile();
    void move_to_cpu();
    void recover_from(const MachineError& error);

    Engine& engine_;
    std::shared_ptr<Device> cpu_;  ///< Only when it takes the place of the engine's device.
    Device* device_ = nullptr;     ///< Until the proof turns out long.
    const Constraints& constraints_;
    Pruner built_in_;
    std::shared_ptr<const Program> program_;
    std::optional<Pruner> compiled_;
    double built_in_seconds_ = 0;
    bool tried_compiling_ = false;
    std::stop_source cancel_compile_;
    std::future<std::shared_ptr<const Program>> compile_;
};

}  // namespace rootsweep
