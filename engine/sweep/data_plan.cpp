#include "sweep/data_plan.hpp"

#include <algorithm>
#include <cstring>

#include "base/parallel.hpp"
#include "model/data.hpp"
#include "model/objective.hpp"
#include "model/simulation.hpp"
#include "sweep/timetable.hpp"

namespace rootsweep {
namespace {

using kernel::u32;

constexpr std::size_t alignment = 64;
constexpr std::size_t values_a_copy = 1 << 16;

/// Lays arrays out in a buffer. A first pass with no buffer finds the size.
class Packer {
public:
    explicit Packer(const Buffer* buffer) : buffer_(buffer) {}

    std::size_t size() const { return size_; }

    /// Room for `count` values and one more SIMD vector. `fill` gets the host's copy.
    template <class T, class Fill>
    const T* add(std::size_t count, const Fill& fill) {
        const std::size_t offset = size_;
        size_ += (count * sizeof(T) / alignment + 2) * alignment;
        if (buffer_ == nullptr) return nullptr;
        fill(reinterpret_cast<T*>(buffer_->host<std::byte>() + offset));
        return reinterpret_cast<const T*>(buffer_->device<std::byte>() + offset);
    }
    template <class T>
    const T* add(const std::vector<T>& values) {
        return add<T>(values.size(), [&](T* place) { std::ranges::copy(values, place); });
    }

private:
    const Buffer* buffer_;
    std::size_t size_ = 0;
};

template <class Scalar>
const Scalar* add_values(Packer& packer, const Column& column, std::size_t first, std::size_t count,
                         int threads) {
    return packer.add<Scalar>(count, [&](Scalar* place) {
        parallel_for((count + values_a_copy - 1) / values_a_copy, threads, [&](std::size_t block) {
            const std::size_t begin = block * values_a_copy;
            const auto copy = [&](const auto& values) {
                if (!values.empty())
                    std::copy_n(values.data() + first + begin, std::min(values_a_copy, count - begin),
                                place + begin);
            };
            copy(column.own);
            copy(column.doubles);
            copy(column.floats);
        });
    });
}

std::vector<Timetable> timetables_of(const Problem& problem, IndexRange fits) {
    std::vector<Timetable> timetables;
    for (std::size_t fit = fits.first; fit < fits.end() && problem.system().objective->simulation; ++fit)
        timetables.push_back(timetable_of(problem, fit));
    return timetables;
}

kernel::Schedule lay_out_schedule(Packer& packer, const Timetable& timetable) {
    kernel::Schedule schedule = timetable.schedule();
    schedule.experiments = packer.add(timetable.experiments);
    schedule.settings = packer.add(timetable.settings);
    schedule.times = packer.add(timetable.times);
    schedule.unknowns = packer.add(timetable.unknowns);
    std::vector<const u32*> stops;
    for (const std::vector<u32>& rows : timetable.stops)
        stops.push_back(rows.empty() ? nullptr : packer.add(rows));
    schedule.stops = packer.add(stops);
    return schedule;
}

template <class Scalar>
kernel::DataPlan<Scalar> lay_out(Packer& packer, const Problem& problem, IndexRange fits,
                                 std::span<const Timetable> timetables, bool takes_guesses, int threads) {
    static const Data none;
    const Data& data = problem.data() ? *problem.data() : none;
    std::vector<kernel::TablePlan<Scalar>> tables;
    for (const DataTable& table : data.tables) {
        const std::size_t first = table.first_row(fits.first);
        std::vector<kernel::ColumnPlan<Scalar>> columns;
        for (const Column& column : table.columns) {
            const std::size_t count = column.is_shared ? table.rows : table.first_row(fits.end()) - first;
            columns.push_back(
                {add_values<Scalar>(packer, column, column.is_shared ? 0 : first, count, threads),
                 column.is_shared});
        }
        std::vector<u32> starts;
        for (std::size_t fit = fits.first; fit <= fits.end() && !table.starts.empty(); ++fit)
            starts.push_back(static_cast<u32>(table.starts[fit] - first));
        tables.push_back({packer.add(columns), starts.empty() ? nullptr : packer.add(starts),
                          static_cast<u32>(table.rows)});
    }
    std::vector<kernel::DescentAxis<Scalar>> axes;
    for (const Unknown& unknown : problem.system().unknowns) {
        const Column* guesses = takes_guesses && !data.guesses.empty() ? &data.guesses[axes.size()] : nullptr;
        axes.push_back({guesses != nullptr && guesses->size() > 0
                            ? add_values<Scalar>(packer, *guesses, fits.first, fits.count, threads)
                            : nullptr,
                        static_cast<Scalar>(unknown.range.log ? 0 : unknown.range.width()),
                        static_cast<Scalar>(unknown.range.low.value + unknown.range.width() / 2)});
    }
    std::vector<kernel::Schedule> schedules;
    u32 most_stops = 0;
    for (const Timetable& timetable : timetables)
        most_stops =
            std::max(most_stops, schedules.emplace_back(lay_out_schedule(packer, timetable)).stop_count);
    return {packer.add(tables),    packer.add(axes), fits.first, data.fits > 0, shares_rows(problem), nullptr,
            packer.add(schedules), most_stops};
}

bool holds_many_fits(const Problem& problem) {
    return problem.data() && problem.data()->fits > 0;
}

}  // namespace

template <class Scalar>
kernel::DataPlan<Scalar> stage_data(Device& device, Queue& queue, StagedData& staged, const Problem& problem,
                                    const Job& job, IndexRange range, int threads) {
    const std::uint64_t starts = job.points.starts_per_point;
    const bool is_many = holds_many_fits(problem);
    const IndexRange fits =
        is_many ? IndexRange{range.first / starts, (range.end() - 1) / starts + 1 - range.first / starts}
                : IndexRange{0, 1};
    const bool is_staged = !is_many && staged.plan.type() == typeid(kernel::DataPlan<Scalar>) &&
                           staged.system.lock() == problem.identity() && staged.data.lock() == problem.data();
    if (!is_staged) {
        const std::vector<Timetable> timetables = timetables_of(problem, fits);
        Packer measure(nullptr);
        lay_out<Scalar>(measure, problem, fits, timetables, starts == 1, threads);
        Packer packer(&staged.buffer.at_least(device, measure.size()));
        staged.plan = lay_out<Scalar>(packer, problem, fits, timetables, starts == 1, threads);
        staged.system = problem.identity();
        staged.data = problem.data();
        queue.upload(*staged.buffer, packer.size());
        if (!is_many) queue.wait();  // The other queue's launches read it too.
    }
    auto plan = std::any_cast<kernel::DataPlan<Scalar>>(staged.plan);
    plan.problem = &problem;
    plan.holding = job.holding;
    plan.step_allowance = job.iteration.step_allowance;
    return plan;
}

template kernel::DataPlan<float> stage_data(Device&, Queue&, StagedData&, const Problem&, const Job&,
                                            IndexRange, int);
template kernel::DataPlan<double> stage_data(Device&, Queue&, StagedData&, const Problem&, const Job&,
                                             IndexRange, int);

std::size_t endpoint_size(const Problem& problem) {
    const int unknowns = problem.unknown_count();
    if (!holds_many_fits(problem)) return unknowns;
    return 2 * unknowns + kernel::Figure::count +
           (problem.system().objective->simulation ? kernel::expansion_size(unknowns) : 0);
}

std::uint64_t most_starts_by_data(const Problem& problem, const Job& job) {
    constexpr std::size_t most_values_a_launch = 4'000'000;
    if (!holds_many_fits(problem)) return UINT64_MAX;
    std::size_t values = problem.data()->guesses.size() + 1;
    for (const DataTable& table : problem.data()->tables)
        values += table.rows * std::ranges::count(table.columns, false, &Column::is_shared);
    return std::max<std::size_t>(most_values_a_launch / values, 1) * job.points.starts_per_point;
}

int team_size(const Problem& problem) {
    const Simulation* simulation = problem.system().objective->simulation.get();
    return simulation == nullptr
               ? 0
               : kernel::team_size_for(static_cast<int>(simulation->dynamic.size()), problem.unknown_count());
}

std::size_t states_a_stop(const Problem& problem) {
    const Simulation& simulation = *problem.system().objective->simulation;
    return simulation.observed.size() * (1 + simulation.dynamic.size());
}

bool shares_rows(const Problem& problem) {
    // With fewer, adding up a warp's sums and repeating the step in every thread would take most of the time.
    constexpr std::size_t fewest_rows_shared = 256;
    return problem.data() && problem.data()->rows() >= fewest_rows_shared;
}

}  // namespace rootsweep
