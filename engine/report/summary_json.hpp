#pragma once

#include "formats/json.hpp"
#include "report/table.hpp"
#include "roots/solve.hpp"

// Searches as JSON, for every command and for projects. Nothing here evaluates the equations.

namespace rootsweep {

/// A root's "reason". Projects keep it, so its spelling is part of their format.
inline constexpr std::string_view estimate_reason = "an integral could be estimated but not enclosed";
inline constexpr std::string_view edge_reason = "it cannot be told from an edge of the box or of a condition";

/// The columns of what the judge and the search know of each root, but for where it is.
ResultTable verdict_columns(std::size_t size, const Rows<Root>& roots, std::uint64_t uniform_starts);

/// The listed unknowns' names, a complex one once.
Json unknowns_json(const System& system);
Json outcomes_json(const OutcomeCounts& outcomes,
                   std::span<const std::string_view> names = names_of<Outcome>());

/// The members that follow "roots" and "minima". `place` gives the JSON of a point or a box.
Json summary_json(const Summary& summary, const std::function<Json(const Cell&)>& place,
                  std::span<const ConservedQuantity> conserved, double total_seconds);

/// A search's results as a project keeps them, where a point is a flat list of real coordinates.
Json stored_summary(const Summary& summary);
Summary read_stored_summary(const Json& json);

}  // namespace rootsweep
