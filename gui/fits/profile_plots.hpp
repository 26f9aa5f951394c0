#pragma once

#include <QWidget>

#include "gui/fits/models/fit_results.hpp"

class QGridLayout;
class QLabel;
class QPushButton;

namespace rootsweep::gui {

class PlotWidget;
class RootSearch;

/// A pane for each unknown's profile likelihood, which grows as the search walks it. All make one figure.
class ProfilePlots : public QWidget {
    Q_OBJECT

public:
    ProfilePlots(FitResults& results, const RootSearch& search);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void present();
    QString explanation(const Minimum* best, std::size_t profiled) const;

    FitResults& results_;
    const RootSearch& search_;
    QGridLayout* grid_;
    QLabel* words_;
    QPushButton* ask_;
    std::vector<PlotWidget*> panes_;
};

}  // namespace rootsweep::gui
