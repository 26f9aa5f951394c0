#include "gui/fits/fit_plots.hpp"

#include <QBoxLayout>

#include "gui/models/root_search.hpp"
#include "gui/models/text.hpp"
#include "report/fit_curve.hpp"

namespace rootsweep::gui {

FitPlots::FitPlots(FitResults& results)
    : results_(results),
      values_(new FitPlot(tr("Data and model"), results)),
      phase_(new FitPlot(tr("Phase"), results)),
      residuals_(new FitPlot(tr("Residuals"), results)) {
    PlotWidget::groupPanes(this, tr("Fit"));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    // On screen the last pane also holds the horizontal axis.
    for (const auto& [plot, share, stretch] :
         {std::tuple{values_, 7, 7}, {phase_, 4, 4}, {residuals_, 2, 3}}) {
        layout->addWidget(plot, stretch);
        plot->setPaneShare(share);
        connect(plot, &FitPlot::navigated, this, [this, leader = plot] { followZoom(leader); });
        plot->setCsvSource([&results]() -> PlotWidget::CsvWriter {
            if (results.many() || results.minimum() == nullptr || !results.found()->problem.data() ||
                !results.found()->problem.system().objective->has_residuals)
                return {};
            return [problem = results.found()->problem, minimum = *results.minimum()](
                       const std::string& path) { write_curve_csv(path, problem, minimum); };
        });
    }
    connect(&results, &FitResults::pictureChanged, this, &FitPlots::present);
    present();
}

bool FitPlots::isNyquist() const {
    return results_.picture() && results_.picture()->isComplex() &&
           results_.settings().complex == ComplexPlot::nyquist;
}

bool FitPlots::isBode() const {
    return results_.picture() && results_.picture()->isComplex() &&
           results_.settings().complex == ComplexPlot::bode;
}

bool FitPlots::hasLogX() const {
    const FitScale scale = results_.settings().x_scale;
    return scale == FitScale::automatic ? results_.picture() && results_.picture()->suitsLogAxis()
                                        : scale == FitScale::log;
}

bool FitPlots::hasLogY() const {
    const FitScale scale = results_.settings().y_scale;
    return !isNyquist() && (scale == FitScale::automatic ? isBode() : scale == FitScale::log);
}

void FitPlots::setLeavingOut(bool on) {
    for (FitPlot* plot : {values_, phase_, residuals_}) plot->setLeavingOut(on);
    present();
}

void FitPlots::present() {
    using Shows = FitPlot::Shows;
    const bool hasResiduals =
        results_.settings().residuals && (!results_.picture() || results_.picture()->hasResiduals());
    phase_->setVisible(isBode());
    residuals_->setVisible(hasResiduals);
    // The residuals of a complex fit also hold a legend.
    qobject_cast<QBoxLayout*>(layout())->setStretchFactor(residuals_, isBode() ? 6 : isNyquist() ? 4 : 3);
    values_->setHorizontalLabelsVisible(isNyquist() || !(isBode() || hasResiduals));
    phase_->setHorizontalLabelsVisible(!hasResiduals);
    values_->setPlaceholder(results_.picture() || results_.error().isEmpty() ? QString()
                                                                             : sentenceOf(results_.error()));
    if (!results_.picture()) {
        for (FitPlot* plot : {values_, phase_, residuals_}) plot->clear();
        return;
    }
    const bool logX = hasLogX();
    values_->present(isNyquist() ? Shows::nyquist
                     : isBode()  ? Shows::magnitude
                                 : Shows::values,
                     logX, hasLogY());
    if (isBode()) phase_->present(Shows::phase, logX, false);
    residuals_->present(Shows::residuals, logX, false);
    followZoom(isNyquist() ? residuals_ : values_);
}

void FitPlots::followZoom(FitPlot* leader) {
    if (isNyquist() && leader == values_) return;
    if (!isNyquist() && leader != values_) values_->followAcross(*leader);
    if (isBode() && leader != phase_) phase_->followAcross(*leader);
    residuals_->followAcross(*leader);
}

}  // namespace rootsweep::gui
