#pragma once

#include <QWidget>

#include <vector>

#include "gui/models/declarations.hpp"

class QLabel;
class QTableView;

namespace rootsweep::gui {

class NumberSlider;
class Workspace;

/// The parameters with their sliders, and the unknowns with their ranges.
class VariablesPanel : public QWidget {
    Q_OBJECT

public:
    explicit VariablesPanel(Workspace& workspace);

private:
    void makeSliders();
    void moveSliders();
    void showSlider(int row);
    /// In the selected root or minimum, or else in the best minimum or the only root.
    std::optional<double> foundValue(int unknown) const;

    Workspace& workspace_;
    Document& document_;
    ParameterModel parameters_;
    UnknownModel unknowns_;
    QTableView* parameterTable_;
    QLabel* hint_;
    std::vector<NumberSlider*> sliders_;
};

}  // namespace rootsweep::gui
