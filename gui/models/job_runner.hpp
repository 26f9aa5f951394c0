#pragma once

#include <QObject>
#include <QString>

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>

#include "base/stop.hpp"

namespace rootsweep {
class Engine;
class Problem;
struct Options;
struct Task;
}  // namespace rootsweep

namespace rootsweep::gui {

class Compute;
class JobRunner;

/// What a job sees on its worker thread.
class JobContext {
public:
    /// The shared engine, opened on first use.
    Engine& engine();
    const Stop& stop() const { return stop_; }
    /// Waits so long. False if the stop came first.
    bool pause(int milliseconds) const;
    /// With this job's engine and stop, and its progress shown in the status bar.
    Task task(const Problem& problem, const Options& options);

    /// Runs `action` on the GUI thread, unless the job has been replaced or cancelled by then.
    /// This is the only place where a job may touch models or widgets.
    void post(std::function<void()> action) const;
    /// `share` is from 0 to 1, or negative when the end is not known. Call it a few times a second.
    void reportProgress(double share, const QString& detail = {}) const;

private:
    friend class JobRunner;
    JobContext(JobRunner& runner, quint64 generation, Stop stop)
        : runner_(runner), generation_(generation), stop_(std::move(stop)) {}

    JobRunner& runner_;
    quint64 generation_;
    Stop stop_;
    std::shared_ptr<Engine> engine_;
};

/// Runs one kind of job on a thread of its own; the latest request wins. A job that a GPU failure ends runs
/// again, from its beginning, on the CPU. The destructor stops the job and waits for it, so declare a runner
/// after all that its jobs use.
class JobRunner : public QObject {
    Q_OBJECT

public:
    using Work = std::function<void(JobContext&)>;

    /// A job with a `name` shows in the status bar, and the Stop button ends it.
    JobRunner(Compute& compute, QString name);
    ~JobRunner() override;

    /// Replaces the current job, whose results are dropped from now on.
    void start(Work work);
    /// Lets the current job end and deliver first. It replaces only a job that is still waiting.
    void startAfterCurrent(Work work);
    /// Asks the job to end early. What it posts still arrives.
    void stop();
    /// Stops the job and drops its results.
    void cancel();

    /// True until all that the job posted has been delivered.
    bool isBusy() const { return busy_; }
    const QString& name() const { return name_; }
    double progress() const { return progress_; }
    const QString& progressDetail() const { return detail_; }

signals:
    void busyChanged(bool busy);
    void progressChanged(double share, const QString& detail);
    /// The job threw; `message` names the cause. A cancelled compile is no failure.
    void failed(const QString& message);

private:
    friend class JobContext;

    struct Pending {
        Work work;
        quint64 generation = 0;
        quint64 ticket = 0;
        std::stop_token token;
    };

    void serve(const std::stop_token& shutdown);
    void execute(const Pending& pending);
    void setBusy(bool busy);

    Compute& compute_;
    QString name_;
    quint64 generation_ = 0;  // Results of older generations are dropped.
    quint64 lastTicket_ = 0;  // The runner is busy until this request has ended.
    std::stop_source stopper_;
    bool busy_ = false;
    double progress_ = -1;
    QString detail_;

    std::mutex mutex_;
    std::condition_variable_any wake_;
    std::optional<Pending> waiting_;
    std::jthread thread_;
};

}  // namespace rootsweep::gui
