#pragma once

#include <QWidget>

#include <array>

class QComboBox;
class QLabel;

namespace rootsweep::gui {

class SettingsBar;
class SpacePlot;
class Workspace;

/// The trajectories, attractors and steady states over any three variables, of which the time may be one.
class SpaceView : public QWidget {
    Q_OBJECT

public:
    explicit SpaceView(Workspace& workspace);

protected:
    void showEvent(QShowEvent* /*event*/) override { refresh(); }

private:
    void refresh();

    Workspace& workspace_;
    SettingsBar* bar_;
    std::array<QComboBox*, 3> axes_{};
    QLabel* note_;
    SpacePlot* plot_;
};

}  // namespace rootsweep::gui
