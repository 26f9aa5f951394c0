#pragma once

#include <string>
#include <vector>

#include "io/colour.hpp"
#include "io/json.hpp"
#include "io/view.hpp"
#include "study/diagram.hpp"
#include "study/metrics.hpp"
#include "study/root_map.hpp"
#include "study/settings.hpp"

namespace rootsweep {

/// The starts of `scan_basins`: `length` of them along the view's x axis, with the other unknowns on its
/// slice.
Starts line_starts(const Problem& problem, View view, int length);

/// From a project's `studies`. A member that is absent or malformed keeps its default.
StudySettings read_study_settings(const Json& studies);
/// `studies` with these settings, and with the members that this release does not know.
Json with_study_settings(const Json& studies, const StudySettings& settings);

/// The members "stability", "shape" and "eigenvalues".
void add_spectrum(Json& root, const Spectrum& spectrum);
Json events_json(const System& system, const std::vector<Event>& events);
Json branches_json(const Diagram& diagram);
/// `numbers` is each root's number from 1, by its id; a root beyond them has its id plus 1.
Json metrics_json(const BasinMetrics& metrics, const std::vector<int>& numbers);
/// The number of each of the sorted roots, from 1, by its id.
std::vector<int> root_numbers(const std::vector<Root>& roots);
/// The shares in order, with a root's number in place of its id. That of no root comes last, as 0.
std::vector<BasinShare> numbered_shares(const BasinMetrics& metrics, const std::vector<int>& numbers);

/// A line for each root at each value, or one that says why there is none.
void write_diagram_csv(const std::string& path, const Problem& problem, const Diagram& diagram);
void write_events_csv(const std::string& path, const Problem& problem, const Diagram& diagram);
/// A line for each cell.
void write_map_csv(const std::string& path, const System& system, const RootMap& map);
/// A line for each figure.
void write_metrics_csv(const std::string& path, const BasinMetrics& metrics, const std::vector<int>& numbers);

/// A map's colour for a number of roots.
Rgb count_colour(std::uint32_t count);
/// For a cell with a curve of solutions.
inline constexpr Rgb non_isolated_colour = 0xff202020;
/// A pixel a cell, row by row from the top, with the first parameter across. Cells not yet done are 0.
std::vector<Rgb> map_pixels(const RootMap& map, bool stable_only);

}  // namespace rootsweep
