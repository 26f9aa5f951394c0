#pragma once

#include "report/root_values.hpp"
#include "roots/solve.hpp"

namespace rootsweep {

/// "certified, on the boundary, as good as 1".
std::string minimum_status_text(const Minimum& minimum);
using Nouns = std::pair<std::string_view, std::string_view>;
/// "minimum" and "minima", or the same of maxima.
Nouns optimum_nouns(const Objective& objective);
/// "3 minima: 2 certified, 1 singular".
std::string minima_heading(const Objective& objective, const std::vector<Minimum>& minima);

/// All the columns of minima: a fit's, a formula's, or those of equations that cannot all hold.
ResultTable minimum_columns(const SharedValues& values, std::size_t size, const Rows<Minimum>& minima,
                            std::uint64_t uniform_starts);
/// The same for those of one search, with their "number".
ResultTable minimum_columns(const Problem& problem, const Summary& summary);
/// The names of those that JSON has, but for the "enclosure".
inline constexpr std::string_view minimum_members =
    "x, residual, hits, status, value, on_boundary, twin_of, show, rss, dof, errors, intervals, "
    "covariance, correlations, undetermined";
/// The names of those that a table has for this objective, from "x" to the verdict.
std::string minimum_figures(const Objective& objective, ResultTable::Style style);
/// That table for one search.
ResultTable minima_table(const Problem& problem, const Objective& objective, const Summary& summary,
                         ResultTable::Style style);

/// The titles, and a row for each unknown of one minimum, with its error, its 95% interval and its
/// correlations. `exact` is for programs, with every digit.
TextRows estimate_rows(const System& system, const Minimum& minimum, bool exact);
/// "rss 4.286 with 8 degrees of freedom, from 11 points".
std::string goodness_text(const Objective& objective, const Minimum& minimum);

/// The readable tables of a text that asks for minima, and those of equations that cannot all hold.
std::string objective_text(const Problem& problem, const Objective& objective, const Summary& summary);
std::string least_squares_text(const Problem& problem, const Summary& summary);

}  // namespace rootsweep
