#pragma once

#include <QWidget>

class QLabel;

namespace rootsweep::gui {

class PlotWidget;
class Table;
class Workspace;

/// Beside the basins of a flow or a map: the attractors of the whole box, and the time course from the cursor
/// or the pinned start. It hides itself beside a solver's basins, unless that solver's cycles are wanted.
class FlowPanel : public QWidget {
    Q_OBJECT

public:
    explicit FlowPanel(Workspace& workspace);

private:
    class Attractors;

    void followMethod();
    void listAttractors();
    void showCourse();

    Workspace& workspace_;
    Attractors* attractors_;
    Table* table_;
    QLabel* conclusion_;
    PlotWidget* course_;
};

}  // namespace rootsweep::gui
