#include "gui/fits/fit_view.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QSplitter>
#include <QTabWidget>

#include "gui/fits/course_plots.hpp"
#include "gui/fits/estimates_table.hpp"
#include "gui/fits/fit_bar.hpp"
#include "gui/fits/fit_plots.hpp"
#include "gui/fits/fit_tables.hpp"
#include "gui/fits/profile_plots.hpp"
#include "gui/fits/waterfall_plot.hpp"
#include "gui/models/text.hpp"
#include "gui/models/wording.hpp"
#include "gui/models/workspace.hpp"
#include "gui/shell/workbench.hpp"
#include "gui/widgets/controls.hpp"
#include "minima/intervals.hpp"
#include "model/data.hpp"
#include "report/minima_tables.hpp"
#include "report/view.hpp"
#include "task/fits.hpp"

namespace rootsweep::gui {

FitView::FitView(Workbench& workbench, Workspace& workspace)
    : workspace_(workspace),
      results_(new FitResults(workspace)),
      plots_(new FitPlots(*results_)),
      headline_(makeLabel()),
      words_(makeLabel({}, "muted")) {
    setAccessibleName(tr("Fit"));
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    headline_->setObjectName("fit-headline");
    headline_->setStyleSheet("font-weight: bold");
    headline_->setContentsMargins(6, 6, 0, 2);
    words_->setObjectName("fit-words");
    words_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    words_->setContentsMargins(6, 2, 6, 4);

    auto* side = new QWidget;
    auto* estimates = new QVBoxLayout(side);
    estimates->setContentsMargins({});
    estimates->setSpacing(0);
    estimates->addWidget(headline_);
    estimates->addWidget(makeEstimatesTable(*results_), 1);
    auto* upper = described(new QSplitter, tr("Plots and estimates"));
    auto* whole = described(new QSplitter(Qt::Vertical), tr("Plots and tables"));
    upper->addWidget(makePages());
    upper->addWidget(side);
    whole->addWidget(upper);
    whole->addWidget(new FitTables(*results_));
    for (QSplitter* splitter : {upper, whole}) splitter->setChildrenCollapsible(false);
    upper->setStretchFactor(0, 1);
    upper->setSizes(
        {600, fontMetrics().horizontalAdvance("half_life2 0.01234 ± 0.00012 0.01210 to 0.01258 Fix") + 70});
    whole->setSizes({7400, 2600});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(4, 2, 4, 0);
    layout->setSpacing(2);
    layout->addWidget(new FitBar(*results_, *plots_));
    layout->addWidget(whole, 1);
    layout->addWidget(words_);
    // As the last child it outlives the widgets that refer to it.
    results_->setParent(this);

    connect(results_, &FitResults::refused, &workbench, &Workbench::notify);
    connect(results_, &FitResults::choiceChanged, this, &FitView::describe);
    connect(results_, &FitResults::pictureChanged, this, &FitView::describe);
    connect(&workspace.search, &RootSearch::stateChanged, this, &FitView::describe);
    // No picture of basins is in front for the search to wait for.
    connect(&workspace.document, &Document::problemChanged, this, [this] {
        if (isVisible() && workspace_.document.work() == Work::fit) workspace_.search.hurry();
    });
}

QWidget* FitView::makePages() {
    auto* pages = described(new QTabWidget, tr("Fit's plots"));
    pages->setDocumentMode(true);
    pages->addTab(plots_, tr("Curves"));
    pages->addTab(makeObservablePlots(*results_, *plots_), tr("Observables"));
    pages->addTab(makeStatePlots(*results_, *plots_), tr("States"));
    pages->addTab(new ProfilePlots(*results_, workspace_.search), tr("Profiles"));
    pages->addTab(makeWaterfallPlot(*results_), tr("Waterfall"));
    pages->setTabToolTip(static_cast<int>(FitPage::profiles), tr("How far the data bound each unknown"));
    pages->setTabToolTip(static_cast<int>(FitPage::waterfall), tr("The losses at which all starts ended"));
    const auto follow = [this, pages] {
        const Problem* problem = workspace_.document.problem();
        const Objective* objective = problem != nullptr ? problem->system().objective.get() : nullptr;
        const QSignalBlocker notByTheUser(pages);
        for (const FitPage page : {FitPage::observables, FitPage::states}) {
            if (objective != nullptr || !results_->picture())
                pages->setTabVisible(static_cast<int>(page), objective != nullptr && objective->simulation);
        }
        const auto wanted = static_cast<int>(results_->settings().page);
        pages->setCurrentIndex(pages->isTabVisible(wanted) ? wanted : 0);
    };
    follow();
    connect(results_, &FitResults::pictureChanged, pages, follow);
    connect(pages, &QTabWidget::currentChanged, this, [this](int page) {
        results_->change([page](FitSettings& settings) { settings.page = static_cast<FitPage>(page); });
    });
    return pages;
}

void FitView::showEvent(QShowEvent* /*event*/) {
    workspace_.search.hurry();
}

QString FitView::headline() const {
    const auto& found = results_->found();
    const bool isPreview = results_->whole() != nullptr && !workspace_.search.isSettled();
    if (const auto fits = results_->many(); fits && !fits->described.empty() && !isPreview)
        return (results_->whole() != nullptr ? tr("Global fit, at ") : QString()) +
               toQt(fits->kept.front().front() + ": " + fits->kept[results_->groups().front() + 1].front());
    if (!workspace_.search.isSettled()) {
        const Minimum* best = workspace_.search.isCurrent() ? results_->profiled() : nullptr;
        return best != nullptr && !best->profiles.empty() ? tr("Profiling…") : tr("Fitting…");
    }
    if (results_->minimum() == nullptr) return found ? tr("No fit was found") : QString();
    if (results_->chosen() > 0) return tr("Minimum %1").arg(results_->chosen() + 1);
    return found->summary.proof && found->summary.proof->complete ? tr("Best fit, proved")
                                                                  : tr("Best fit found");
}

/// What matters most of the conclusion, whose whole is in the tooltip.
QString FitView::caveat() const {
    const auto& found = results_->found();
    if (!found || !workspace_.search.isCurrent())
        return workspace_.search.isSettled() ? QString() : tr("Searching…");
    const Summary& summary = found->summary;
    if (const auto fits = results_->many()) {
        const bool isGlobal = found->problem.system().objective->shared > 0;
        QString text = isGlobal ? tr("One fit of %1 groups. %2 Select rows to draw them.")
                                      .arg(fits->counts.total())
                                      .arg(conclusionText(summary))
                                : tr("%1 fits, each a local minimum that is not proved to be the best. "
                                     "Select rows to draw them.")
                                      .arg(fits->counts.total());
        if (fits->counts.total() > FitsReport::most_described)
            text += tr(" The first %1 can be drawn.").arg(FitsReport::most_described);
        if (fits->counts.total() >= fits->kept.size())
            text += tr(" The first %1 are listed.").arg(fits->kept.size() - 1);
        return summary.ending == Ending::finished ? text : conclusionText(summary);
    }
    if (summary.minima.empty() || summary.ending != Ending::finished) return conclusionText(summary);
    const Minimum& best = summary.minima.front();
    const auto isRival = [](const Minimum& other) { return other.twin_of == 0 && other.permutation_of != 0; };
    QStringList sentences;
    if (!best.undetermined.empty())
        sentences << tr("The data cannot tell some unknowns apart: fix one, or add data.");
    if (best.on_boundary)
        sentences << tr("It lies at the end of a range, so there may be better values beyond.");
    if (std::ranges::any_of(summary.minima, isRival))
        sentences << tr("Other values fit as well: see Minima.");
    sentences << (summary.proof && summary.proof->complete
                      ? tr("Proved: no fit within the ranges is better.")
                      : tr("The best that was found, which is no proof that none is better."));
    // The table has every profile's interval, so it needs no word of which those are.
    Minimum told = best;
    told.intervals.profiled.clear();
    return sentences.join(' ') +
           withoutFlags(toQt(about_intervals(told, coordinate_names(found->problem.system()), true)));
}

void FitView::describe() {
    const auto& found = results_->found();
    const QString& error = workspace_.search.error();
    headline_->setText(headline());
    QString words = caveat();
    for (const std::string& note :
         found && found->problem.data() ? found->problem.data()->notes : std::vector<std::string>())
        words += ' ' + sentenceOf(toQt(note));
    if (plots_->unplaced() > 0)
        words += tr(" Points at or below zero are fitted, but a log axis cannot show them.");
    words_->setText(error.isEmpty() ? words : sentenceOf(error));
    words_->setToolTip(found ? plainTip(conclusionText(found->summary)) : QString());
    setRole(words_, error.isEmpty() ? "muted" : "error");
}

void addFitView(Workbench& workbench, Workspace& workspace) {
    auto* view = new FitView(workbench, workspace);
    workbench.addView(view, view->accessibleName());
}

}  // namespace rootsweep::gui
