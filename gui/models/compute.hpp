#pragma once

#include <QList>
#include <QObject>
#include <QString>

#include <functional>
#include <memory>
#include <mutex>

#include "sweep/engine.hpp"

namespace rootsweep::gui {

class JobRunner;

/// The engine that all background work shares, and the list of that work. It must outlive its JobRunners.
class Compute : public QObject {
    Q_OBJECT

public:
    using EngineFactory = std::function<std::unique_ptr<Engine>(const DeviceChoice&)>;

    explicit Compute(EngineFactory factory = open_engine);

    /// Jobs that start from now on run there.
    void setDevice(const DeviceChoice& choice);
    /// The device in use; its name is empty until the first job has opened it.
    const DeviceInfo& device() const { return device_; }

    /// For worker threads only: the first call opens the device. Throws MachineError.
    std::shared_ptr<Engine> engine();
    /// For worker threads only. Gives up a GPU that failed with `reason`, and says whether the job is worth
    /// another try. `failed` is null if it could not be opened.
    bool fallBack(const Engine* failed, const QString& reason);

    /// The named jobs that are running, the oldest runner first.
    QList<const JobRunner*> activeJobs() const;
    /// No job at all is running or has results on their way.
    bool isIdle() const;
    void stopAll();

signals:
    void deviceChanged();
    /// A job began, ended or made progress.
    void activityChanged();
    void stopRequested();
    /// Something that the user should be told once, such as a move to the CPU.
    void notice(const QString& text);

private:
    friend class JobRunner;

    EngineFactory factory_;
    QList<JobRunner*> runners_;
    DeviceInfo device_;

    // Opening takes long, so it has a lock of its own that the GUI thread never waits for.
    std::mutex opening_;
    std::shared_ptr<Engine> engine_;
    DeviceChoice openedChoice_;
    Backend shownBackend_ = Backend::automatic;

    std::mutex choosing_;
    DeviceChoice choice_;
    bool gpuFailed_ = false;
};

}  // namespace rootsweep::gui
