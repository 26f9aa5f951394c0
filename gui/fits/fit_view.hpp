#pragma once

#include <QWidget>

class QLabel;

namespace rootsweep::gui {

class FitPlots;
class FitResults;
class Workbench;
class Workspace;

/// All of a fit: its controls, its plots, its estimates and its tables. Of a formula, the table of its
/// minima.
class FitView : public QWidget {
    Q_OBJECT

public:
    FitView(Workbench& workbench, Workspace& workspace);

private:
    void showParts();
    void describe();
    QString headline() const;
    QString caveat() const;

    Workspace& workspace_;
    FitResults* results_;
    FitPlots* plots_;
    QWidget* bar_;
    QWidget* upper_ = nullptr;
    QLabel* headline_;
    QLabel* words_;
};

/// Adds the view, whose tab is there while the text asks for minima.
void addFitView(Workbench& workbench, Workspace& workspace);

}  // namespace rootsweep::gui
