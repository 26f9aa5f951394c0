#include "gui/panels/path_panel.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QToolButton>

#include "gui/models/text.hpp"
#include "gui/models/wording.hpp"
#include "gui/models/workspace.hpp"
#include "gui/plot/plot_widget.hpp"
#include "gui/shell/workbench.hpp"
#include "gui/widgets/controls.hpp"
#include "gui/widgets/table.hpp"
#include "report/view.hpp"

namespace rootsweep::gui {
namespace {

/// A path that stalls with its residual down to this share of the first looks like a success.
constexpr double nearMissShare = 1e-9;

QString cellOf(const TraceStep& step, int row, int column) {
    const int unknowns = static_cast<int>(step.x.size());
    if (column == 0) return QString::number(row);
    if (column <= unknowns) return numberText(step.x[column - 1], 10);
    switch (column - unknowns) {
        case 1:
            return numberText(step.residual, 2);
        case 2:
            return row == 0 ? QString() : numberText(step.step_length, 2);
        case 3:
            return step.order ? numberText(*step.order, 3) : QString();
        default:
            return QString::number(column - unknowns == 4 ? step.evaluations : step.jacobians);
    }
}

}  // namespace

PathPanel::PathPanel(Workbench& workbench, Workspace& workspace)
    : paths_(workspace.paths),
      verdict_(makeLabel()),
      plot_(new PlotWidget(tr("Residual against step"))),
      table_(new Table(tr("Iterates"), &iterates_)) {
    PathTracer& paths = workspace.paths;
    workbench.addCommand(Workbench::Menu::run, "trace", tr("&Trace from the Guess"),
                         tr("Start once from the guesses in the text, and pin that path"), tr("Ctrl+T"),
                         [&workspace] {
                             workspace.document.work() == Work::dynamics ? workspace.trajectories.addGuess()
                                                                         : workspace.paths.pinGuess();
                         });
    unpin_ =
        workbench.addCommand(Workbench::Menu::run, "unpin", tr("&Unpin the Path"),
                             tr("Remove the pinned path"), tr("Ctrl+Shift+T"), [&paths] { paths.unpin(); });
    unpin_->setIconText(tr("Unpin"));
    auto* unpin = described(new QToolButton, unpin_->iconText());
    unpin->setDefaultAction(unpin_);

    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    setFocusProxy(table_);
    verdict_->setObjectName("path-verdict");
    auto* bar = new QHBoxLayout;
    bar->setContentsMargins(8, 4, 4, 0);
    bar->addWidget(verdict_, 1);
    bar->addWidget(unpin);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(bar);
    layout->addWidget(plot_, 1);
    layout->addWidget(table_, 1);

    connect(&paths, &PathTracer::pinnedChanged, this, &PathPanel::refresh);
    connect(&paths, &PathTracer::startChosen, this, [this, &workbench] { workbench.reveal(this); });
    connect(&paths, &PathTracer::failed, &workbench, &Workbench::notify);
    refresh();
}

void PathPanel::refresh() {
    const std::shared_ptr<const TraceReport> pinned = paths_.pinned();
    unpin_->setEnabled(pinned != nullptr);
    plot_->setLabels(tr("step"), tr("largest |f|"));
    if (!pinned) {
        verdict_->setText(tr("Click the picture to pin the path from there."));
        plot_->setSeries({});
        plot_->hide();
        return iterates_.setTable({}, {});
    }
    const Trace& trace = pinned->trace;
    const int steps = static_cast<int>(trace.path.size());
    const QString ending = !paths_.isJudged() ? tr("being judged") : outcomeText(trace.outcome);
    verdict_->setText(
        tr("%1: %2 after %3 steps").arg(methodText(trace.iteration), ending).arg(std::max(steps - 1, 0)));

    const auto byResidual = [](const TraceStep& one, const TraceStep& other) {
        return one.residual < other.residual;
    };
    if (paths_.isJudged() && trace.outcome == Outcome::stalled && steps > 0 &&
        std::ranges::min(trace.path, byResidual).residual < nearMissShare * trace.path.front().residual)
        verdict_->setText(
            verdict_->text() +
            tr(". The equations almost hold there, as just past a fold, but high precision finds no root."));

    // An exact zero has no place on a log axis.
    Series residuals{.marker = steps <= 50 ? Marker::disc : Marker::none};
    for (std::size_t step = 0; step < trace.path.size(); ++step) {
        const double residual = trace.path[step].residual;
        if (residual > 0 && std::isfinite(residual))
            residuals.points.emplace_back(static_cast<double>(step), residual);
    }
    plot_->setSeries({residuals});
    plot_->setVisible(residuals.points.size() > 1);
    const auto ranges = plot_->seriesRanges(false, true);
    plot_->setRanges(ranges.first, ranges.second);

    QStringList titles{tr("step")};
    for (const std::string& name : coordinate_names(pinned->problem.system())) titles << toQt(name);
    titles << tr("residual") << tr("step length") << tr("order") << tr("evaluations") << tr("Jacobians");
    iterates_.setTable(titles, steps, [pinned](int row, int column) {
        return cellOf(pinned->trace.path[row], row, column);
    });
    table_->fitColumns();
}

}  // namespace rootsweep::gui
