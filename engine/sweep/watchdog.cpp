#include "sweep/watchdog.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>

#include "base/parallel.hpp"

namespace rootsweep {
namespace {

/// The shortest watchdog is that of Windows, and so of WSL2, at 2 s. Two launches are in flight.
constexpr double longest_start_seconds = 0.25;
constexpr double longest_launch_seconds = 0.75;

constexpr double probe_seconds = 0.02;
constexpr int most_probe_iterations = 16;
/// The first pays for buffers, and any may wait for the display.
constexpr int probes = 3;

/// A launch of the GPU's, into which the CPU's results for its unfinished starts are merged.
class MendedLaunch {
public:
    explicit MendedLaunch(const LaunchResult& launch)
        : launch_(launch),
          region_hits_(launch.region_hits.begin(), launch.region_hits.end()),
          endpoints_(launch.endpoints.begin(), launch.endpoints.end()) {
        take_candidates(launch);
    }

    /// `again` must hold only starts that ended in `Outcome::limit` before. Thread-safe.
    void replace(const LaunchResult& again) {
        const std::scoped_lock lock(mutex_);
        const std::size_t offset = again.range.first - launch_.range.first;
        for (std::uint64_t index = again.range.first; index < again.range.end(); ++index) {
            if (candidates_.erase(index) == 0) --launch_.outcomes[static_cast<std::size_t>(Outcome::limit)];
        }
        std::ranges::transform(launch_.outcomes, again.outcomes, launch_.outcomes.begin(), std::plus());
        std::ranges::transform(region_hits_, again.region_hits, region_hits_.begin(), std::plus());
        std::ranges::copy(again.fates, launch_.fates.subspan(offset).begin());
        const std::size_t size = again.endpoints.size() / again.range.count;
        std::ranges::copy(again.endpoints, endpoints_.data() + offset * size);
        take_candidates(again);
    }

    void hand_to(const LaunchSink& sink, bool wants_fates) const {
        std::vector<std::uint64_t> indices;
        std::vector<double> points;
        for (const auto& [index, point] : candidates_) {
            indices.push_back(index);
            points.insert(points.end(), point.begin(), point.end());
        }
        LaunchResult whole = launch_;
        whole.region_hits = region_hits_;
        whole.candidates = indices;
        whole.candidate_endpoints = points;
        whole.endpoints = endpoints_;
        if (!wants_fates) whole.fates = {};
        sink(whole);
    }

private:
    void take_candidates(const LaunchResult& launch) {
        const double* point = launch.candidate_endpoints.data();
        for (const std::uint64_t index : launch.candidates) {
            const std::size_t size = launch.candidate_endpoints.size() / launch.candidates.size();
            candidates_[index].assign(point, point + size);
            point += size;
        }
    }

    std::mutex mutex_;
    LaunchResult launch_;
    std::vector<std::uint64_t> region_hits_;
    std::vector<double> endpoints_;
    std::map<std::uint64_t, std::vector<double>> candidates_;
};

/// Each stretch of consecutive starts that ran out of iterations.
std::vector<IndexRange> unfinished_in(const LaunchResult& launch) {
    std::vector<IndexRange> stretches;
    for (std::uint64_t index = launch.range.first; index < launch.range.end(); ++index) {
        if (launch.fates[index - launch.range.first].outcome != Outcome::limit) continue;
        if (stretches.empty() || stretches.back().end() != index) stretches.push_back({index, 0});
        ++stretches.back().count;
    }
    return stretches;
}

}  // namespace

double seconds_an_iteration(const RunStarts& gpu, Job job, IndexRange probe) {
    job.wants_fates = true;
    job.iteration.max_iterations = 1;
    double seconds = HUGE_VAL;
    for (int round = 0; round < probes; ++round) {
        int iterations = 1;
        const auto count = [&iterations](const LaunchResult& launch) {
            for (const Fate& fate : launch.fates) iterations = std::max<int>(iterations, fate.iterations);
        };
        const Stopwatch clock;
        gpu(job, probe, count, {});
        seconds = std::min(seconds, clock.seconds() / iterations);
        job.iteration.max_iterations =
            static_cast<int>(std::clamp<double>(probe_seconds / seconds, 1, most_probe_iterations));
    }
    return seconds;
}

int WatchedGpu::affordable_iterations() const {
    return static_cast<int>(std::min(longest_start_seconds / iteration_seconds, 1e9));
}

std::uint64_t run_under_watchdog(const WatchedGpu& gpu, const RunStarts& cpu, int threads, const Job& job,
                                 IndexRange range, const LaunchSink& sink, const Stop& stop) {
    Job shortened = job;
    int& iterations = shortened.iteration.max_iterations;
    iterations = std::min(iterations, gpu.affordable_iterations());
    if (iterations == 0) return cpu(job, range, sink, stop);
    const bool is_shortened = iterations < job.iteration.max_iterations;
    shortened.wants_fates = job.wants_fates || is_shortened;

    std::uint64_t done = 0;
    const LaunchSink mending_sink = [&](const LaunchResult& launch) {
        if (!is_shortened) {
            sink(launch);
        } else {
            MendedLaunch mended(launch);
            const std::vector<IndexRange> stretches = unfinished_in(launch);
            const LaunchSink replace = [&mended](const LaunchResult& again) { mended.replace(again); };
            parallel_for(stretches.size(), threads, [&](std::size_t stretch) {
                try {
                    if (!stop.due()) cpu(job, stretches[stretch], replace, stop);
                } catch (const Cancelled&) {
                    return;  // The stop came during the CPU's compile.
                }
            });
            if (stop.due()) return;
            mended.hand_to(sink, job.wants_fates);
        }
        done += launch.range.count;
    };
    // Launches are sized by the starts before them. These pieces are short even if every start is a long one.
    const double turns = std::min(longest_launch_seconds / (gpu.iteration_seconds * iterations), 1e9);
    const std::uint64_t piece = gpu.width * static_cast<std::uint64_t>(turns);
    while (done < range.count && !stop.due())
        gpu.run(shortened, {range.first + done, std::min(piece, range.count - done)}, mending_sink, stop);
    return done;
}

}  // namespace rootsweep
