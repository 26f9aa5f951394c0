#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/stop.hpp"
#include "model/polynomials.hpp"

namespace rootsweep {

/// The exponents of one polynomial's terms, each once.
using Support = std::vector<Exponents>;

/// An edge of each support that lies lowest, once the points are lifted, along one normal.
struct MixedCell {
    std::vector<std::pair<int, int>> edges;  ///< From and to, as positions in each support.
    std::int64_t volume = 0;                 ///< The size of the edges' determinant.
    /// The inverse of the matrix whose rows are the edges, times the volume, column after column.
    std::vector<std::int32_t> adjugate;
    std::vector<double> normal;
    double clearance = 0;  ///< The least height of any other point above its support's edge.
};

struct MixedSubdivision {
    std::vector<std::vector<double>> lifts;  ///< From 0 to 1, for each point.
    std::vector<MixedCell> cells;
    std::uint64_t volume = 0;  ///< The mixed volume of the supports' convex hulls.
};

struct MixedCellLimits {
    double seconds = 0;  ///< Of one core. They are estimated from the work, so that the result repeats.
    double volume = 0;
    int threads = 0;
    Stop stop;
};

/// All the mixed cells for a random lifting. It computes in integers, so none is missed. Nothing comes back
/// if a limit would be passed, or the numbers could overflow.
std::optional<MixedSubdivision> mixed_subdivision(std::span<const Support> supports, std::uint64_t seed,
                                                  const MixedCellLimits& limits);

}  // namespace rootsweep
