#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/stopwatch.hpp"
#include "report/data_files.hpp"
#include "sweep/engine.hpp"
#include "task/field.hpp"
#include "task/goal.hpp"

// What every kind of request works with, and what it returns. request.hpp lists the kinds.

namespace rootsweep {

class Arguments;
class JsonWriter;
class Report;
class RootArrays;
struct FitArrays;
struct ParameterAxis;
struct Project;

struct Progress {
    std::string text;        ///< "1.05 M starts, 48.0 M a second, 3 roots".
    double share = -1;       ///< Of the whole work; negative when the end is not known.
    std::uint64_t done = 0;  ///< Starts; or in a study over parameters, sets.
    std::uint64_t roots = 0;
};

/// Who hears of a task, on the thread that runs it. Every member may be left out.
struct Observer {
    /// Something that the user should know. A note may come more than once.
    std::function<void(const std::string&)> note;
    /// These two are called some ten times a second at most. A preview is a report of what is known so far.
    std::function<void(const Progress&)> progress;
    std::function<void(std::shared_ptr<const Report>)> preview;
    /// A map or a batch keeps no roots, but prints its points here as they come. `Report::write_json` adds
    /// the rest.
    JsonWriter* json = nullptr;
    /// Receives every root and grid.
    std::shared_ptr<RootArrays> arrays;
    /// Receives the results of many fits whose data are arrays.
    const FitArrays* fits = nullptr;
};

struct Task {
    /// Not called before the request has been checked, so that a fault in it never waits for a device.
    std::function<Engine&()> open_engine;
    Problem problem;
    Options options;  ///< The choice of device is left to `open_engine`.
    Observer observer;
    Stop stop;
    Stopwatch clock;
    DataFiles files;          ///< For a fit that does not have its data yet.
    Goal goal = Goal::roots;  ///< `run` settles it, among those that the request serves.

    /// The same task, with its problem made ready for a study along these axes.
    Task along(const std::vector<std::string>& axes) const;
    /// Makes the assumed ranges hold the roots all over a grid of parameter values, and says what they are.
    void widen_along(std::span<const ParameterAxis> axes, int steps);
    void note_assumed_ranges() const;
    /// Passes on the engine's notes.
    Engine& engine() const;
    /// Due also when the time limit has passed, counted from this call.
    Stop limited_stop() const { return options.time_limit ? stop.within(*options.time_limit) : stop; }
    Ending ending(bool finished) const {
        return finished ? Ending::finished : stop.requested() ? Ending::interrupted : Ending::time_limit;
    }
    void note(const std::string& text) const;
    void notes(const std::vector<std::string>& texts) const;
    void progress(const Progress& progress) const;
};

/// What a request found, in words, as JSON and as files. It never changes once it is handed out.
class Report {
public:
    explicit Report(const Task& task)
        : problem(task.problem),
          goal(task.goal),
          seconds(task.clock.seconds()),
          threads(task.options.device.threads) {}
    virtual ~Report() = default;

    virtual std::string text() const = 0;
    /// The members of the object that `--json` prints.
    virtual void write_json(JsonWriter& json) const = 0;
    /// Its main table, if it keeps one.
    virtual void write_csv(const std::string& /*path*/) const {}
    /// The files that the request names, but for those that were streamed during the work.
    virtual void write_files() const {}

    Problem problem;
    Goal goal;
    Ending ending = Ending::finished;
    double seconds;
    int threads;  ///< For writing it; 0 for all cores.
};

/// How a kind of request is offered on the command line.
struct Command {
    std::string_view name;  ///< Several kinds may share a command.
    std::string_view summary;
    std::string_view
        ignores;  ///< Common flags that mean nothing to it, with commas between. Each earns a note.
    std::string_view subject;  ///< What sets it apart from the command's other kinds.
    bool is_light = false;     ///< Opening a GPU would take longer than the work.
};

}  // namespace rootsweep
