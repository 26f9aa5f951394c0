#pragma once

#include <array>
#include <memory>

#include "gui/studies/study_view.hpp"
#include "study/cycle.hpp"

class QComboBox;

namespace rootsweep::gui {

class AxisChooser;
class DiagramPlot;
class Table;
class TextTableModel;
struct DiagramResult;

/// Every root as one parameter varies. A click sets the parameter, and one on a cycle shows its orbit.
class DiagramView : public StudyView {
    Q_OBJECT

public:
    explicit DiagramView(Workspace& workspace);

    /// Draws the solver's basins behind the branches from now on.
    void showBasins();
    /// Null while there is none.
    const DiagramResult* result() const { return result_.get(); }

protected:
    void present(const Problem& problem) override;
    StudyOrder order(const Problem& problem) override;
    void accept(const std::shared_ptr<const Report>& report, bool isLast) override;
    void clearResult() override;

private:
    void makeFoot();
    void addPlotActions();
    void draw();
    void alignStrips();
    void setParameterAt(QPointF point);
    void goTo(const Event& event);
    void listEvents();
    void showOrbit();

    AxisChooser* axis_;
    QComboBox* vertical_;
    QSpinBox* steps_;
    QCheckBox* fromGuess_;
    QCheckBox* basins_;
    QCheckBox* cycles_;
    std::optional<Cycle> chosenCycle_;
    QWidget* foot_;  // The events, and beside them the chosen cycle or a hint.
    QWidget* orbitHint_;
    QWidget* orbitPanes_;
    std::array<PlotWidget*, 2> orbits_;  // Against the time, and in a plane.
    DiagramPlot* plot_;
    PlotWidget* shares_;
    PlotWidget* periods_;
    TextTableModel* events_;
    Table* table_;
    std::shared_ptr<const DiagramResult> result_;
};

}  // namespace rootsweep::gui
