#pragma once

#include "dynamics/census.hpp"

namespace rootsweep {

/// The attractors at one value of a parameter.
struct CensusAt {
    std::size_t point = 0;  ///< The position of its value.
    double value = 0;
    Census census;
    std::vector<int> tracks;  ///< For each attractor, a number that it keeps from value to value.
};

/// A census at each of the values, or at 101 of them. `roots_at(point)` gives the roots that are known there.
/// They come in the order of the values, with gaps after a stop.
std::vector<CensusAt> census_along(
    Engine& engine, const Problem& problem, Options options, int parameter, std::span<const double> values,
    const std::function<std::vector<Root>(std::size_t)>& roots_at,
    const std::function<void(const std::vector<CensusAt>&, double share)>& progress, const Stop& stop);

}  // namespace rootsweep
