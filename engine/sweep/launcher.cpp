#include "sweep/launcher.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "codegen/objective_text.hpp"
#include "sweep/data_plan.hpp"
#include "sweep/homotopy.hpp"
#include "sweep/label_table.hpp"
#include "sweep/rounded_watch.hpp"
#include "sweep/settings.hpp"
#include "sweep/sparse_program.hpp"
#include "sweep/start_plan.hpp"
#include "sweep/tape_tables.hpp"
#include "sweep/watch.hpp"

namespace rootsweep {
namespace {

using kernel::Counter;
using kernel::u32;

/// Short enough that a desktop's watchdog never fires and a stop feels instant.
constexpr double launch_seconds = 0.02;
/// A launch on the CPU may take so many times as long, until each core has plenty of starts.
constexpr std::uint64_t most_stretch = 6;
constexpr std::uint64_t plenty_for_a_core = 512;
constexpr std::uint64_t most_starts_a_launch = 1U << 30;
constexpr std::size_t most_result_bytes = 16 << 20;
constexpr std::size_t most_candidate_bytes = 4 << 20;
constexpr std::size_t most_workspace_bytes = std::size_t{512} << 20;
constexpr int warp_size = Group::warp_size;
constexpr int warps_a_multiprocessor = 32;

/// Neighbours on a grid take about as long as each other, so a warp does best to finish them all first.
/// Otherwise, the dearer an iteration is beside a refill, the sooner idle threads should get work.
int idle_threads_before_refill(const Plan& plan, const Problem& problem, const Starts& starts) {
    const bool is_coherent = starts.kind == Starts::Kind::plane || starts.kind == Starts::Kind::grid;
    const double refill_cost = 120 + 30.0 * problem.unknown_count();
    if (is_coherent && plan.iteration_cost < refill_cost) return warp_size;
    return std::clamp(static_cast<int>(7 * std::sqrt(refill_cost / plan.iteration_cost)), 2, 16);
}

}  // namespace

const Buffer& GrowingBuffer::at_least(Device& device, std::size_t bytes, Use use) {
    if (!buffer_ || buffer_->size() < bytes) {
        constexpr std::size_t smallest = 4096;
        buffer_.reset();
        buffer_ = use == Use::scratch ? device.allocate_scratch(bytes)
                                      : device.allocate(std::bit_ceil(std::max(bytes, smallest)));
    }
    return *buffer_;
}

template <class Scalar>
class Launcher::Run {
public:
    Run(Launcher& launcher, const Plan& plan, const Problem& problem, const Job& job, IndexRange range,
        std::vector<double>* path)
        : device_(launcher.device_),
          slots_(launcher.slots_),
          plan_(plan),
          problem_(problem),
          job_(job),
          range_(range),
          path_(path),
          unknowns_(problem.unknown_count()),
          on_gpu_(device_.info().backend == Backend::cuda) {
        Tables tables;
        describe_settings(tables, problem);
        describe_starts(arguments_.starts, tables, problem, plan.uniforms, job, range);
        describe_labels(arguments_.table, tables, problem, job);
        if (plan.tape) describe_tape(arguments_.tape, tables, *plan.tape);
        if (job.watch != nullptr) describe_watch(tables, *job.watch);
        if (plan.tracks) describe_homotopy(tables, *job.homotopy);
        if (plan.sparse) plan.sparse->describe(arguments_.sparse, tables, problem, job);
        const Buffer& buffer = launcher.tables_.at_least(device_, tables.bytes().size());
        std::copy(tables.bytes().begin(), tables.bytes().end(), buffer.host<std::byte>());
        tables.bind(buffer.device<std::byte>());
        slots_[0].queue->upload(buffer, tables.bytes().size());
        slots_[0].queue->wait();

        arguments_.refill_at = idle_threads_before_refill(plan, problem, job.starts);
        arguments_.results.candidate_capacity =
            has_candidates()
                ? static_cast<u32>(device_.budget(most_candidate_bytes) / (unknowns_ * sizeof(double)))
                : 0;
        const std::size_t result_bytes = (job.wants_fates ? sizeof(Fate) : 0) +
                                         (job.wants_endpoints ? endpoint_size_ * sizeof(double) : 0);
        if (result_bytes > 0)
            most_starts_ = std::max<std::size_t>(device_.budget(most_result_bytes) / result_bytes, 1);
        most_starts_ = std::min(
            most_starts_, std::max<std::uint64_t>(device_.budget(most_starts_by_data(problem, job)), 1));
        // Taking these now keeps a long sweep's memory that of a short one, and spares it a stall.
        for (LaunchSlot& slot : slots_) aim_at_candidate_buffers(slot);
    }

    std::uint64_t hand_over_all(const LaunchSink& sink, const Stop& stop) {
        const std::size_t depth = on_gpu_ ? slots_.size() : 1;
        const Stopwatch clock;
        std::uint64_t launched = range_.first;
        std::uint64_t done = range_.first;
        std::size_t oldest = 0;
        std::size_t in_flight = 0;
        while (done < range_.end() && !stop.due()) {
            for (; in_flight < depth && launched < range_.end(); ++in_flight) {
                LaunchSlot& slot = slots_[(oldest + in_flight) % depth];
                launch(slot, {launched, next_count(range_.end() - launched)});
                launched = slot.range.end();
            }
            LaunchSlot& slot = slots_[oldest];
            slot.queue->wait();
            if (!limit_by_candidates(slot)) {
                wait_for_all();
                launched = done;
                in_flight = 0;
                continue;
            }
            sink(collect(slot));
            done = slot.range.end();
            oldest = (oldest + 1) % depth;
            --in_flight;
            // A short run says little about the speed of a long one, unless it was faster than expected.
            const double speed = start_cost_ * static_cast<double>(done - range_.first) / clock.seconds();
            if (speed > plan_.speed || clock.seconds() > launch_seconds) plan_.speed = speed;
        }
        wait_for_all();
        return done - range_.first;
    }

private:
    void describe_settings(Tables& tables, const Problem& problem) {
        const Iteration& iteration = job_.iteration;
        arguments_.settings = {
            .tolerance = static_cast<Scalar>(tolerance_of(iteration, plan_.single_precision && !job_.watch)),
            .relaxation = static_cast<Scalar>(iteration.relaxation),
            .max_iterations = iteration.max_iterations,
            .keep_in_box = iteration.keep_in_box};
        std::vector<kernel::Scale<Scalar>> scales;
        for (const auto& scale : scales_of(problem, iteration, plan_.single_precision)) {
            scales.push_back({static_cast<Scalar>(scale.negligible_step), static_cast<Scalar>(scale.low),
                              static_cast<Scalar>(scale.high)});
        }
        tables.add(arguments_.settings.scales, scales);
    }

    void describe_watch(Tables& tables, const Watch& watch) {
        kernel::WatchTableOf<Scalar>& table =
            arguments_.settings.watch = {narrowed<Scalar>(watch.rules), static_cast<int>(watch.traps.size())};
        tables.add(table.axes, narrowed<Scalar>(watch.axes));
        tables.add(table.traps, narrowed<Scalar>(watch.traps));
        tables.add(table.trap_axes, narrowed<Scalar>(watch.trap_axes));
        tables.add(table.cells, watch.cells);
    }

    void describe_homotopy(Tables& tables, const Homotopy& homotopy) {
        kernel::PathPlan& paths =
            arguments_.paths = {.rules = homotopy.rules,
                                .unknowns = static_cast<int>(unknowns_ / 2),
                                .product_count = static_cast<int>(homotopy.products.size()),
                                .term_count = static_cast<int>(homotopy.terms.size()),
                                .problem = &problem_};
        tables.add(paths.products, homotopy.products);
        tables.add(paths.terms, homotopy.terms);
        tables.add(paths.row_ends, homotopy.row_ends);
        tables.add(paths.factors, homotopy.factors);
        tables.add(paths.shifts, homotopy.shifts);
        if (!homotopy.cells.empty()) tables.add(paths.cells, homotopy.cells);
    }

    bool has_candidates() const { return job_.labels || job_.watch != nullptr; }

    std::size_t counter_bytes() const { return (Counter::regions + job_.regions.size()) * sizeof(u32); }

    std::uint64_t next_count(std::uint64_t left) const {
        auto timely = static_cast<std::uint64_t>(plan_.speed / start_cost_ * launch_seconds);
        // Paths and descents differ widely in length, and at a launch's end all cores wait for the longest.
        if (!on_gpu_ && (plan_.tracks || plan_.descends))
            timely = std::clamp(plenty_for_a_core * device_.info().processors, timely, most_stretch * timely);
        return std::min({std::max(timely, plan_.width(device_.info(), problem_)), most_starts_,
                         most_starts_by_candidates_, left});
    }

    /// Keeps later launches within the candidate buffer, and says whether this one was.
    bool limit_by_candidates(const LaunchSlot& slot) {
        const std::uint64_t capacity = arguments_.results.candidate_capacity;
        const std::uint64_t candidates = slot.counters->host<u32>()[Counter::candidates];
        const std::uint64_t expected_to_fit = slot.range.count * capacity / (2 * candidates + 1);
        if (has_candidates()) most_starts_by_candidates_ = std::max(capacity, expected_to_fit);
        return candidates <= capacity;
    }

    template <class T>
    T* reserve(GrowingBuffer& buffer, std::size_t count) {
        return count == 0 ? nullptr : buffer.at_least(device_, count * sizeof(T)).device<T>();
    }

    void aim_at_candidate_buffers(LaunchSlot& slot) {
        kernel::Results<Scalar>& results = arguments_.results;
        results.candidate_offsets = reserve<u32>(slot.candidate_offsets, results.candidate_capacity);
        results.candidate_endpoints =
            reserve<Scalar>(slot.candidate_endpoints, results.candidate_capacity * unknowns_);
    }

    void reserve_workspaces(LaunchSlot& slot, std::size_t bytes) {
        arguments_.workspaces =
            slot.workspaces.at_least(device_, bytes, GrowingBuffer::Use::scratch).template device<Scalar>();
    }

    LaunchShape shape_for_paths(LaunchSlot& slot) {
        kernel::PathPlan& paths = arguments_.paths;
        const int block_size = on_gpu_ ? 2 * warp_size : 1;
        const std::size_t block_bytes =
            2 * sizeof(double) * (on_gpu_ ? block_size : kernel::most_path_lanes) *
            kernel::path_workspace(paths.unknowns, paths.product_count, paths.term_count);
        const std::size_t blocks = std::min<std::size_t>(
            {(slot.range.count + block_size - 1) / block_size,
             static_cast<std::size_t>(device_.info().processors) * (on_gpu_ ? warps_a_multiprocessor / 4 : 1),
             std::max<std::size_t>(device_.budget(most_workspace_bytes) / block_bytes, 1)});
        reserve_workspaces(slot, blocks * block_bytes);
        paths.workers = static_cast<u32>(blocks * block_size);
        return {paths.workers, block_size};
    }

    /// Each team has room for the states of one simulation.
    LaunchShape shape_for_teams(LaunchSlot& slot) {
        const std::size_t team = on_gpu_ ? team_size(problem_) : 1;
        const std::size_t teams_a_block = on_gpu_ ? warp_size / team : 1;
        const std::size_t bytes =
            sizeof(double) * std::max<std::size_t>(arguments_.data.most_stops * states_a_stop(problem_), 1);
        const std::size_t blocks = std::min(
            {(slot.range.count + teams_a_block - 1) / teams_a_block,
             static_cast<std::size_t>(device_.info().processors * (on_gpu_ ? warps_a_multiprocessor : 1)),
             1 + device_.budget(most_workspace_bytes) / (bytes * teams_a_block)});
        arguments_.chunk = 1;
        reserve_workspaces(slot, blocks * teams_a_block * bytes);
        return {blocks * teams_a_block * team, static_cast<int>(teams_a_block * team)};
    }

    /// A block keeps its factors in shared memory if a multiprocessor holds several such.
    LaunchShape shape_for_sparse(LaunchSlot& slot) {
        constexpr std::size_t fewest_blocks_sharing = 3;
        kernel::SparsePlan& sparse = arguments_.sparse;
        const std::size_t lanes = on_gpu_ ? 1 : kernel::most_sparse_lanes;
        const std::size_t near_bytes = sizeof(double) * kernel::near_size(sparse);
        sparse.near_is_shared = fewest_blocks_sharing * near_bytes <= device_.info().shared_bytes;
        const std::size_t bytes =
            lanes * sizeof(double) * std::max<std::size_t>(kernel::sparse_workspace(sparse), 1);
        const std::size_t workers =
            std::min<std::size_t>({slot.range.count, plan_.width(device_.info(), problem_) / lanes,
                                   1 + device_.budget(most_workspace_bytes) / bytes});
        reserve_workspaces(slot, workers * bytes);
        const int block_size = on_gpu_ ? kernel::sparse_block : 1;
        return {workers * block_size, block_size, sparse.near_is_shared ? near_bytes : 0};
    }

    LaunchShape shape_for(LaunchSlot& slot) {
        if (plan_.sparse) return shape_for_sparse(slot);
        if (plan_.tracks) return shape_for_paths(slot);
        const std::size_t processors = device_.info().processors;
        if (plan_.descends && team_size(problem_) > 0) return shape_for_teams(slot);
        if (plan_.descends) {
            const bool by_warps = on_gpu_ && shares_rows(problem_);
            arguments_.chunk =
                by_warps ? 1
                : on_gpu_
                    ? warp_size
                    : static_cast<u32>(std::clamp<std::size_t>(slot.range.count / (64 * processors), 1, 64));
            return {.workers = slot.range.count * (by_warps ? warp_size : 1), .block_size = 2 * warp_size};
        }
        if (!plan_.tape) {
            const std::size_t chunks_wanted = processors * (on_gpu_ ? 8 * warps_a_multiprocessor : 64);
            arguments_.chunk = warp_size * static_cast<u32>(std::clamp<std::size_t>(
                                               slot.range.count / (chunks_wanted * warp_size), 1, 32));
            return {.workers = on_gpu_ ? slot.range.count
                                       : (slot.range.count + arguments_.chunk - 1) / arguments_.chunk};
        }
        arguments_.chunk =
            static_cast<u32>(std::clamp<std::size_t>(slot.range.count / (64 * processors), 1, 64));
        std::size_t groups = std::min<std::size_t>((slot.range.count + plan_.lanes - 1) / plan_.lanes,
                                                   processors * (on_gpu_ ? warps_a_multiprocessor : 1));
        const int block_size = on_gpu_ ? plan_.group.warps * warp_size : 1;
        if (plan_.group.workspace_is_shared)
            return {groups * block_size, block_size, plan_.workspace_bytes()};
        groups = std::clamp<std::size_t>(device_.budget(most_workspace_bytes) / plan_.workspace_bytes(), 1,
                                         groups);
        reserve_workspaces(slot, groups * plan_.workspace_bytes());
        return {groups * block_size, block_size};
    }

    void launch(LaunchSlot& slot, IndexRange range) {
        slot.range = range;
        arguments_.first = range.first;
        arguments_.count = static_cast<u32>(range.count);
        kernel::Results<Scalar>& results = arguments_.results;

        const std::size_t fates = job_.wants_fates ? range.count : 0;
        const std::size_t endpoints = job_.wants_endpoints ? range.count * endpoint_size_ : 0;
        results.counters = reserve<u32>(slot.counters, counter_bytes() / sizeof(u32));
        aim_at_candidate_buffers(slot);
        results.fates = reserve<Fate>(slot.fates, fates);
        results.endpoints = reserve<double>(slot.endpoints, endpoints);
        results.path = reserve<double>(
            slot.path, path_ != nullptr ? job_.iteration.max_iterations * (unknowns_ + 2) : 0);

        Queue& queue = *slot.queue;
        if (plan_.descends) {
            StagedData& staged = (endpoint_size_ > unknowns_ ? slot : slots_[0]).data;
            arguments_.data =
                stage_data<Scalar>(device_, queue, staged, problem_, job_, range, on_gpu_ ? 0 : 1);
        }
        const LaunchShape shape = shape_for(slot);
        queue.zero(*slot.counters, counter_bytes());
        queue.launch(*plan_.program, &arguments_, shape);
        queue.download(*slot.counters, counter_bytes());
        if (fates > 0) queue.download(*slot.fates, fates * sizeof(Fate));
        if (endpoints > 0) queue.download(*slot.endpoints, endpoints * sizeof(double));
    }

    void collect_candidates(LaunchSlot& slot, std::size_t count) {
        candidates_.clear();
        candidate_endpoints_.clear();
        if (count == 0) return;
        slot.queue->download(*slot.candidate_offsets, count * sizeof(u32));
        slot.queue->download(*slot.candidate_endpoints, count * unknowns_ * sizeof(Scalar));
        slot.queue->wait();
        const u32* offsets = slot.candidate_offsets->host<u32>();
        std::vector<u32> order(count);
        std::iota(order.begin(), order.end(), 0);
        std::sort(order.begin(), order.end(), [&](u32 a, u32 b) { return offsets[a] < offsets[b]; });
        for (const u32 position : order) {
            const Scalar* endpoint = slot.candidate_endpoints->host<Scalar>() + position * unknowns_;
            candidates_.push_back(slot.range.first + offsets[position]);
            candidate_endpoints_.insert(candidate_endpoints_.end(), endpoint, endpoint + unknowns_);
        }
    }

    LaunchResult collect(LaunchSlot& slot) {
        const u32* counters = slot.counters->host<u32>();
        collect_candidates(slot, counters[Counter::candidates]);
        region_hits_.assign(counters + Counter::regions, counters + Counter::regions + job_.regions.size());
        LaunchResult result{.range = slot.range,
                            .region_hits = region_hits_,
                            .candidates = candidates_,
                            .candidate_endpoints = candidate_endpoints_};
        std::copy_n(counters + Counter::outcomes, outcome_count, result.outcomes.begin());
        if (job_.wants_fates) result.fates = {slot.fates->host<Fate>(), slot.range.count};
        if (job_.wants_endpoints)
            result.endpoints = {slot.endpoints->host<double>(), slot.range.count * endpoint_size_};
        if (path_ != nullptr) {
            const std::size_t length = result.fates.front().iterations * (unknowns_ + 2);
            slot.queue->download(*slot.path, length * sizeof(double));
            slot.queue->wait();
            path_->assign(slot.path->host<double>(), slot.path->host<double>() + length);
        }
        return result;
    }

    void wait_for_all() {
        for (const LaunchSlot& slot : slots_) slot.queue->wait();
    }

    Device& device_;
    std::array<LaunchSlot, 2>& slots_;
    const Plan& plan_;
    const Problem& problem_;
    const Job& job_;
    IndexRange range_;
    std::vector<double>* path_;
    std::size_t unknowns_;
    bool on_gpu_;
    double start_cost_ = plan_.descends ? descent_cost(problem_)
                         : plan_.tracks ? job_.homotopy->step_cost()
                                        : 1;
    std::size_t endpoint_size_ = plan_.sparse && job_.sparse->certifies
                                     ? kernel::certificate_size(problem_.unknown_count())
                                     : endpoint_size(problem_);
    kernel::Arguments<Scalar> arguments_{};
    std::uint64_t most_starts_ = most_starts_a_launch;
    std::uint64_t most_starts_by_candidates_ = most_starts_a_launch;
    std::vector<std::uint64_t> region_hits_;
    std::vector<std::uint64_t> candidates_;
    std::vector<double> candidate_endpoints_;
};

Launcher::Launcher(Device& device) : device_(device) {
    for (LaunchSlot& slot : slots_) slot.queue = device.make_queue();
}

std::uint64_t Launcher::run(const Plan& plan, const Problem& problem, const Job& job, IndexRange range,
                            const LaunchSink& sink, const Stop& stop, std::vector<double>* path) {
    if (range.count == 0) return 0;
    if (plan.single_precision)
        return Run<float>(*this, plan, problem, job, range, path).hand_over_all(sink, stop);
    return Run<double>(*this, plan, problem, job, range, path).hand_over_all(sink, stop);
}

}  // namespace rootsweep
