#pragma once

#include "dynamics/attractor_table.hpp"
#include "study/parameter_axis.hpp"

namespace rootsweep {

/// Where some starts went.
struct Census {
    Motion::Kind kind = Motion::Kind::flow;
    std::vector<Attractor> attractors;
    Tally tally;  ///< Its outcomes are those of a sweep of attractors, or for a solver that of roots.
    bool is_stiff = false;
    bool is_full = false;
    bool has_families = false;

    Census() = default;
    Census(const AttractorTable& table, const Tally& counted);

    /// The points that a total moved out of the box are no starts.
    std::uint64_t starts() const;
    double share(const Attractor& attractor) const { return share_of(attractor.hits, starts()); }
};

/// Follows starts from all over the box. `roots` are steady states or fixed points that are known. A stop
/// gives what was counted so far. Throws InputError.
Census take_census(Engine& engine, const Problem& problem, const Options& options,
                   std::span<const Root> roots, const std::function<void(const Census&)>& progress = {},
                   const Stop& stop = {});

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
