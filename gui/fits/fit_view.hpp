#pragma once

#include <QWidget>

class QLabel;

namespace rootsweep::gui {

class FitPlots;
class FitResults;
class Workbench;
class Workspace;

/// All of a fit: its controls, its plots, its estimates and its tables.
class FitView : public QWidget {
    Q_OBJECT

public:
    FitView(Workbench& workbench, Workspace& workspace);

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* makePages();
    void describe();
    QString headline() const;
    QString caveat() const;

    Workspace& workspace_;
    FitResults* results_;
    FitPlots* plots_;
    QLabel* headline_;
    QLabel* words_;
};

void addFitView(Workbench& workbench, Workspace& workspace);

}  // namespace rootsweep::gui
