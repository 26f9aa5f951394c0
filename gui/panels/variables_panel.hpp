#pragma once

#include <QWidget>

#include <vector>

#include "gui/models/declarations.hpp"

class QLabel;
class QTableView;

namespace rootsweep::gui {

class NumberSlider;

/// The parameters with their sliders, and the unknowns with their ranges.
class VariablesPanel : public QWidget {
    Q_OBJECT

public:
    explicit VariablesPanel(Document& document);

private:
    void makeSliders();
    void moveSliders();

    Document& document_;
    ParameterModel parameters_;
    UnknownModel unknowns_;
    QTableView* parameterTable_;
    QLabel* hint_;
    std::vector<NumberSlider*> sliders_;
};

}  // namespace rootsweep::gui
