#pragma once

#include <QWidget>

namespace rootsweep::gui {

class Table;
class Workbench;
class Workspace;

/// The start of each trajectory, which can be typed, and where it ends. It adds its command to the Run menu.
class TrajectoriesPanel : public QWidget {
    Q_OBJECT

public:
    TrajectoriesPanel(Workbench& workbench, Workspace& workspace);

private:
    class Model;

    void removeSelected();

    Workspace& workspace_;
    Model* model_;
    Table* table_;
};

}  // namespace rootsweep::gui
