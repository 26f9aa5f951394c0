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
    "covariance, correlations, undetermined, profiled, show_errors, r_squared, aic, aicc, bic, "
    "permutation_of";
/// Those that it gains where profiles were asked for.
inline constexpr std::string_view profile_members = "profile_intervals, unbounded";
/// Those that end a line of CSV.
inline constexpr std::string_view goodness_figures = "r_squared, aic, aicc, bic, show_errors=error()";
/// The names of those that a table has for this objective, from "x" to the verdict.
std::string minimum_figures(const Objective& objective, ResultTable::Style style);
/// The columns "r_squared", "aic", "aicc" and "bic", and "show_errors".
std::vector<ResultTable::Column> goodness_columns(const System& system, const Rows<Minimum>& minima);

/// A minimum that stands for its permutations too.
struct FoldedMinimum {
    std::size_t position = 0;
    std::size_t orders = 1;
    std::uint64_t hits = 0;
};

std::vector<FoldedMinimum> folded(const std::vector<Minimum>& minima);
/// "certified, in 6 orders".
std::string folded_status_text(const Minimum& minimum, std::size_t orders);
/// That table for one search. For reading, it has a row for each of the `folded` minima.
ResultTable minima_table(const Problem& problem, const Objective& objective, const Summary& summary,
                         ResultTable::Style style);

/// The titles, and a row for each unknown of one minimum, with its error, its 95% interval and its
/// correlations; then one for each `show` value. `exact` is for programs, with every digit.
TextRows estimate_rows(const System& system, const Minimum& minimum, bool exact);
/// "rss 4.286 with 8 degrees of freedom, from 11 points".
std::string goodness_text(const Objective& objective, const Minimum& minimum);
/// That, and a line with R² and the criteria.
std::string best_fit_heading(const Objective& objective, const Minimum& best);
/// With enough digits to show what is missing from 1.
std::string r_squared_text(double r_squared);

/// The readable tables of a text that asks for minima, and those of equations that cannot all hold.
std::string objective_text(const Problem& problem, const Objective& objective, const Summary& summary,
                           bool with_profiles = false);
std::string least_squares_text(const Problem& problem, const Summary& summary);

}  // namespace rootsweep
