#pragma once

#include <memory>

#include "gui/studies/study_view.hpp"

namespace rootsweep::gui {

class AxisChooser;

/// The number of roots over two parameters. A click sets both.
class MapView : public StudyView {
    Q_OBJECT

public:
    explicit MapView(Workspace& workspace);

    /// Null while there is none.
    const MapReport* result() const { return result_.get(); }

protected:
    void present(const Problem& problem) override;
    StudyOrder order(const Problem& problem) override;
    void accept(const std::shared_ptr<const Report>& report, bool isLast) override;
    void clearResult() override;

private:
    class Plot;

    void draw();
    void setParametersAt(QPointF point);

    AxisChooser* across_;
    AxisChooser* up_;
    QSpinBox* steps_;
    QCheckBox* stableOnly_;
    Plot* plot_;
    std::shared_ptr<const MapReport> result_;
};

/// "3 roots, 2 stable", or why there is none.
QString cellText(const MapCell& cell, const PointsReport& report);

}  // namespace rootsweep::gui
