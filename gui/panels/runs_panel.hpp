#pragma once

#include <QWidget>

#include <vector>

#include "gui/models/run_model.hpp"

namespace rootsweep::gui {

class CardList;
class Workbench;

/// The kept runs, to name, restore and compare. It adds "Keep This Run" to the Run menu.
class RunsPanel : public QWidget {
    Q_OBJECT

public:
    RunsPanel(Workbench& workbench, Workspace& workspace);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    std::vector<int> selectedRows() const;
    void compare();

    RunModel runs_;
    CardList* cards_;
};

}  // namespace rootsweep::gui
