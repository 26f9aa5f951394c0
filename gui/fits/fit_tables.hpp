#pragma once

#include <QTabWidget>

#include "gui/fits/models/fit_results.hpp"

class QLabel;

namespace rootsweep::gui {

class PointsModel;
class SwatchModel;
class Table;
class TextTableModel;

/// The tables under a fit: its minima or its groups, its data, its correlations, and the kept fits beside it.
class FitTables : public QTabWidget {
    Q_OBJECT

public:
    explicit FitTables(FitResults& results);

private:
    QWidget* makeComparisonPage();
    void listMinima();
    void listGroups();
    void listCorrelations();
    void listKeptFits();
    void showChoice();
    void chooseRows();

    FitResults& results_;
    std::vector<std::size_t> positions_;  // Of the minimum in each row.
    bool isFilling_ = false;
    SwatchModel* minima_;
    PointsModel* points_;
    TextTableModel* correlations_;
    TextTableModel* keptFits_;
    Table* minimaTable_;
    Table* pointsTable_;
    Table* correlationsTable_;
    Table* keptFitsTable_;
    QLabel* advice_;
};

}  // namespace rootsweep::gui
