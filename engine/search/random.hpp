#pragma once

#include <random>

#include "sweep/job.hpp"

namespace rootsweep {

/// Points, one after another.
using Points = std::vector<double>;

/// A search's one source of chance. A seed gives the same numbers on every platform, which the standard
/// library's distributions do not.
class Random {
public:
    explicit Random(std::uint64_t seed) : bits_(seed) {}

    /// From 0 up to 1.
    double share() { return static_cast<double>(bits_() >> 11) * 0x1p-53; }
    std::size_t below(std::size_t count) { return bits_() % count; }

    Points points_in(std::span<const Axis> box, std::size_t count) {
        Points points;
        points.reserve(count * box.size());
        for (std::size_t k = 0; k < count; ++k) {
            for (const Axis& axis : box) points.push_back(axis.at(share()));
        }
        return points;
    }

private:
    std::mt19937_64 bits_;
};

}  // namespace rootsweep
