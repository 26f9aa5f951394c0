#include "gui/models/compute.hpp"

#include <algorithm>

#include "gui/models/job_runner.hpp"

namespace rootsweep::gui {

Compute::Compute(EngineFactory factory) : factory_(std::move(factory)) {}

void Compute::setDevice(const DeviceChoice& choice) {
    const std::scoped_lock lock(choosing_);
    if (choice == choice_) return;
    choice_ = choice;
    gpuFailed_ = false;
}

std::shared_ptr<Engine> Compute::engine() {
    const std::scoped_lock opening(opening_);
    DeviceChoice wanted;
    {
        const std::scoped_lock lock(choosing_);
        wanted = gpuFailed_ ? DeviceChoice{.backend = Backend::cpu, .threads = choice_.threads} : choice_;
    }
    if (engine_ && wanted == openedChoice_) {
        // An engine leaves a GPU that fails by itself.
        if (engine_->device().info().backend == shownBackend_) return engine_;
        QMetaObject::invokeMethod(
            this, [this, text = QString::fromStdString(engine_->notes().back())] { emit notice(text); },
            Qt::QueuedConnection);
    } else {
        engine_ = factory_(wanted);
        openedChoice_ = wanted;
    }
    DeviceInfo info = engine_->device().info();
    shownBackend_ = info.backend;
    if (info.advice.empty() && !engine_->notes().empty()) info.advice = engine_->notes().back();
    QMetaObject::invokeMethod(
        this,
        [this, info] {
            device_ = info;
            emit deviceChanged();
        },
        Qt::QueuedConnection);
    return engine_;
}

bool Compute::fallBack(const Engine* failed, const QString& reason) {
    const std::scoped_lock lock(opening_, choosing_);
    // Another job met the same failure first.
    if (failed != nullptr && failed != engine_.get()) return true;

    const bool onGpu = failed != nullptr ? engine_->device().info().backend == Backend::cuda
                                         : choice_.backend != Backend::cpu;
    if (!onGpu) return false;
    if (!std::exchange(gpuFailed_, true)) {
        const QString text = tr("The GPU cannot be used, so the work has moved to the CPU: %1").arg(reason);
        QMetaObject::invokeMethod(
            this, [this, text] { emit notice(text); }, Qt::QueuedConnection);
    }
    return true;
}

QList<const JobRunner*> Compute::activeJobs() const {
    QList<const JobRunner*> active;
    for (const JobRunner* runner : runners_) {
        if (runner->isBusy() && !runner->name().isEmpty()) active.append(runner);
    }
    return active;
}

bool Compute::isIdle() const {
    return std::ranges::none_of(runners_, &JobRunner::isBusy);
}

void Compute::stopAll() {
    for (JobRunner* runner : runners_) {
        if (!runner->name().isEmpty()) runner->stop();
    }
    emit stopRequested();
}

}  // namespace rootsweep::gui
