#pragma once

#include <QWidget>

#include "gui/fits/fit_plot.hpp"

namespace rootsweep::gui {

/// A fit's panes, one above another. Those with the same horizontal axis zoom together, and all make one
/// figure.
class FitPlots : public QWidget {
    Q_OBJECT

public:
    explicit FitPlots(FitResults& results);

    /// What the settings come to for this picture.
    bool hasLogX() const;
    bool hasLogY() const;
    bool isNyquist() const;
    std::size_t unplaced() const { return values_->unplaced(); }
    void setLeavingOut(bool on);

private:
    void present();
    void followZoom(FitPlot* leader);
    bool isBode() const;

    FitResults& results_;
    FitPlot* values_;
    FitPlot* phase_;
    FitPlot* residuals_;
};

}  // namespace rootsweep::gui
