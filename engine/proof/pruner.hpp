#pragma once

#include <memory>
#include <string>

#include "backend/device.hpp"
#include "proof/box_pool.hpp"
#include "proof/constraints.hpp"

namespace rootsweep {

/// What the kernel needs besides the constraints and the boxes.
struct PruneSettings {
    std::vector<interval::Resolution> resolutions;
    Records regions;  ///< As in `interval::ProofArguments`.
};

/// The text of the kernel that is specialised for a system's shape. Coefficients are no part of it.
std::string proof_source(const Constraints& constraints, Backend backend);

/// Runs the branch-and-prune kernel in short launches. The constraints and the device must outlive it.
class Pruner {
public:
    /// The built-in kernel, on `threads` of the host's (0: all cores).
    Pruner(const Constraints& constraints, int threads);
    /// A program compiled from `proof_source`.
    Pruner(const Constraints& constraints, Device& device, std::shared_ptr<const Program> program);
    ~Pruner();

    /// One launch on boxes of the pool. What is left of them goes back there, or to `small` if it cannot be
    /// split. Returns the number of boxes examined. After MachineError the pool has all its boxes again.
    std::uint64_t advance(BoxPool& pool, const PruneSettings& settings, Records& small);
    std::size_t most_boxes_a_launch() const;

private:
    struct Memory;

    bool on_gpu() const { return device_.info().backend == Backend::cuda; }
    std::uint64_t prune_taken(std::size_t workers, BoxPool& pool, const PruneSettings& settings,
                              Records& small);
    void launch(const interval::ProofArguments& arguments);
    void adapt_rounds(double seconds, const interval::Counters& counters, std::size_t workers);

    const Constraints& constraints_;
    std::shared_ptr<Device> host_;  ///< Only for the built-in kernel.
    Device& device_;
    std::shared_ptr<const Program> program_;
    std::size_t most_workers_;
    double rounds_;  ///< For each worker in the next launch.
    Records taken_;
    std::unique_ptr<Memory> memory_;
    std::unique_ptr<Queue> queue_ = device_.make_queue();
};

}  // namespace rootsweep
