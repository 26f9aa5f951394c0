#pragma once

#include "gui/fits/models/fit_results.hpp"

class QWidget;

namespace rootsweep::gui {

/// The losses at which all starts ended, in order. Each minimum is a step in its own colour.
QWidget* makeWaterfallPlot(FitResults& results);

}  // namespace rootsweep::gui
