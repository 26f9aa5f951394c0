#include "gui/models/path_tracer.hpp"

#include "gui/models/document.hpp"
#include "gui/models/scene.hpp"
#include "task/request.hpp"

namespace rootsweep::gui {

PathTracer::PathTracer(Document& document, Compute& compute)
    : document_(document), hoverRunner_(compute, {}), pinRunner_(compute, tr("Tracing")) {
    const auto follow = [this] {
        endHover();
        tracePinned();
    };
    connect(&document, &Document::problemChanged, this, follow);
    connect(&document, &Document::optionsChanged, this, follow);
    connect(&pinRunner_, &JobRunner::failed, this, [this](const QString& message) {
        unpin();
        emit failed(message);
    });
}

void PathTracer::hover(std::vector<double> start, const Iteration& iteration) {
    if (document_.problem() == nullptr || std::ssize(start) != document_.problem()->unknown_count()) return;
    if (document_.problem()->system().objective) return;
    hoverRunner_.startAfterCurrent(
        [this, problem = *document_.problem(), iteration, start = std::move(start)](JobContext& job) {
            if (job.stop().due()) return;
            job.post([this, steps = trace_path(problem, iteration, start)] {
                hovered_ = steps;
                emit hoveredChanged();
            });
        });
}

void PathTracer::endHover() {
    hoverRunner_.cancel();
    if (hovered_.empty()) return;
    hovered_.clear();
    emit hoveredChanged();
}

void PathTracer::pin(std::vector<double> start, const std::optional<Iteration>& iteration) {
    start_ = std::move(start);
    fromGuess_ = false;
    iteration_ = iteration;
    tracePinned();
    emit startChosen();
}

void PathTracer::pinGuess() {
    fromGuess_ = true;
    iteration_.reset();
    tracePinned();
    emit startChosen();
}

void PathTracer::unpin() {
    pinRunner_.cancel();
    start_.clear();
    fromGuess_ = false;
    if (!pinned_) return;
    pinned_.reset();
    emit pinnedChanged();
}

void PathTracer::tracePinned() {
    const Problem* problem = document_.problem();
    if (problem != nullptr && problem->system().objective) return unpin();
    if (document_.work() == Work::dynamics && !iteration_) return unpin();
    if (problem != nullptr && fromGuess_) start_ = starting_point(*problem, problem->parameter_values());
    if (problem == nullptr || std::ssize(start_) != problem->unknown_count()) return unpin();

    Options options{.iteration = iteration_.value_or(document_.options().iteration)};
    if (!fromGuess_) options.iteration = pictureIteration(*problem, options.iteration);
    pinRunner_.start([this, problem = *problem, options, start = start_](JobContext& job) {
        const auto publish = [&](const std::shared_ptr<const Report>& report, bool judged) {
            job.post([this, report, judged] {
                pinned_ = std::dynamic_pointer_cast<const TraceReport>(report);
                judged_ = judged;
                emit pinnedChanged();
            });
        };
        Task task = job.task(problem, options);
        task.observer.preview = [&](const std::shared_ptr<const Report>& report) { publish(report, false); };
        publish(run(TraceRequest{.start = start}, task), true);
    });
}

}  // namespace rootsweep::gui
