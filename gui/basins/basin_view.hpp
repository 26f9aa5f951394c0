#pragma once

#include <QWidget>

#include "report/view.hpp"

class QCheckBox;
class QComboBox;
class QToolButton;

namespace rootsweep::gui {

class BasinPlot;
class Workbench;
class Workspace;

/// The main basin plot with its controls and legend; of a flow or a map, the portrait over a time course.
/// It adds its commands to the View menu.
class BasinView : public QWidget {
    Q_OBJECT

public:
    BasinView(Workbench& workbench, Workspace& workspace);

    BasinPlot* plot() const { return plot_; }

private:
    QWidget* makeBar(Workbench& workbench);
    QAction* addOverlay(Workbench& workbench, bool Overlays::*overlay, const QString& id, const QString& text,
                        const QString& tip, const QKeySequence& shortcut);
    void refresh();
    void chooseAxis(ViewAxis View::*axis, ViewAxis View::*other, const QString& name);

    Workspace& workspace_;
    BasinPlot* plot_;
    QComboBox* colouring_ = nullptr;
    QComboBox* across_ = nullptr;
    QComboBox* up_ = nullptr;
    QWidget* axes_ = nullptr;
    QWidget* method_ = nullptr;
    QCheckBox* tint_ = nullptr;
    QWidget* clear_ = nullptr;
    QWidget* course_;
    QAction* curves_ = nullptr;
    QToolButton* solver_ = nullptr;
    QAction* portrait_ = nullptr;
};

}  // namespace rootsweep::gui
