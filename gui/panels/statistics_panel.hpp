#pragma once

#include <QWidget>

#include "gui/models/study_runner.hpp"

namespace rootsweep::gui {

class OutcomeBar;
class PlotWidget;
class Workspace;

/// How the starts ended, how many steps they took, and how the roots turned up.
class StatisticsPanel : public QWidget {
    Q_OBJECT

public:
    explicit StatisticsPanel(Workspace& workspace);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void showSearch();
    void countSteps();
    void showSteps(const BasinsReport& report);

    Workspace& workspace_;
    OutcomeBar* outcomes_;
    PlotWidget* iterations_;
    PlotWidget* discoveries_;
    StudyRunner counter_;
};

}  // namespace rootsweep::gui
