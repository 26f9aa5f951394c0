#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "model/problem.hpp"
#include "sweep/region.hpp"

namespace rootsweep {

/// Regions, and a way to find those that hold a point in a time that hardly grows with their number. Points
/// are projected on a plane in general position, which has one hashed grid for each size of region.
class RegionIndex {
public:
    explicit RegionIndex(const Problem& problem);

    void add(Region region);
    const std::vector<Region>& regions() const { return regions_; }

    /// The positions of the regions that hold the point, modulo any periods, smallest region first.
    std::vector<int> holding(std::span<const double> point) const;

    /// `point`, moved by whole periods to lie nearest to `target`.
    std::vector<double> image_near(std::span<const double> point, std::span<const double> target) const;

private:
    using Shadow = std::array<double, 2>;
    using Grid = std::unordered_multimap<std::uint64_t, int>;

    Shadow project(std::span<const double> point) const;

    const std::vector<Unknown>& unknowns_;
    std::vector<double> widths_;
    std::array<std::vector<double>, 2> weights_;
    std::vector<Region> regions_;
    std::vector<double> extents_;  // Of each region's shadow.
    std::map<int, Grid> grids_;    // By log2 of the size of a cell.
};

}  // namespace rootsweep
