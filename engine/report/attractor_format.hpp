#pragma once

#include <string>

#include "report/root_values.hpp"
#include "study/attractor_scan.hpp"

// Attractors in words and tables. report/attractor_json.hpp has them as JSON.

namespace rootsweep {

/// "steady state", "cycle of period 6.663", "chaos, exponent 0.905".
std::string describe(const Attractor& attractor, DynamicalSystem::Kind kind, int digits = 4);

/// What a start with this outcome did, in a sweep of attractors: "escaped".
std::string_view orbit_phrase(Outcome outcome);

/// The members of each attractor's JSON, at the parameters that `values` has.
ResultTable attractor_columns(const SharedValues& values, const Census& census);
/// The members "attractors", and unless they are a solver's "orbits".
nlohmann::ordered_json census_json(const SharedValues& values, const Census& census);
/// The titles, and a row for each attractor. `exact` is for programs: every digit, and each range in two
/// columns.
TextRows attractor_rows(const SharedValues& values, const Census& census, bool exact);

/// How the starts ended, and what is and is not certain.
std::string census_conclusion(const Census& census);
/// A heading, the table and that conclusion.
std::string census_text(const SharedValues& values, const Census& census);

/// A line for each stretch of values that has the same kinds of attractors.
std::string census_along_text(const std::string& parameter, std::span<const CensusAt> along);
/// A row for each attractor at each value.
void write_census_csv(const std::string& path, const Problem& problem, int parameter,
                      std::span<const CensusAt> along);

}  // namespace rootsweep
