#pragma once

#include <QWidget>

#include <map>
#include <string>
#include <vector>

class QComboBox;
class QLabel;

namespace rootsweep {
struct System;
}

namespace rootsweep::gui {

class NavigablePlot;
class SettingsBar;
class SheetPlots;
class Workspace;

/// For each name that has several indexed elements, such as u for u[1..n]: their positions in `value_names`.
std::map<std::string, std::vector<std::size_t>> arraysOf(const System& system);

/// The selected roots, each as a line through the elements of an indexed name, or as a picture for two
/// indices. For a boundary-value problem, each as a state along the interval.
class ProfileView : public QWidget {
    Q_OBJECT

public:
    explicit ProfileView(Workspace& workspace);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void draw();

    Workspace& workspace_;
    SettingsBar* bar_;
    QComboBox* array_;
    QLabel* note_;
    NavigablePlot* plot_;
    SheetPlots* sheets_;
};

}  // namespace rootsweep::gui
