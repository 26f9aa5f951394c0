#pragma once

#include <complex>
#include <optional>
#include <string_view>
#include <vector>

#include "arithmetic/bounds.hpp"
#include "sweep/endpoint_table.hpp"

namespace rootsweep {

/// A set that draws in all the starts around it. Only a steady state's place is ever certified.
struct Attractor {
    enum class Kind { point, cycle, other };

    int id = 0;  ///< The order of discovery in its table. Pictures are labelled with it.
    Kind kind = Kind::point;
    std::vector<double> x;  ///< The point, or one on it. Under a forcing, at the start of a period.
    Box range;
    std::uint64_t hits = 0;
    double lyapunov = 0;  ///< The largest exponent, per unit of time or per step.
    double period = 0;    ///< Of a cycle: the least, in time or in steps.
    /// Of a cycle or a map's point, by falling modulus. Without a forcing, a flow's cycle has a 1 first.
    std::vector<std::complex<double>> multipliers;
    std::optional<Status> status;  ///< Of a point that is a root of the equations.
    bool is_in_box = true;         ///< Wholly, and within the conditions.

    /// For drawing, one point after another: a flow's path, and what a map or the start of each period
    /// visits.
    std::vector<double> curve;
    std::vector<double> dots;
};

std::string_view name_of(Attractor::Kind kind);

std::vector<Basin> basins_of(const std::vector<Attractor>& attractors);

/// What became of an orbit, for each Outcome: `captured` by an attractor, `at_rest` on none, `escaped`, or
/// still `undecided`. It is `excluded` if it breaks a condition, or a conservation law's total moves it out
/// of the box.
inline constexpr std::string_view orbit_outcomes[outcome_count] = {
    "captured", "excluded", "at_rest", "escaped", "failed", "left_domain", "undecided"};

}  // namespace rootsweep
