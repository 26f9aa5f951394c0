#pragma once

#include <QWidget>

#include "gui/models/root_model.hpp"
#include "gui/models/text_table_model.hpp"

class QLabel;
class QProgressBar;
class QSplitter;
class QToolButton;

namespace rootsweep::gui {

class RootFilterBar;
class Table;
class Workbench;
class Workspace;

/// The roots of the whole box, what may be concluded from them, and the proof. It adds its commands to the
/// Run menu.
class RootsPanel : public QWidget {
    Q_OBJECT

public:
    RootsPanel(Workbench& workbench, Workspace& workspace);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void addCommands(Workbench& workbench);
    void layOut();
    void followFilter();
    void fitColumns();
    void shareSelection();
    void followSelection(bool scroll);
    void showArrangement();
    void listOtherPoints();
    void listMinima();
    void summarize();

    Workspace& workspace_;
    RootModel model_;
    TextTableModel others_;
    Table* table_;
    Table* otherTable_;
    RootFilterBar* filterBar_;
    QToolButton* filterButton_;
    QSplitter* splitter_;
    QLabel* headline_;
    QLabel* detail_;
    QLabel* explanation_;
    QToolButton* more_;
    QWidget* beside_ = nullptr;
    QProgressBar* proof_;
    QAction* prove_ = nullptr;
    QAction* slice_ = nullptr;
    bool syncing_ = false;
};

}  // namespace rootsweep::gui
