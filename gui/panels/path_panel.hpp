#pragma once

#include <QWidget>

#include "gui/models/text_table_model.hpp"

class QLabel;

namespace rootsweep::gui {

class PathTracer;
class PlotWidget;
class Table;
class Workbench;
class Workspace;

/// The pinned path: how it ended, its residual against the step, and its iterates. It adds its commands to
/// the Run menu, and comes to the front when a path is pinned.
class PathPanel : public QWidget {
    Q_OBJECT

public:
    PathPanel(Workbench& workbench, Workspace& workspace);

private:
    void refresh();

    PathTracer& paths_;
    TextTableModel iterates_;
    QLabel* verdict_;
    PlotWidget* plot_;
    Table* table_;
    QAction* unpin_ = nullptr;
};

}  // namespace rootsweep::gui
