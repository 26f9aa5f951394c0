#include "sweep/region_index.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "numeric/newton.hpp"
#include "numeric/periodic.hpp"

namespace rootsweep {
namespace {

/// Well above the rounding error of a projection.
constexpr int finest_level = -36;

std::uint64_t cell_key(double column, double row) {
    const auto whole = [](double value) {
        return static_cast<std::uint64_t>(static_cast<std::int64_t>(std::floor(value)));
    };
    return whole(column) * 0x9E3779B97F4A7C15U + whole(row);
}

}  // namespace

RegionIndex::RegionIndex(const Problem& problem)
    : unknowns_(problem.system().unknowns),
      weights_{generic_direction(unknowns_.size(), 4), generic_direction(unknowns_.size(), 5)} {
    if (unknowns_.size() == 2) weights_ = {{{1, 0}, {0, 1}}};  // Any other view would crowd the plane.
    for (const Unknown& unknown : unknowns_)
        widths_.push_back(unknown.range.width() > 0 ? unknown.range.width() : 1);
}

RegionIndex::Shadow RegionIndex::project(std::span<const double> point) const {
    constexpr double turn = 2 * std::numbers::pi;
    Shadow shadow{};
    for (std::size_t i = 0; i < point.size(); ++i) {
        // Neither clamping nor the sine stretches a distance, so a region's shadow stays within its extent.
        const double share = (point[i] - unknowns_[i].range.low.value) / widths_[i];
        const double clamped = std::clamp(share, -1e2, 1e2);
        shadow[0] += weights_[0][i] * (unknowns_[i].periodic ? std::sin(turn * share) / turn : clamped);
        shadow[1] += weights_[1][i] * (unknowns_[i].periodic ? std::cos(turn * share) / turn : clamped);
    }
    return shadow;
}

void RegionIndex::add(Region region) {
    double extent = 0;
    for (std::size_t i = 0; i < widths_.size(); ++i) extent += region.radius[i] / widths_[i];
    double reach = 0;  // Of the shadow.
    for (const std::vector<double>& weights : weights_) {
        double sum = 0;
        for (std::size_t i = 0; i < widths_.size(); ++i)
            sum += std::abs(weights[i]) * region.radius[i] / widths_[i];
        reach = std::max(reach, sum);
    }
    // Each level costs a look, and only wide regions can crowd a cell.
    int level = finest_level;
    while (std::ldexp(1.0, level) < 2.5 * reach && level < 24) level += level < -18 ? 3 : 1;
    const Shadow shadow = project(region.centre);
    grids_[level].emplace(cell_key(std::ldexp(shadow[0], -level), std::ldexp(shadow[1], -level)),
                          static_cast<int>(regions_.size()));
    extents_.push_back(extent);
    regions_.push_back(std::move(region));
}

std::vector<int> RegionIndex::holding(std::span<const double> point) const {
    const auto holds = [&](const Region& region) {
        for (std::size_t i = 0; i < point.size(); ++i) {
            if (!(gap_between(unknowns_[i], point[i], region.centre[i]) <= region.radius[i])) return false;
        }
        return true;
    };
    std::vector<int> found;
    const Shadow shadow = project(point);
    for (const auto& [level, grid] : grids_) {
        const double column = std::ldexp(shadow[0], -level) - 0.5;
        const double row = std::ldexp(shadow[1], -level) - 0.5;
        for (int corner = 0; corner < 4; ++corner) {
            const auto [first, last] = grid.equal_range(cell_key(column + (corner & 1), row + (corner >> 1)));
            for (auto entry = first; entry != last; ++entry) {
                if (holds(regions_[entry->second])) found.push_back(entry->second);
            }
        }
    }
    std::sort(found.begin(), found.end(),
              [&](int a, int b) { return std::pair(extents_[a], a) < std::pair(extents_[b], b); });
    return found;
}

std::vector<double> RegionIndex::image_near(std::span<const double> point,
                                            std::span<const double> target) const {
    std::vector<double> image(point.begin(), point.end());
    for (std::size_t i = 0; i < image.size(); ++i)
        image[i] = rootsweep::image_near(unknowns_[i], point[i], target[i]);
    return image;
}

}  // namespace rootsweep
