#pragma once

#include <map>
#include "gui/plot/plot_widget.hpp"
#include "study/attractor_scan.hpp"

// How the attractors along a parameter are drawn.

namespace rootsweep::gui {

struct SearchResult;

/// The colour of each track. One that is an attractor of `found` has that attractor's. `found` may be null.
using TrackColours = std::map<int, int>;
TrackColours trackColours(std::span<const CensusAt> along, int parameter, const SearchResult* found);

/// For a diagram of one unknown: the two ends of each cycle's range, and of any irregular attractor's. Of a
/// map or a forced flow, the points that they visit.
std::vector<Series> rangeSeries(std::span<const CensusAt> along, const TrackColours& colours,
                                std::size_t unknown);
/// A line for each attractor, and one for the starts that reach none.
std::vector<Series> shareSeries(std::span<const CensusAt> along, const TrackColours& colours);
/// Empty without cycles.
std::vector<Series> periodSeries(std::span<const CensusAt> along, const TrackColours& colours);

}  // namespace rootsweep::gui
