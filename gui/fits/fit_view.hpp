#pragma once

#include <QWidget>

#include <memory>

class QComboBox;
class QLabel;

namespace rootsweep::gui {

class FitPlot;
class MinimaModel;
class Table;
class TextTableModel;
class Workbench;
class Workspace;
struct SearchResult;

/// The minima that the search has found, and for the chosen one its estimates, its curve and its residuals.
/// For many fits, their table.
class FitView : public QWidget {
    Q_OBJECT

public:
    FitView(Workbench& workbench, Workspace& workspace);

private:
    void layOut();
    void followSearch();
    void chooseRow();
    void followSelection();
    void offerColumns();
    void present();

    Workspace& workspace_;
    std::shared_ptr<const SearchResult> found_;
    int chosen_ = 0;

    MinimaModel* minima_;
    TextTableModel* estimates_;
    Table* minimaTable_;
    Table* estimatesTable_;
    QComboBox* line_;
    QComboBox* across_;
    QLabel* headline_;
    QLabel* words_;
    QWidget* plots_;
    FitPlot* curve_;
    FitPlot* residuals_;
};

/// Adds the view, whose tab is there while the text asks for minima.
void addFitView(Workbench& workbench, Workspace& workspace);

}  // namespace rootsweep::gui
