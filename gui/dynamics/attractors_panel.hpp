#pragma once

#include <QWidget>

#include "gui/models/text_table_model.hpp"

class QLabel;

namespace rootsweep::gui {

class Table;
class Workspace;

/// The attractors of the whole box, with their shares of it; or the cycles of a solver, if those are wanted.
class AttractorsPanel : public QWidget {
    Q_OBJECT

public:
    explicit AttractorsPanel(Workspace& workspace);

private:
    void list();
    void summarize();

    Workspace& workspace_;
    TextTableModel attractors_;
    Table* table_;
    QLabel* headline_;
    QLabel* conclusion_;
};

}  // namespace rootsweep::gui
