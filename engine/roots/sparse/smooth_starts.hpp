#pragma once

#include "model/families.hpp"
#include "search/random.hpp"

namespace rootsweep {

/// Starts for a large system. Independent random values are noise at the scale of the grid, which any
/// diffusion flattens in one step, so nearly all of them reach the same root. Here each family gets a few low
/// modes over its indices. A start depends only on its seed.
class SmoothStarts {
public:
    explicit SmoothStarts(const Problem& problem);

    /// About the guess, or about a random level. One in eight is rough after all.
    std::vector<double> draw(std::uint64_t seed) const;
    /// With waves of this height, as a share of the ranges.
    std::vector<double> near(std::vector<double> x, double height, std::uint64_t seed) const;

private:
    std::vector<Family> families_;
    std::vector<Axis> box_;
    std::vector<double> guess_;
    /// Those with no range, beside roots or logarithms. A start of mixed signs would seldom be in the domain.
    std::vector<int> perhaps_positive_;
};

}  // namespace rootsweep
