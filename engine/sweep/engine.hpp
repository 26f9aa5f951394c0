#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "backend/device.hpp"
#include "base/stop.hpp"
#include "model/problem.hpp"
#include "sweep/job.hpp"

namespace rootsweep {

using LaunchSink = std::function<void(const LaunchResult&)>;

/// What a job needed before it could run.
struct Preparation {
    Iteration iteration;  ///< With nothing left automatic.
    double compile_seconds = 0;
    std::vector<std::string> notes;  ///< For the user, such as why `mixed` went back to `double`.
    bool stands_in = false;          ///< The built-in kernel runs the starts for now.
};

/// Runs starts. Keep one for many jobs: it holds the device, its memory and the compiled kernels.
/// Thread-safe. With `Backend::automatic` the CPU takes over from a GPU that fails. Any other failure of a
/// device throws MachineError, after which only a new engine is of use.
class Engine {
public:
    virtual ~Engine() = default;

    /// Compiles the job's kernel if need be. `run` does so too; call this first to time it apart.
    /// Throws InputError when the method does not suit the problem, and Cancelled when `stop` falls due
    /// first. The compile itself ends only on request, or with the engine.
    virtual Preparation prepare(const Problem& problem, const Job& job, const Stop& stop) = 0;

    /// Runs the starts in short launches, and hands their results to `sink` in index order, on this thread.
    /// Returns how many were handed over: all, unless `stop` fell due.
    virtual std::uint64_t run(const Problem& problem, const Job& job, IndexRange range,
                              const LaunchSink& sink, const Stop& stop) = 0;

    /// With `Backend::automatic` this opens the device if no long work has yet, and waits for that.
    virtual Device& device() = 0;

    /// The device that has done the work so far. It opens none.
    virtual const DeviceInfo& info() { return device().info(); }

    /// The device that long work would get. Null while that is slow to open, which only a GPU is.
    virtual const DeviceInfo* best_device() { return &device().info(); }

    /// The engine for a job that must keep to one kernel, and is too short to be worth waiting for a device
    /// or a compiler. It is this one where the user has named the back end.
    virtual Engine& for_short_job() { return *this; }

    /// Whether the CPU has taken over from a GPU that failed.
    virtual bool has_left_gpu() const { return false; }
    /// What the user should know about the choice of device. Later calls may give a longer list.
    virtual const std::vector<std::string>& notes() const = 0;
    /// For those who use `device()` themselves.
    virtual void add_note(const std::string& /*text*/) {}
    /// The threads that host work may use; 0 for all cores.
    virtual int threads() const = 0;
};

/// An engine on one device of this machine. Throws MachineError if the choice names one that does not work.
std::unique_ptr<Engine> open_engine(const DeviceChoice& choice);

/// An engine, by default on the calling thread, that uses only the built-in kernel, so it never waits for a
/// compiler. Slower for each start: for a path under the cursor, or a few thousand starts.
std::unique_ptr<Engine> open_builtin_engine(int threads = 1);

/// The text that the GPU compiles for this problem and iteration.
std::string generated_source(const Problem& problem, const Iteration& iteration);

}  // namespace rootsweep
