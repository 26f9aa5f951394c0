#pragma once

#include <memory>

#include "gui/studies/study_view.hpp"
#include "study/root_map.hpp"

namespace rootsweep::gui {

class AxisChooser;

struct MapResult {
    Problem problem;
    RootMap map;
};

/// The number of roots over two parameters. A click sets both.
class MapView : public StudyView {
    Q_OBJECT

public:
    explicit MapView(Workspace& workspace);

    /// Null while there is none.
    const MapResult* result() const { return result_.get(); }

protected:
    void present(const Problem& problem, const StudySettings& settings) override;
    Plan plan(const Problem& problem, const StudySettings& settings) override;
    void clearResult() override;
    PlotWidget::CsvWriter csvWriter() const override;

private:
    class Plot;

    void accept(std::shared_ptr<const MapResult> result, bool isLast);
    void draw();
    void setParametersAt(QPointF point);

    AxisChooser* across_;
    AxisChooser* up_;
    QSpinBox* steps_;
    QCheckBox* stableOnly_;
    Plot* plot_;
    std::shared_ptr<const MapResult> result_;
};

/// "3 roots, 2 stable", or why there is none.
QString cellText(const MapCell& cell, bool hasDynamics);

}  // namespace rootsweep::gui
