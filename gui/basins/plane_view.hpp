#pragma once

#include <QWidget>

#include <memory>

class QLabel;

namespace rootsweep::gui {

class AxisChooser;
class BasinPlot;
class BasinRenderer;
class MethodChooser;
class SettingsBar;
class Workspace;

/// A parameter plane, beside the basins at the parameters' present values. A click in the plane sets those.
class PlaneView : public QWidget {
    Q_OBJECT

public:
    explicit PlaneView(Workspace& workspace);
    ~PlaneView() override;

    /// Draws the plane afresh.
    void restart();
    /// Why there is no plane; empty when there is one.
    const QString& fault() const { return fault_; }

protected:
    void showEvent(QShowEvent* event) override;

private:
    class Plot;

    void refresh();
    void setParametersAt(QPointF point);
    void keepVisibleRange();

    Workspace& workspace_;
    SettingsBar* bar_;
    AxisChooser* across_;
    AxisChooser* up_;
    QLabel* status_;
    MethodChooser* method_ = nullptr;
    BasinPlot* basins_ = nullptr;
    std::unique_ptr<BasinRenderer> renderer_;
    std::unique_ptr<Plot> plot_;
    QString fault_;
};

}  // namespace rootsweep::gui
