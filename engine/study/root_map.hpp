#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "study/parameter_axis.hpp"
#include "study/thorough_search.hpp"

namespace rootsweep {

struct MapCell {
    std::uint32_t roots = 0;
    std::uint32_t stable = 0;
    SetOutcome outcome;
    bool complete = false;  ///< Proved.
};

MapCell cell_of(const PointResult& result);

/// The number of roots over a grid of two parameters.
struct RootMap {
    static constexpr int most_steps = 4096;

    ParameterAxis first;
    ParameterAxis second;
    std::vector<double> first_values;
    std::vector<double> second_values;
    /// The second parameter runs fastest. During the scan or after a stop, only the first cells.
    std::vector<MapCell> cells;
    Assurance assurance;

    std::size_t size() const { return first_values.size() * second_values.size(); }
    bool finished() const { return cells.size() == size(); }
};

/// Both are called on the working thread.
struct MapObserver {
    /// Some ten times a second at most.
    std::function<void(const RootMap&)> progress;
    /// Receives the roots of every cell in order, a band at a time, with the two values of each.
    std::function<void(const ParameterSets&, std::span<const PointResult>)> points;
};

/// Memory does not grow with the roots: the map keeps only their numbers. Throws InputError.
RootMap scan_map(Engine& engine, const Problem& problem, const Options& options, const ParameterAxis& first,
                 const ParameterAxis& second, int steps, const MapObserver& observer = {},
                 const Stop& stop = {});

/// The same for a fit or a formula, whose cells count its minima.
RootMap scan_map_of_minima(Engine& engine, const Problem& problem, const Options& options,
                           const ParameterAxis& first, const ParameterAxis& second, int steps,
                           const MapObserver& observer = {}, const Stop& stop = {});

}  // namespace rootsweep
