#pragma once

#include <QWidget>

#include <vector>

class QCheckBox;
class QLabel;
class QLineEdit;
class QMenu;
class QToolButton;
class QVBoxLayout;

namespace rootsweep::gui {

class CoursePlot;
class SettingsBar;
class Workspace;

/// The chosen variables against time: a pane for each with all the trajectories, or one plot of the chosen
/// trajectory.
class TimeView : public QWidget {
    Q_OBJECT

public:
    explicit TimeView(Workspace& workspace);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void fillMenu();
    void readDuration();
    void setPaneCount(std::size_t count);
    void refresh();

    Workspace& workspace_;
    SettingsBar* bar_;
    QToolButton* variables_;
    QMenu* menu_;
    QCheckBox* together_ = nullptr;
    QLineEdit* duration_;
    QLabel* note_;
    QVBoxLayout* stack_ = nullptr;
    std::vector<CoursePlot*> panes_;
};

}  // namespace rootsweep::gui
