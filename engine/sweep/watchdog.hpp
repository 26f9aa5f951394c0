#pragma once

// A GPU that drives a display kills a launch after two to five seconds, and is then lost to the process. No
// launch is shorter than its longest start, and a kernel cannot pause one. So such a GPU gives each start
// only the iterations that it has time for, and the CPU runs those again that needed more.

#include <functional>

#include "sweep/engine.hpp"

namespace rootsweep {

/// As `Engine::run`, for one problem on one device.
using RunStarts = std::function<std::uint64_t(const Job&, IndexRange, const LaunchSink&, const Stop&)>;

/// Times a few iterations of the starts of `probe`, which must fit one launch.
double seconds_an_iteration(const RunStarts& gpu, Job job, IndexRange probe);

struct WatchedGpu {
    RunStarts run;
    std::uint64_t width = 1;       ///< The starts that it works on at once,
    double iteration_seconds = 0;  ///< and the time for one iteration of them.

    /// The most that one start may take there. It may be 0.
    int affordable_iterations() const;
};

/// As `Engine::run`. `cpu` is called from up to `threads` threads at once.
std::uint64_t run_under_watchdog(const WatchedGpu& gpu, const RunStarts& cpu, int threads, const Job& job,
                                 IndexRange range, const LaunchSink& sink, const Stop& stop);

}  // namespace rootsweep
