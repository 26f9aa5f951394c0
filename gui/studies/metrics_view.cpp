#include "gui/studies/metrics_view.hpp"

#include <fmt/core.h>
#include <QBoxLayout>
#include <QGridLayout>
#include <QHeaderView>
#include <QLabel>
#include <QSpinBox>

#include "gui/models/text.hpp"
#include "gui/models/text_table_model.hpp"
#include "gui/models/wording.hpp"
#include "gui/models/workspace.hpp"
#include "gui/shell/theme.hpp"
#include "gui/widgets/controls.hpp"
#include "gui/widgets/table.hpp"

namespace rootsweep::gui {

MetricsView::MetricsView(Workspace& workspace)
    : StudyView(workspace, tr("Measures")),
      shares_(new TextTableModel(this)),
      table_(new Table(tr("Basin shares"), shares_)),
      plot_(new PlotWidget(tr("Uncertainty against distance"))) {
    size_ = bar()->addCount(tr("Pixels a side"), tr("The basin plot's view is swept again at this size"), 16,
                            longest_image_side, &MetricsSettings::size);
    box_ = bar()->addCount(tr("Pixels a box"), tr("The side of the boxes over which the entropy is taken"), 2,
                           64, &MetricsSettings::box);
    bar()->addStretch();
    plot_->setLabels(tr("distance in pixels"), tr("share of pairs in different basins"));
    table_->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);

    auto* body = new QWidget;
    auto* layout = new QVBoxLayout(body);
    layout->setContentsMargins(12, 10, 0, 0);
    layout->setSpacing(10);
    layout->addLayout(makeFigures());
    layout->addWidget(table_, 1);
    layout->addWidget(plot_, 2);
    layout->addStretch();
    setBody(body, plot_);
}

QLayout* MetricsView::makeFigures() {
    const std::array<std::pair<QString, QString>, 4> captions{{
        {tr("Basin entropy"),
         tr("How unsure the outcome is within a box, on average. 0 where basins do not meet")},
        {tr("Boundary entropy"),
         tr("The same over the boxes on a boundary. Above ln 2 = 0.693, the boundary is fractal")},
        {tr("Uncertainty exponent"),
         tr("1 for a smooth boundary, and less for a fractal one, whose dimension is 2 less this")},
        {tr("Wada share"),
         tr("The share of boundary pixels that touch every basin. It tells most with three basins or more")},
    }};
    auto* grid = new QGridLayout;
    grid->setVerticalSpacing(0);
    QFont large = font();
    large.setPointSizeF(1.7 * fontInfo().pointSizeF());
    for (int column = 0; column < std::ssize(captions); ++column) {
        figures_[column] = described(makeLabel(), captions[column].first, captions[column].second);
        figures_[column]->setFont(large);
        figures_[column]->setTextInteractionFlags(Qt::TextSelectableByMouse);
        QLabel* caption = makeLabel(captions[column].first, "muted");
        caption->setToolTip(captions[column].second);
        grid->addWidget(figures_[column], 0, column);
        grid->addWidget(caption, 1, column, Qt::AlignTop);
        grid->setColumnStretch(column, 1);
    }
    return grid;
}

void MetricsView::present(const Problem& /*problem*/) {
    const auto settings = bar()->settings<MetricsSettings>();
    size_->setValue(settings.size);
    box_->setValue(settings.box);
}

StudyOrder MetricsView::order(const Problem& problem) {
    const View view = usableView(problem, document().view());
    const int height = problem.unknown_count() == 1 ? 1 : size_->value();
    return {BasinsRequest{.view = {view.x, view.y, view.slice},
                          .size = fmt::format("{}x{}", size_->value(), height),
                          .metrics = true,
                          .metrics_box = box_->value()}};
}

void MetricsView::accept(const std::shared_ptr<const Report>& report, bool /*isLast*/) {
    report_ = std::static_pointer_cast<const BasinsReport>(report);
    const BasinMetrics metrics = (report_ ? result()->metrics : std::nullopt).value_or(BasinMetrics());
    const std::array values{metrics.entropy, metrics.boundary_entropy, metrics.uncertainty_exponent,
                            metrics.wada};
    for (std::size_t figure = 0; figure < values.size(); ++figure)
        figures_[figure]->setText(values[figure] ? QString::number(*values[figure], 'f', 3) : "–");
    showShares(metrics.shares);
    showUncertainty(metrics);
    if (!report_) return;
    revealResult();
    setStatus(result()->done_share < 1
                  ? tr("Of the top %1 of the picture only.").arg(percentText(result()->done_share))
              : has_dynamics(report_->problem.system()) && result()->iteration.method != Method::flow
                  ? tr("Of the solver's basins, not the flow's: %1.").arg(toQt(report_->region()))
                  : tr("Of %1.").arg(toQt(report_->region())));
    table_->setNote(toQt(report_->region()));
}

void MetricsView::showShares(const std::vector<BasinShare>& shares) {
    shares_->setTable(
        {tr("Basin of"), tr("Share"), tr("95 % interval")}, static_cast<int>(shares.size()),
        [shares, report = report_](int row, int column) {
            const BasinShare& share = shares[row];
            if (column == 0 && report->pictures.front().iteration.method == Method::flow) {
                return share.root == 0 ? tr("no attractor")
                                       : attractorText(report->problem.system(),
                                                       report->census->attractors[share.root - 1]);
            }
            if (column == 0)
                return share.root == 0
                           ? tr("no root")
                           : pointText(report->problem.system(), report->summary.roots[share.root - 1].x);
            const auto percent = [](double value) { return QString::number(100 * value, 'f', 2); };
            return (column == 1 ? percent(share.share) : percent(share.low) + " – " + percent(share.high)) +
                   " %";
        });
    table_->fitHeight();
}

void MetricsView::showUncertainty(const BasinMetrics& metrics) {
    Series measured{.kind = Series::Kind::points, .marker = Marker::ring};
    Series fit{.colour = Theme::current().muted, .style = Qt::DashLine, .width = 1.2};
    for (const Uncertainty& point : metrics.uncertainty) {
        if (point.share > 0) measured.points.emplace_back(point.distance, point.share);
        if (!metrics.uncertainty_exponent) continue;
        fit.points.emplace_back(point.distance, metrics.uncertainty_prefactor *
                                                    std::pow(point.distance, *metrics.uncertainty_exponent));
    }
    plot_->setVisible(measured.points.size() > 1);
    plot_->setSeries({fit, measured});
    const auto [across, up] = plot_->seriesRanges(true, true);
    plot_->setRanges(across, up);
}

void MetricsView::clearResult() {
    accept(nullptr, true);
}

}  // namespace rootsweep::gui
