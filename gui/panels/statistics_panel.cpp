#include "gui/panels/statistics_panel.hpp"

#include <QBoxLayout>
#include <QPainter>

#include "gui/models/text.hpp"
#include "gui/models/wording.hpp"
#include "gui/models/workspace.hpp"
#include "gui/plot/plot_widget.hpp"
#include "gui/shell/theme.hpp"

namespace rootsweep::gui {

constexpr int histogramGrid = 256;

/// One bar, split by outcome, over its key.
class OutcomeBar : public QWidget {
public:
    OutcomeBar() {
        setAccessibleName(tr("Outcomes"));
        setTally({});
    }

    void setTally(const Tally& tally) {
        tally_ = tally;
        keys_.clear();
        QStringList texts;
        for (int index = 0; index < outcome_count; ++index) {
            if (tally.outcomes[index] == 0) continue;
            const auto outcome = static_cast<Outcome>(index);
            texts << percentText(shareOf(outcome)) + ' ' + outcomeText(outcome);
            keys_.emplace_back(outcome, texts.last());
        }
        setAccessibleDescription(texts.join("; "));
        setFixedHeight(lineHeight() * (2 + std::max(1, (static_cast<int>(keys_.size()) + 1) / 2)));
        update();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        const Theme& theme = Theme::current();
        const double line = lineHeight();
        const QRectF area = QRectF(rect()).adjusted(8, 0, -12, 0);
        QPainter painter(this);
        painter.setPen(theme.muted);
        painter.drawText(
            area, tr("The search of the box: %1 starts").arg(countText(static_cast<double>(tally_.starts))));

        QRectF part(area.left(), line + 2, 0, line - 8);
        painter.setPen(theme.text);
        for (int key = 0; key < std::ssize(keys_); ++key) {
            const Outcome outcome = keys_[key].first;
            const QColor colour =
                outcome == Outcome::root ? withAlpha(theme.muted, 110) : QColor(outcome_colour(outcome));
            part = {part.topRight(), QSizeF(area.width() * shareOf(outcome), part.height())};
            painter.fillRect(part, colour);

            const int row = 2 + key / 2;
            const QRectF cell(area.left() + key % 2 * area.width() / 2, row * line, area.width() / 2 - 16,
                              line);
            painter.fillRect(QRectF(cell.left(), cell.center().y() - 5, 10, 10), colour);
            painter.drawText(
                cell.translated(15, 0), Qt::AlignVCenter,
                fontMetrics().elidedText(keys_[key].second, Qt::ElideRight, static_cast<int>(cell.width())));
        }
    }

private:
    int lineHeight() const { return fontMetrics().height() + 3; }
    double shareOf(Outcome outcome) const {
        return static_cast<double>(tally_.outcomes[static_cast<int>(outcome)]) /
               static_cast<double>(tally_.starts);
    }

    Tally tally_;
    std::vector<std::pair<Outcome, QString>> keys_;
};

StatisticsPanel::StatisticsPanel(Workspace& workspace)
    : workspace_(workspace),
      outcomes_(new OutcomeBar),
      iterations_(new PlotWidget(tr("Histogram of iterations"))),
      discoveries_(new PlotWidget(tr("Roots found against starts tried"))),
      counter_(workspace.document, workspace.compute, tr("Counting steps")) {
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    iterations_->hide();
    discoveries_->hide();
    discoveries_->setLabels(tr("starts tried"), tr("roots found"));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 6, 0, 0);
    layout->setSpacing(0);
    layout->addWidget(outcomes_);
    layout->addWidget(iterations_, 1);
    layout->addWidget(discoveries_, 1);
    layout->addStretch();

    connect(&workspace.search, &RootSearch::resultChanged, this, &StatisticsPanel::showSearch);
    connect(&workspace.document, &Document::viewChanged, this, [this] { update(); });
    connect(&counter_, &StudyRunner::reported, this,
            [this](const std::shared_ptr<const Report>& report, bool isLast) {
                if (isLast) showSteps(static_cast<const BasinsReport&>(*report));
            });
    const auto clear = [this] {
        iterations_->setSeries({});
        iterations_->hide();
    };
    connect(&counter_, &JobRunner::failed, this, clear);
    for (const auto signal : {&Document::loaded, &Document::systemReplaced}) {
        connect(&workspace.document, signal, this, [this, clear] {
            counter_.forget();
            clear();
        });
    }
}

void StatisticsPanel::showSearch() {
    const auto& searched = workspace_.search.result();
    Series found{.kind = Series::Kind::steps, .marker = Marker::disc};
    if (searched) {
        const Summary& summary = searched->summary;
        const auto add = [&](std::uint64_t starts, std::size_t roots) {
            found.points.emplace_back(std::max(1.0, static_cast<double>(starts)), static_cast<double>(roots));
        };

        for (const Discovery& discovery : summary.discoveries) add(discovery.starts, discovery.roots);
        add(summary.tally.starts, summary.roots.size());
    }
    outcomes_->setTally(searched ? searched->summary.tally : Tally());
    // Where the first starts found every root, there is no curve to see.
    discoveries_->setVisible(!found.points.empty() && found.points.front().y() != found.points.back().y());
    update();
    discoveries_->setSeries({found});
    const auto ranges = discoveries_->seriesRanges(true);
    discoveries_->setRanges({1, 2 * ranges.first.high, true}, {-0.08 * std::max(ranges.second.high, 2.0),
                                                               1.1 * std::max(ranges.second.high, 2.0)});
}

/// Only a panel that can be seen counts, and only once the picture and the search have had their turn.
void StatisticsPanel::paintEvent(QPaintEvent* /*event*/) {
    if (workspace_.search.isCurrent()) countSteps();
}

void StatisticsPanel::countSteps() {
    const Problem* problem = workspace_.document.problem();
    if (problem == nullptr) return;
    const std::string method = method_name(workspace_.document.options().iteration);
    BasinsRequest request = Comparison{.methods = method, .grid = histogramGrid}.request(
        *problem, usableView(*problem, workspace_.document.view()));
    request.follows_paths = false;
    if (counter_.take({request})) counter_.run();
}

void StatisticsPanel::showSteps(const BasinsReport& report) {
    const MethodFigures& figures = report.pictures.front().figures;
    Series bars{.kind = Series::Kind::bars, .width = 0.85};
    for (std::size_t steps = 0; steps < figures.by_iterations.size(); ++steps) {
        if (figures.by_iterations[steps] > 0)
            bars.points.emplace_back(static_cast<double>(steps),
                                     100 * share_of(figures.by_iterations[steps], figures.starts));
    }
    iterations_->setSeries({bars});
    iterations_->setVisible(bars.points.size() > 1);
    iterations_->setToolTip(plainTip(toQt(report.region())));
    iterations_->setLabels(
        tr("steps to a root, on a grid of %1 over the box").arg(toQt(report.basins.size).replace("x", " × ")),
        tr("% of starts"));
    const auto ranges = iterations_->seriesRanges();
    iterations_->setRanges({0, ranges.first.high}, {0, ranges.second.high});
}

}  // namespace rootsweep::gui
