#include "gui/studies/metrics_view.hpp"

#include <fmt/core.h>
#include <QBoxLayout>
#include <QGridLayout>
#include <QHeaderView>
#include <QLabel>
#include <QSpinBox>
#include <QTableView>

#include "base/pacer.hpp"
#include "gui/models/text.hpp"
#include "gui/models/text_table_model.hpp"
#include "gui/models/workspace.hpp"
#include "gui/shell/theme.hpp"
#include "gui/widgets/controls.hpp"
#include "io/root_columns.hpp"
#include "io/study_formats.hpp"

namespace rootsweep::gui {
namespace {

QString rootText(const System& system, const Root& root) {
    QStringList parts;
    for (std::size_t position = 0; position < root.x.size(); ++position) {
        const Unknown& unknown = system.unknowns[position];
        if (unknown.part == Part::imaginary) continue;
        std::string value = rounded_text(root.x[position], 5);
        if (unknown.part == Part::real) value = complex_text(value, rounded_text(root.x[position + 1], 5));
        parts << toQt(unknown.name + " = " + value);
    }
    return parts.join(", ");
}

}  // namespace

MetricsView::MetricsView(Workspace& workspace)
    : StudyView(workspace, tr("Measures")),
      shares_(new TextTableModel(this)),
      table_(makeTable(tr("Basin shares"), shares_)),
      plot_(new PlotWidget(tr("Uncertainty against distance"))) {
    size_ =
        addCount(tr("Pixels a side"), tr("The basin plot's view is swept again at this size"), 16,
                 longest_image_side, [](StudySettings& settings, int size) { settings.metrics.size = size; });
    box_ = addCount(tr("Pixels a box"), tr("The side of the boxes over which the entropy is taken"), 2, 64,
                    [](StudySettings& settings, int box) { settings.metrics.box = box; });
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

void MetricsView::present(const Problem& /*problem*/, const StudySettings& settings) {
    size_->setValue(settings.metrics.size);
    box_->setValue(settings.metrics.box);
}

StudyView::Plan MetricsView::plan(const Problem& problem, const StudySettings& /*settings*/) {
    const Scene scene = *workspace().scene({size_->value(), size_->value()});
    const int box = box_->value();
    Plan plan{fmt::format("{} {} {} {} {}", inputsOf(problem, {}), scene.plane.width, box, scene.plane.x_axis,
                          scene.plane.y_axis)};
    for (const Axis& axis : scene.plane.box) plan.inputs += fmt::format(" {} {}", axis.low, axis.high);

    plan.work = [this, scene, box](JobContext& job) {
        const std::uint64_t pixels = std::uint64_t(scene.plane.width) * std::uint64_t(scene.plane.height);
        RootTable table(scene.problem, job.engine().threads());
        BasinMeter meter(scene.plane.width, box);
        const auto deliver = [&](const Tally& tally) {
            const double share = static_cast<double>(tally.starts) / static_cast<double>(pixels);
            job.reportProgress(share);
            job.post([this, result = std::make_shared<const MetricsResult>(MetricsResult{
                                scene.problem, meter.metrics(), table.roots(), share})] { accept(result); });
        };
        const Stopwatch clock;
        Pacer pacer;
        const SweepObserver observer{
            .progress =
                [&](const Tally& tally) {
                    if (clock.seconds() > patience && pacer.due()) deliver(tally);
                },
            .fates = [&](std::uint64_t, std::span<const Fate> fates) { meter.add(fates); }};
        deliver(
            sweep(job.engine(), table, {scene.iteration, scene.plane, {0, pixels}}, observer, job.stop()));
    };
    return plan;
}

void MetricsView::accept(std::shared_ptr<const MetricsResult> result) {
    result_ = std::move(result);
    const BasinMetrics metrics = result_ ? result_->metrics : BasinMetrics();
    const std::array values{metrics.entropy, metrics.boundary_entropy, metrics.uncertainty_exponent,
                            metrics.wada};
    for (std::size_t figure = 0; figure < values.size(); ++figure)
        figures_[figure]->setText(values[figure] ? QString::number(*values[figure], 'f', 3) : "–");
    showShares();
    showUncertainty(metrics);
    if (!result_) return;
    revealResult();
    setStatus(result_->doneShare < 1
                  ? tr("Of the top %1 of the picture only.").arg(percentText(result_->doneShare))
              : has_dynamics(result_->problem.system())
                  ? tr("These measure the solver's basins in the plot's view, not the flow's.")
                  : tr("Of the basins in the plot's view."));
}

void MetricsView::showShares() {
    const std::vector<BasinShare> shares =
        result_ ? numbered_shares(result_->metrics, root_numbers(result_->roots)) : std::vector<BasinShare>();
    shares_->setTable(
        {tr("Basin of"), tr("Share"), tr("95 % interval")}, static_cast<int>(shares.size()),
        [shares, result = result_](int row, int column) {
            const BasinShare& share = shares[row];
            if (column == 0)
                return share.root == 0 ? tr("no root")
                                       : rootText(result->problem.system(), result->roots[share.root - 1]);
            const auto percent = [](double value) { return QString::number(100 * value, 'f', 2); };
            return (column == 1 ? percent(share.share) : percent(share.low) + " – " + percent(share.high)) +
                   " %";
        });
    fitHeightToRows(table_);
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
    plot_->setPlaceholder(result_ && measured.points.empty() ? tr("No boundary is in view") : QString());
    plot_->setSeries({fit, measured});
    const auto [across, up] = plot_->seriesRanges(true, true);
    plot_->setRanges(across, up);
}

void MetricsView::clearResult() {
    accept(nullptr);
}

PlotWidget::CsvWriter MetricsView::csvWriter() const {
    if (!result_) return {};
    return [result = result_](const std::string& path) {
        write_metrics_csv(path, result->metrics, root_numbers(result->roots));
    };
}

}  // namespace rootsweep::gui
