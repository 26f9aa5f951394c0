#pragma once

#include "gui/fits/models/fit_results.hpp"
#include "gui/widgets/table.hpp"

namespace rootsweep::gui {

/// The chosen fit's estimates, each with a box that fixes it there, then its `show` values and its goodness.
/// They are rounded to what is known, and a copy has every digit.
Table* makeEstimatesTable(FitResults& results);

}  // namespace rootsweep::gui
