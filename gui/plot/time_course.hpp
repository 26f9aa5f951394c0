#pragma once

#include "dynamics/trajectory.hpp"
#include "gui/plot/plot_widget.hpp"

namespace rootsweep::gui {

/// Makes a plot that of the first unknowns against time.
void showTimeCourse(PlotWidget& plot, const System& system, const Trajectory& trajectory);

}  // namespace rootsweep::gui
