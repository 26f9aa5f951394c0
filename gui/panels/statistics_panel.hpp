#pragma once

#include <QWidget>

namespace rootsweep::gui {

class OutcomeBar;
class PlotWidget;
class Workspace;

/// How the starts ended, how many steps they took, and how the roots turned up.
class StatisticsPanel : public QWidget {
    Q_OBJECT

public:
    explicit StatisticsPanel(Workspace& workspace);

private:
    void showSearch();
    void showPicture();

    Workspace& workspace_;
    OutcomeBar* outcomes_;
    PlotWidget* iterations_;
    PlotWidget* discoveries_;
};

}  // namespace rootsweep::gui
