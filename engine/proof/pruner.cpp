#include "proof/pruner.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backend/cpu/cpu_device.hpp"
#include "base/parallel.hpp"
#include "kernel/embedded.hpp"
#include "kernel/interval/branch.hpp"

namespace rootsweep {
namespace {

using interval::u32;

constexpr double cpu_launch_seconds = 0.01;
constexpr double gpu_launch_seconds = 0.03;
/// A team watches the time by itself.
constexpr double most_rounds_by_the_clock = 4096;

/// A kind of worker, and how much work it is given.
struct Crew {
    int threads;                 ///< Of one worker.
    int block;                   ///< In workers,
    std::size_t on_a_processor;  ///< as is this.
    int stack;                   ///< In boxes, as are the next two.
    std::size_t most_taken;      ///< For each worker in a launch.
    std::size_t most_written;
    std::size_t most_workspace_bytes = 0;  ///< Of all the workers on a GPU.
};

constexpr Crew cores{
    .threads = 1, .block = 1, .on_a_processor = 1, .stack = 24, .most_taken = 1024, .most_written = 1024};
constexpr Crew gpu_threads{.threads = 1,
                           .block = 64,
                           .on_a_processor = 256,
                           .stack = 4,
                           .most_taken = 3,
                           .most_written = 2,
                           .most_workspace_bytes = std::size_t{768} << 20};
constexpr Crew warps{.threads = interval::warp_lanes,
                     .block = 1,
                     .on_a_processor = 16,
                     .stack = 8,
                     .most_taken = 4,
                     .most_written = 8,
                     .most_workspace_bytes = std::size_t{3} << 30};

const Crew& crew_of(const Constraints& constraints, bool gpu) {
    if (!gpu) return cores;
    return constraints.sizes.is_shared ? warps : gpu_threads;
}

interval::Sizes sizes_for(const Constraints& constraints, bool gpu) {
    interval::Sizes sizes = constraints.sizes;
    const Crew& crew = crew_of(constraints, gpu);
    sizes.stack = crew.stack;
    sizes.is_shared = crew.threads > 1;
    return sizes;
}

std::size_t workspace_cells(const Constraints& constraints, bool gpu) {
    return interval::Layout(sizes_for(constraints, gpu), interval::widest_pack).cells;
}

std::size_t most_workers_on(const Device& device, const Constraints& constraints) {
    const DeviceInfo& info = device.info();
    if (info.backend != Backend::cuda) return info.processors;
    const Crew& crew = crew_of(constraints, true);
    const std::size_t usual =
        std::min(info.processors * crew.on_a_processor,
                 crew.most_workspace_bytes / sizeof(double) / workspace_cells(constraints, true));
    const std::size_t blocks = (device.budget(usual) + crew.block - 1) / crew.block;
    return std::max<std::size_t>(blocks, 1) * crew.block;
}

/// An array on a device, which grows on demand.
class Array {
public:
    template <class T>
    T* reserve(Device& device, std::size_t count, bool is_scratch = false) {
        const std::size_t bytes = std::max<std::size_t>(count * sizeof(T), 64);
        if (!buffer_ || bytes > buffer_->size()) {
            buffer_.reset();
            buffer_ = is_scratch ? device.allocate_scratch(bytes) : device.allocate(bytes + bytes / 2);
        }
        return static_cast<T*>(buffer_->device_address());
    }

    template <class T>
    T* upload(Device& device, Queue& queue, const std::vector<T>& values) {
        T* const address = reserve<T>(device, values.size());
        std::ranges::copy(values, static_cast<T*>(buffer_->host_address()));
        if (!values.empty()) queue.upload(*buffer_, values.size() * sizeof(T));
        return address;
    }

    template <class T>
    std::span<const T> download(Queue& queue, std::size_t count) const {
        if (count > 0) queue.download(*buffer_, count * sizeof(T));
        queue.wait();
        return {static_cast<const T*>(buffer_->host_address()), count};
    }

private:
    std::unique_ptr<Buffer> buffer_;
};

}  // namespace

std::string proof_source(const Constraints& constraints, Backend backend) {
    const interval::Sizes sizes = sizes_for(constraints, backend == Backend::cuda);
    std::string kernel = kernel_source({"kernel/loops.hpp", "kernel/interval/branch.hpp"}) +
                         "RS_ENTRY(rootsweep::interval::ProofArguments, arguments) {\n"
                         "    rootsweep::interval::Sizes sizes = ";
    constexpr std::string_view end = ";\n    branch_and_prune(arguments, sizes);\n}\n";
    if (backend != Backend::cuda) {
        return fmt::format("{}{{{}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}}}{}", kernel, sizes.unknowns,
                           sizes.equations, sizes.conditions, sizes.steps, sizes.terms, sizes.stack,
                           sizes.relaxes, sizes.has_functions, sizes.is_shared, sizes.value,
                           sizes.value_steps, sizes.slopes, end);
    }
    // On a GPU, unrolling doubles the compile and gains nothing. With rolled loops the sizes may as well be
    // arguments, and then one cached kernel serves many systems.
    kernel.insert(kernel_source({"kernel/loops.hpp"}).size(), "#define for RS_ROLLED for\n");
    if (sizes.is_shared) {
        kernel.insert(
            0, fmt::format("#define RS_SHARED_BOXES\n#define RS_LAUNCH_BOUNDS __launch_bounds__({}, {})\n",
                           warps.threads, warps.on_a_processor));
    }
    return fmt::format("{}arguments.sizes;\n{}    sizes.relaxes = {};\n    sizes.has_functions = {}{}",
                       kernel, sizes.value_steps == 0 ? "    sizes.value_steps = sizes.slopes = 0;\n" : "",
                       sizes.relaxes, sizes.has_functions, end);
}

struct Pruner::Memory {
    Array steps, terms, outputs, resolutions, regions, input, output, counters, workspace;
};

Pruner::Pruner(const Constraints& constraints, int threads)
    : constraints_(constraints),
      host_(open_cpu_device(threads, HostCompiler::none)),
      device_(*host_),
      most_workers_(thread_count(threads)),
      rounds_(
          std::clamp(2e5 / constraints.sizes.steps / constraints.sizes.unknowns / constraints.sizes.unknowns,
                     1.0, 200.0)),
      memory_(std::make_unique<Memory>()) {}

Pruner::Pruner(const Constraints& constraints, Device& device, std::shared_ptr<const Program> program)
    : constraints_(constraints),
      device_(device),
      program_(std::move(program)),
      most_workers_(most_workers_on(device, constraints)),
      rounds_(sizes_for(constraints, on_gpu()).is_shared ? most_rounds_by_the_clock : 2),
      memory_(std::make_unique<Memory>()) {}

Pruner::~Pruner() = default;

void Pruner::launch(const interval::ProofArguments& arguments) {
    if (program_) {
        const Crew& crew = crew_of(constraints_, on_gpu());
        queue_->launch(*program_, &arguments,
                       {.workers = std::size_t{arguments.workers} * crew.threads,
                        .block_size = crew.block * crew.threads});
        return;
    }
    parallel_for(arguments.workers, static_cast<int>(arguments.workers),
                 [&](std::size_t) { interval::branch_and_prune(arguments, arguments.sizes); });
}

void Pruner::adapt_rounds(double seconds, const interval::Counters& counters, std::size_t workers) {
    const double ratio = (on_gpu() ? gpu_launch_seconds : cpu_launch_seconds) / seconds;
    // A launch that ran out of boxes says nothing of how long a full one takes.
    const bool was_busy = counters.rounds > 0.25 * rounds_ * static_cast<double>(workers);
    if (ratio < 1 || was_busy) rounds_ = std::max(1.0, rounds_ * std::min(ratio, 2.0));
}

std::uint64_t Pruner::advance(BoxPool& pool, const PruneSettings& settings, Records& small) {
    const std::size_t workers = std::min(most_workers_, pool.size());
    const auto each = std::clamp<std::size_t>(static_cast<std::size_t>(rounds_) / 2, 1,
                                              crew_of(constraints_, on_gpu()).most_taken);
    pool.take(workers * each, taken_);
    try {
        return prune_taken(workers, pool, settings, small);
    } catch (const MachineError&) {
        pool.add(taken_);  // A box that was lost would count as cleared.
        throw;
    }
}

std::size_t Pruner::most_boxes_a_launch() const {
    return most_workers_ * crew_of(constraints_, on_gpu()).most_taken;
}

/// It changes `pool` and `small` only after the last call that can fail.
std::uint64_t Pruner::prune_taken(std::size_t workers, BoxPool& pool, const PruneSettings& settings,
                                  Records& small) {
    const interval::Sizes sizes = sizes_for(constraints_, on_gpu());
    const std::size_t record = interval::record_size(sizes.unknowns);
    const std::size_t count = taken_.size() / record;
    const std::size_t output_limit = workers * crew_of(constraints_, on_gpu()).most_written;

    Memory& memory = *memory_;
    Queue& queue = *queue_;
    const interval::ProofArguments arguments{
        .sizes = sizes,
        .steps = memory.steps.upload(device_, queue, constraints_.steps),
        .terms = memory.terms.upload(device_, queue, constraints_.terms),
        .outputs = memory.outputs.upload(device_, queue, constraints_.outputs),
        .resolutions = memory.resolutions.upload(device_, queue, settings.resolutions),
        .regions = memory.regions.upload(device_, queue, settings.regions),
        .region_count = static_cast<int>(settings.regions.size() / record),
        .input = memory.input.upload(device_, queue, taken_),
        .input_count = static_cast<u32>(count),
        .output =
            memory.output.reserve<double>(device_, record * (output_limit + workers * (sizes.stack + 2))),
        .output_limit = static_cast<u32>(output_limit),
        .counters = memory.counters.upload(device_, queue, std::vector<interval::Counters>(1)),
        .workspace = memory.workspace.reserve<double>(
            device_, most_workers_ * workspace_cells(constraints_, on_gpu()), true),
        .workers = static_cast<u32>(workers),
        .rounds = static_cast<u32>(rounds_),
    };
    const Stopwatch watch;
    launch(arguments);
    const interval::Counters counters = memory.counters.download<interval::Counters>(queue, 1).front();
    if (!sizes.is_shared) adapt_rounds(watch.seconds(), counters, workers);

    const std::span<const double> written = memory.output.download<double>(queue, counters.written * record);
    pool.add(std::span(taken_).subspan(std::min<std::size_t>(counters.taken, count) * record));
    for (std::size_t start = 0; start < written.size(); start += record) {
        const std::span<const double> box = written.subspan(start, record);
        if (box.back() == interval::too_small) {
            small.insert(small.end(), box.begin(), box.end());
        } else {
            pool.add(box);
        }
    }
    return counters.examined;
}

}  // namespace rootsweep
