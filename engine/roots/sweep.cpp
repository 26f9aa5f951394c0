#include "roots/sweep.hpp"

#include <algorithm>
#include <numeric>

#include "base/errors.hpp"

namespace rootsweep {
namespace {

/// Rounds start small, since until a root is known every start that reaches it comes back to the host.
constexpr std::uint64_t first_round = 256;
constexpr std::uint64_t first_round_with_known_roots = 1 << 16;
constexpr std::uint64_t round_growth = 4;
constexpr std::uint64_t most_scouts = 1 << 16;
constexpr std::uint64_t starts_per_scout = 256;

/// One region that holds the whole box.
Region any_root(const Problem& problem) {
    Region region{.label = {Outcome::root, 0}};
    for (const Axis& axis : search_box(problem)) {
        region.centre.push_back(std::midpoint(axis.low, axis.high));
        region.radius.push_back(axis.high - axis.low + std::abs(axis.low));
    }
    return region;
}

/// Turns launches into counts: the kernel's for the regions that it knew, the table's for the rest.
class Counting {
public:
    Counting(Engine& engine, RootTable& table, const Sweep& request, const SweepObserver& observer,
             const Stop& stop)
        : engine_(engine),
          table_(table),
          request_(request),
          observer_(observer),
          stop_(stop.until(enough_.get_token())),
          job_{.iteration = request.iteration,
               .starts = request.starts,
               .labels = true,
               .wants_fates = bool(observer.fates),
               .may_stand_in = request.may_stand_in} {}

    const Tally& tally() const { return tally_; }

    void run() {
        tally_.compile_seconds = engine_.prepare(table_.problem(), job_, stop_).compile_seconds;
        clock_ = {};
        const bool is_ordered =
            job_.starts.kind == Starts::Kind::plane || job_.starts.kind == Starts::Kind::grid;
        if (roots_move(table_.problem(), job_.starts)) {
            frozen_ = {any_root(table_.problem())};
            frozen_revision_ = table_.revision();
            counts_hits_ = false;
        } else if (is_ordered) {
            scout();
        }
        run_rounds(job_, request_.range, [&](const LaunchResult& launch) { count(launch); });
    }

private:
    void run_rounds(Job job, IndexRange range, const LaunchSink& sink) {
        std::uint64_t size = table_.regions().empty() ? first_round : first_round_with_known_roots;
        for (; range.count > 0 && !stop_.due() && !table_.full(); size *= round_growth) {
            if (frozen_revision_ != table_.revision()) {
                frozen_ = table_.regions();
                frozen_revision_ = table_.revision();
            }
            job.regions = frozen_;
            const IndexRange round{range.first, std::min(size, range.count)};
            engine_.run(table_.problem(), job, round, sink, stop_);
            range = {round.end(), range.count - round.count};
        }
    }

    /// Ordered starts meet a new basin all at once, and would flood the host with its endpoints.
    /// A thin sample of the same starts, which is not counted, finds most roots first.
    void scout() {
        const IndexRange range = request_.range;
        const std::uint64_t scouts = std::min(most_scouts, range.count / starts_per_scout);
        if (scouts < 2) return;
        Job job = job_;
        job.wants_fates = false;
        const std::uint64_t stride =
            range.count / scouts + 1 + range.count / scouts % 2;  // Odd: it avoids columns.
        job.starts.stride *= stride;
        const std::uint64_t first = (range.first + stride - 1) / stride;
        run_rounds(job, {first, (range.end() - 1) / stride + 1 - first},
                   [&](const LaunchResult& launch) { absorb(launch); });
    }

    std::vector<Label> absorb(const LaunchResult& launch) {
        std::vector<Label> labels = table_.absorb(launch.candidate_endpoints, stop_);
        if (table_.full()) enough_.request_stop();
        return labels;
    }

    void add(const Label& label, std::uint64_t hits) {
        if (hits == 0) return;
        tally_.outcomes[static_cast<std::size_t>(label.outcome)] += hits;
        if (counts_hits_) table_.add_hits(label, hits);
    }

    void count(const LaunchResult& launch) {
        const std::vector<Label> labels = absorb(launch);
        for (std::size_t region = 0; region < frozen_.size(); ++region)
            add(frozen_[region].label, launch.region_hits[region]);
        for (const Label& label : labels) add(label, 1);
        for (std::size_t outcome = 0; outcome < outcome_count; ++outcome)
            tally_.outcomes[outcome] += launch.outcomes[outcome];
        tally_.starts = std::accumulate(tally_.outcomes.begin(), tally_.outcomes.end(), std::uint64_t{0});
        tally_.sweep_seconds = clock_.seconds();

        if (observer_.fates) {
            for (std::size_t candidate = 0; candidate < labels.size(); ++candidate) {
                Fate& fate = launch.fates[launch.candidates[candidate] - launch.range.first];
                fate.root = labels[candidate].root;
                fate.outcome = labels[candidate].outcome;
            }
            // After a stop, the fates from the first unjudged start on are not final.
            const bool all_judged = labels.size() == launch.candidates.size();
            const std::uint64_t end = all_judged ? launch.range.end() : launch.candidates[labels.size()];
            observer_.fates(launch.range.first, launch.fates.first(end - launch.range.first));
        }
        if (observer_.progress) observer_.progress(tally_);
    }

    Engine& engine_;
    RootTable& table_;
    const Sweep& request_;
    const SweepObserver& observer_;
    std::stop_source enough_;
    Stop stop_;
    Job job_;
    std::vector<Region> frozen_;
    std::optional<std::uint64_t> frozen_revision_;
    bool counts_hits_ = request_.counts_hits;
    Stopwatch clock_;
    Tally tally_;
};

}  // namespace

Tally& Tally::operator+=(const Tally& other) {
    starts += other.starts;
    for (std::size_t outcome = 0; outcome < outcome_count; ++outcome)
        outcomes[outcome] += other.outcomes[outcome];
    compile_seconds += other.compile_seconds;
    sweep_seconds += other.sweep_seconds;
    return *this;
}

bool roots_move(const Problem& problem, const Starts& starts) {
    const auto is_on_an_axis = [&starts](const Node& step) {
        return step.op == Op::parameter && std::ranges::count(starts.parameters, step.immediate) > 0;
    };
    return std::ranges::any_of(problem.residuals().steps, is_on_an_axis) ||
           std::ranges::any_of(problem.conditions().steps, is_on_an_axis);
}

Tally sweep(Engine& engine, RootTable& table, const Sweep& request, const SweepObserver& observer,
            const Stop& stop) {
    Counting counting(engine, table, request, observer, stop);
    try {
        counting.run();
    } catch (const Cancelled&) {
        // A stop during a compile is a stop like any other: what is counted so far stands.
    }
    return counting.tally();
}

}  // namespace rootsweep
