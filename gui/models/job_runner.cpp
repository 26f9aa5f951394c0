#include "gui/models/job_runner.hpp"

#include "base/errors.hpp"
#include "gui/models/compute.hpp"
#include "task/task.hpp"

namespace rootsweep::gui {

Engine& JobContext::engine() {
    if (!engine_) engine_ = runner_.compute_.engine();
    return *engine_;
}

bool JobContext::pause(int milliseconds) const {
    constexpr int stepMs = 4;
    for (int waited = 0; waited < milliseconds && !stop_.requested(); waited += stepMs)
        std::this_thread::sleep_for(std::chrono::milliseconds(stepMs));
    return !stop_.requested();
}

Task JobContext::task(const Problem& problem, const Options& options) {
    const auto progress = [this](const Progress& soFar) {
        reportProgress(soFar.share, QString::fromStdString(soFar.text));
    };
    return {[this]() -> Engine& { return engine(); }, problem, options, {.progress = progress}, stop_};
}

void JobContext::post(std::function<void()> action) const {
    QMetaObject::invokeMethod(
        &runner_,
        [runner = &runner_, generation = generation_, action = std::move(action)] {
            if (generation == runner->generation_) action();
        },
        Qt::QueuedConnection);
}

void JobContext::reportProgress(double share, const QString& detail) const {
    post([runner = &runner_, share, detail] {
        runner->progress_ = share;
        runner->detail_ = detail;
        emit runner->progressChanged(share, detail);
        emit runner->compute_.activityChanged();
    });
}

JobRunner::JobRunner(Compute& compute, QString name) : compute_(compute), name_(std::move(name)) {
    compute_.runners_.append(this);
}

JobRunner::~JobRunner() {
    compute_.runners_.removeOne(this);
    stopper_.request_stop();
}

void JobRunner::start(Work work) {
    stopper_.request_stop();
    ++generation_;
    startAfterCurrent(std::move(work));
}

void JobRunner::startAfterCurrent(Work work) {
    if (stopper_.stop_requested()) stopper_ = {};
    {
        const std::scoped_lock lock(mutex_);
        waiting_ = Pending{std::move(work), generation_, ++lastTicket_, stopper_.get_token()};
    }
    if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& token) { serve(token); });
    wake_.notify_one();
    progress_ = -1;
    detail_.clear();
    setBusy(true);
}

void JobRunner::stop() {
    stopper_.request_stop();
}

void JobRunner::cancel() {
    stop();
    ++generation_;
}

void JobRunner::serve(const std::stop_token& shutdown) {
    for (;;) {
        std::unique_lock lock(mutex_);
        wake_.wait(lock, shutdown, [this] { return waiting_.has_value(); });
        if (shutdown.stop_requested()) return;
        const Pending pending = *std::exchange(waiting_, std::nullopt);
        lock.unlock();

        execute(pending);
        QMetaObject::invokeMethod(
            this,
            [this, ticket = pending.ticket] {
                if (ticket == lastTicket_) setBusy(false);
            },
            Qt::QueuedConnection);
    }
}

void JobRunner::execute(const Pending& pending) {
    for (bool mayRetry = true;; mayRetry = false) {
        JobContext context(*this, pending.generation, Stop(pending.token));
        QString failure;
        try {
            pending.work(context);
            return;
        } catch (const Cancelled&) {
            return;
        } catch (const MachineError& error) {
            failure = QString::fromUtf8(error.what());
            if (mayRetry && compute_.fallBack(context.engine_.get(), failure)) continue;
        } catch (const std::bad_alloc&) {
            failure = tr("There is not enough memory for this.");
        } catch (const std::exception& error) {
            failure = QString::fromUtf8(error.what());
        }
        context.post([this, failure] { emit failed(failure); });
        return;
    }
}

void JobRunner::setBusy(bool busy) {
    if (std::exchange(busy_, busy) == busy) return;
    emit busyChanged(busy);
    emit compute_.activityChanged();
}

}  // namespace rootsweep::gui
