#include "sweep/sweep.hpp"

#include <algorithm>
#include <numeric>

#include "base/errors.hpp"

namespace rootsweep {
namespace {

/// Receives a launch, and how many of its first starts are final.
using Taken = std::function<void(const LaunchResult&, std::uint64_t)>;

/// Runs the request's range in the table's rounds. Where the table takes only a part of a launch, a new round
/// begins at the first start that it left. So the result does not depend on the sizes of the launches.
void run_rounds(Engine& engine, EndpointTable& table, const Sweep& request, bool wants_fates, Tally& tally,
                const Taken& taken, const Stop& stop) {
    IndexRange rest = request.range;
    for (std::uint64_t previous = 0; rest.count > 0 && !stop.due() && !table.full();) {
        EndpointTable::Round round = table.next_round(engine, request, rest.first, previous, stop);
        round.job.wants_fates |= wants_fates;
        previous = round.most_starts;
        std::stop_source cut_short;
        const auto take = [&](const LaunchResult& launch) {
            if (cut_short.stop_requested()) return;
            const std::uint64_t done = table.take(launch, request.counts_hits, tally.outcomes, stop);
            rest = {rest.first + done, rest.count - done};
            if (done < launch.range.count || table.full()) cut_short.request_stop();
            if (taken) taken(launch, done);
        };
        engine.run(round.problem, round.job, {rest.first, std::min(rest.count, round.most_starts)}, take,
                   stop.until(cut_short.get_token()));
        // What the table has just learnt may call for another kernel.
        if (cut_short.stop_requested() && !stop.due())
            tally.compile_seconds += table.prepare(engine, request, stop).compile_seconds;
    }
}

/// About `count` of the request's starts, evenly picked.
Sweep thinned(Sweep request, std::uint64_t count) {
    const IndexRange range = request.range;
    // An odd stride does not keep to a few columns of a picture.
    const std::uint64_t stride = range.count / count + 1 + range.count / count % 2;
    const std::uint64_t first = (range.first + stride - 1) / stride;
    request.starts.stride *= stride;
    request.range = {first, (range.end() - 1) / stride + 1 - first};
    request.counts_hits = false;
    return request;
}

}  // namespace

Tally& Tally::operator+=(const Tally& other) {
    starts += other.starts;
    for (std::size_t outcome = 0; outcome < outcome_count; ++outcome)
        outcomes[outcome] += other.outcomes[outcome];
    compile_seconds += other.compile_seconds;
    sweep_seconds += other.sweep_seconds;
    return *this;
}

Tally sweep(Engine& engine, EndpointTable& table, const Sweep& request, const SweepObserver& observer,
            const Stop& stop) {
    const Stopwatch clock;
    Tally tally;
    const auto count = [&](const LaunchResult& launch, std::uint64_t done) {
        tally.starts = std::reduce(tally.outcomes.begin(), tally.outcomes.end());
        tally.sweep_seconds = clock.seconds() - tally.compile_seconds;
        if (observer.fates) observer.fates(launch.range.first, launch.fates.first(done));
        if (observer.progress) observer.progress(tally);
    };
    try {
        tally.compile_seconds = table.prepare(engine, request, stop).compile_seconds;
        if (const std::uint64_t scouts = table.scouts(request); scouts >= 2) {
            Tally uncounted;
            run_rounds(engine, table, thinned(request, scouts), false, uncounted, {}, stop);
            tally.compile_seconds += uncounted.compile_seconds;
        }
        run_rounds(engine, table, request, bool(observer.fates), tally, count, stop);
    } catch (const Cancelled&) {
        // A stop during a compile is a stop like any other: what is counted so far stands.
    }
    return tally;
}

}  // namespace rootsweep
