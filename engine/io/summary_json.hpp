#pragma once

#include <span>

#include "io/json.hpp"
#include "search/solve.hpp"

namespace rootsweep {

template <>
std::span<const std::string_view> names_of<Ending>();

/// The unknowns' names, a complex one once.
Json unknowns_json(const System& system);
/// A point's coordinates, a complex one as [re, im].
Json point_json(const System& system, std::span<const double> x);
Json outcomes_json(const OutcomeCounts& outcomes);
Json seconds_json(const Tally& tally, double total);
/// [low, high] for each real coordinate.
Json box_json(const Box& box);
Json proof_json(const Proof& proof);

/// A search's results as a project keeps them, with every point a flat list of real coordinates.
Json stored_summary(const Summary& summary);
Summary read_stored_summary(const Json& json);

}  // namespace rootsweep
