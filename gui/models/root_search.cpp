#include "gui/models/root_search.hpp"

#include <algorithm>

#include "gui/models/compute.hpp"
#include "gui/models/document.hpp"
#include "gui/models/wording.hpp"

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
        findings_.reset();
        schedule();
        emit findingsChanged();
    });
    connect(&compute, &Compute::stopRequested, this, [this] {
        delay_.stop();
        emit stateChanged();
    });
    connect(&runner_, &JobRunner::busyChanged, this, &RootSearch::stateChanged);
    connect(&runner_, &JobRunner::failed, this, [this](const QString& message) { error_ = message; });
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
    if (document_.problem() == nullptr) return;
    runner_.start([this, problem = *document_.problem(), revision = document_.revision(),
                   options = document_.options()](JobContext& job) {
        progress_ = {RootTable(problem, options.device.threads), revision};
        const auto report = [&](const Summary& summary) {
            const auto starts = static_cast<double>(summary.tally.starts);
            job.reportProgress(options.starts ? starts / static_cast<double>(*options.starts) : -1,
                               tr("%1 starts").arg(countText(starts)));
            publish(job, summary, false);
        };
        progress_.summary = solve(job.engine(), *progress_.table, options, report, job.stop());
        publish(job, progress_.summary, true);
    });
    emit stateChanged();
}

void RootSearch::prove() {
    if (document_.problem() == nullptr) return;
    delay_.stop();
    runner_.stop();
    proving_ = true;
    error_.clear();
    runner_.startAfterCurrent([this, problem = *document_.problem(), revision = document_.revision(),
                               options = document_.options()](JobContext& job) {
        if (!progress_.table || progress_.revision != revision)
            progress_ = {RootTable(problem, options.device.threads), revision};
        const auto report = [&](const Proof& proof, bool final) {
            Summary& summary = progress_.summary;
            summary.roots = progress_.table->roots();
            summary.proof = proof;
            publish(job, summary, final);
        };
        const auto progress = [&](const Proof& proof) {
            job.reportProgress(proof.cleared_share, tr("proving"));
            report(proof, false);
        };
        job.reportProgress(0, tr("proving"));
        const Stop stop = job.stop().within(options.time_limit.value_or(HUGE_VAL));
        report(rootsweep::prove(job.engine(), *progress_.table, progress, stop), true);
    });
    emit stateChanged();
}

void RootSearch::publish(JobContext& job, const Summary& summary, bool final) {
    const Problem& problem = progress_.table->problem();
    auto findings = std::make_shared<Findings>(Findings{problem, progress_.revision, summary});
    findings->colours = colours_.assign(findings->revision, problem, summary.roots);
    findings->marks = marksOf(problem, summary.roots, findings->colours);
    findings->final = final;
    // The status bar tells about the device.
    std::erase_if(findings->summary.notes, [&](const std::string& note) {
        return std::ranges::count(job.engine().notes(), note) > 0;
    });
    job.post([this, findings] {
        findings_ = findings;
        current_ = true;
        emit findingsChanged();
        emit stateChanged();
    });
}

}  // namespace rootsweep::gui
