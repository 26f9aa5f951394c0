#pragma once

#include "gui/plot/plot_widget.hpp"
#include "study/attractor_scan.hpp"

// How the attractors along a parameter are drawn.

namespace rootsweep::gui {

/// For a diagram of one unknown: the two ends of each cycle's range, and of any irregular attractor's. Of a
/// map or a forced flow, the points that they visit.
std::vector<Series> rangeSeries(std::span<const CensusAt> along, std::size_t unknown);
/// A line for each attractor, and one for the starts that reach none.
std::vector<Series> shareSeries(std::span<const CensusAt> along);
/// Empty without cycles.
std::vector<Series> periodSeries(std::span<const CensusAt> along);

}  // namespace rootsweep::gui
