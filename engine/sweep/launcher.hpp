#pragma once

#include <any>
#include <array>
#include <memory>

#include "sweep/engine.hpp"
#include "sweep/plan.hpp"

namespace rootsweep {

/// Device memory that is kept between jobs, since pinned memory is slow to get.
class GrowingBuffer {
public:
    enum class Use { with_host_copy, scratch };

    /// The contents are lost when it grows.
    const Buffer& at_least(Device& device, std::size_t bytes, Use use = Use::with_host_copy);
    const Buffer& operator*() const { return *buffer_; }
    const Buffer* operator->() const { return buffer_.get(); }

private:
    std::unique_ptr<Buffer> buffer_;
};

/// A fit's data on the device, with what they were copied from.
struct StagedData {
    GrowingBuffer buffer;
    std::any plan;  ///< A kernel::DataPlan.
    std::weak_ptr<const void> system;
    std::weak_ptr<const Data> data;
};

/// What one launch in flight writes to.
struct LaunchSlot {
    GrowingBuffer counters;
    GrowingBuffer candidate_offsets;
    GrowingBuffer candidate_endpoints;
    GrowingBuffer fates;
    GrowingBuffer endpoints;
    GrowingBuffer path;
    GrowingBuffer workspaces;
    StagedData data;  ///< Of many fits, those of this launch. A single fit's are all in the first slot.
    std::unique_ptr<Queue> queue;
    IndexRange range;
};

/// Runs one job at a time on a device, in short launches. On a GPU two are in flight, so that one computes
/// while the other's results travel and are counted.
class Launcher {
public:
    explicit Launcher(Device& device);

    /// As `Engine::run`, for a job with nothing left automatic. In the large layout, a job of one start can
    /// give `path`: for each iteration, the point and then the counts of evaluations and Jacobians.
    std::uint64_t run(const Plan& plan, const Problem& problem, const Job& job, IndexRange range,
                      const LaunchSink& sink, const Stop& stop, std::vector<double>* path = nullptr);

private:
    template <class Scalar>
    class Run;

    Device& device_;
    GrowingBuffer tables_;
    std::array<LaunchSlot, 2> slots_;
};

}  // namespace rootsweep
