#include "gui/models/root_search.hpp"

#include <algorithm>

#include "gui/models/compute.hpp"
#include "gui/models/document.hpp"
#include "gui/models/solution_curves.hpp"
#include "gui/models/text.hpp"
#include "task/request.hpp"

namespace rootsweep::gui {
namespace {

constexpr int longestDelayMs = 400;

}  // namespace

RootSearch::RootSearch(Document& document, Compute& compute, RootColours& colours)
    : document_(document), colours_(colours), runner_(compute, tr("Searching")) {
    delay_.setSingleShot(true);
    connect(&delay_, &QTimer::timeout, this, &RootSearch::restart);
    connect(&document, &Document::problemChanged, this, &RootSearch::schedule);
    connect(&document, &Document::optionsChanged, this, &RootSearch::schedule);
    connect(&document, &Document::loaded, this, [this] {
        result_.reset();
        schedule();
        emit resultChanged();
    });
    connect(&compute, &Compute::stopRequested, this, [this] {
        delay_.stop();
        emit stateChanged();
    });
    connect(&runner_, &JobRunner::busyChanged, this, &RootSearch::stateChanged);
    connect(&runner_, &JobRunner::failed, this,
            [this](const QString& message) { error_ = withoutFlags(message); });
}

void RootSearch::schedule() {
    runner_.cancel();
    current_ = false;
    proving_ = false;
    error_.clear();
    delay_.start(longestDelayMs);
    emit stateChanged();
}

void RootSearch::hurry() {
    if (delay_.isActive()) restart();
}

void RootSearch::restart() {
    delay_.stop();
    proving_ = false;
    error_.clear();
    if (document_.problem() != nullptr) runner_.start(work(false));
    emit stateChanged();
}

void RootSearch::prove() {
    if (document_.problem() == nullptr) return;
    delay_.stop();
    runner_.stop();
    proving_ = true;
    error_.clear();
    runner_.startAfterCurrent(work(true));
    emit stateChanged();
}

JobRunner::Work RootSearch::work(bool proves) {
    return [this, proves, problem = *document_.problem(), revision = document_.revision(),
            options = document_.options(), files = document_.validSetup().files](JobContext& job) {
        const auto publish = [&](const std::shared_ptr<const Report>& report, bool final) {
            auto found = std::make_shared<SearchResult>(
                SearchResult{std::static_pointer_cast<const SolveReport>(report), revision});
            std::vector<Basin> roots = basins_of(found->summary.roots);
            // The minima of a fit have colours as roots do, by their positions.
            for (const Minimum& minimum :
                 report->goal == Goal::minima ? found->summary.minima : std::vector<Minimum>())
                roots.push_back({static_cast<int>(roots.size()), minimum.x, minimum.hits, minimum.status});
            found->colours = colours_.assign(revision, problem, roots);
            found->marks = marksOf(problem, roots, found->colours);
            if (const std::optional<Census>& census = found->report->census;
                census && report->goal == Goal::attractors)
                found->attractorColours = colours_.assign(revision, problem, basinsOf(census->attractors));
            found->final = final;
            if (final) found->curves = solutionCurves(report->problem, found->summary.solution_sets);
            job.post([this, found] {
                result_ = found;
                current_ = true;
                emit resultChanged();
                emit stateChanged();
            });
            return found;
        };
        Task task = job.task(problem, options);
        task.files = files;
        task.observer.preview = [&](const std::shared_ptr<const Report>& report) { publish(report, false); };
        if (!proves || (ended_ && ended_->revision != revision)) ended_.reset();
        const Request request = proves ? Request(ProveRequest{ended_ ? ended_->report : nullptr})
                                       : SolveRequest{.is_for_plots = workOf(problem.system()) == Work::fit};
        ended_ = publish(run(request, task), true);
    };
}

}  // namespace rootsweep::gui
