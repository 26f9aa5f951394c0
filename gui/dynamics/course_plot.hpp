#pragma once

#include "gui/plot/navigable_plot.hpp"

namespace rootsweep {
struct Trajectory;
}

namespace rootsweep::gui {

class Workspace;

/// The positions in `value_names` of the variables that the user has chosen for the time course.
std::vector<std::size_t> chosenVariables(const Workspace& workspace, const System& system);

/// Variables against time.
class CoursePlot : public NavigablePlot {
public:
    CoursePlot(const QString& title, Workspace& workspace);

    /// These variables of one trajectory, each in its own colour: the chosen one, or else `other`.
    void showVariables(const std::vector<std::size_t>& variables, const Trajectory* other = nullptr);
    /// One variable of all the trajectories, each in its attractor's colour.
    void showTrajectories(std::size_t variable);

    void print(const PlotLayout& layout, const std::function<void(Printed)>& done) override;

protected:
    void changeEvent(QEvent* event) override;

private:
    /// Makes the series again, in the colours of the current theme.
    void draw();

    Workspace& workspace_;
    std::function<std::vector<Series>()> makeSeries_;
};

/// Under the portrait: the time course from the cursor, or else that of the chosen trajectory.
class CourseStrip : public CoursePlot {
public:
    explicit CourseStrip(Workspace& workspace);

protected:
    void showEvent(QShowEvent* /*event*/) override { refresh(); }

private:
    void refresh();

    Workspace& workspace_;
};

}  // namespace rootsweep::gui
