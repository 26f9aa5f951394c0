#pragma once

#include "base/text.hpp"
#include "roots/solve.hpp"

// Minima as tables of text, whose first row holds the titles. `exact` is for programs, with every digit.

namespace rootsweep {

/// "certified, on the boundary, as good as 1".
std::string minimum_status_text(const Minimum& minimum);
/// "3 minima: 2 certified, 1 singular".
std::string minima_heading(const System& system, const std::vector<Minimum>& minima);

/// A row for each minimum. It also serves those of equations.
TextRows minima_rows(const System& system, const Summary& summary, bool exact);
/// A row for each unknown of one minimum, with its error, its 95% interval and its correlations.
TextRows estimate_rows(const System& system, const Minimum& minimum, bool exact);
/// "rss 4.286 on 8 degrees of freedom, from 11 points".
std::string goodness_text(const System& system, const Minimum& minimum);

/// The tables of the readable report of a text that asks for minima.
std::string objective_text(const System& system, const Summary& summary);

}  // namespace rootsweep
