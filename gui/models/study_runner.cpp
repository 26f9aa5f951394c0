#include "gui/models/study_runner.hpp"

#include "gui/models/document.hpp"
#include "gui/models/scene.hpp"
#include "model/changes.hpp"

namespace rootsweep::gui {
namespace {

/// For this many seconds the old result stays up, so that dragging a slider does not flicker.
constexpr double patience = 0.25;
constexpr int picturesFirstMs = 400;

}  // namespace

StudyRunner::StudyRunner(const Document& document, Compute& compute, QString name)
    : JobRunner(compute, std::move(name)), document_(document) {}

bool StudyRunner::take(const StudyOrder& order) {
    const Problem& problem = *document_.problem();
    const bool holds = taken_ && taken_->request == order.request && taken_->options == document_.options() &&
                       same_meaning(taken_->problem, problem, order.varied);
    taken_ = {order.request, problem, document_.options(), order.turns};
    return !holds;
}

void StudyRunner::run() {
    if (!taken_) return;
    start([this, taken = *taken_](JobContext& job) {
        const auto deliver = [&](const std::shared_ptr<const Report>& report, bool isLast) {
            job.post([this, report, isLast] { emit reported(report, isLast); });
        };
        std::unique_lock<std::mutex> turn;
        if (taken.turns) {
            if (!job.pause(picturesFirstMs)) return;
            turn = std::unique_lock(*taken.turns);
        }
        Task task = job.task(taken.problem, taken.options);
        if (const auto* basins = std::get_if<BasinsRequest>(&taken.request);
            basins != nullptr && !basins->axes.empty())
            task.options.iteration = solverIteration(task.problem, task.options.iteration);
        task.observer.preview = [&](const std::shared_ptr<const Report>& soFar) {
            if (task.clock.seconds() > patience) deliver(soFar, false);
        };
        deliver(rootsweep::run(taken.request, task), true);
    });
}

void StudyRunner::forget() {
    cancel();
    taken_.reset();
}

}  // namespace rootsweep::gui
