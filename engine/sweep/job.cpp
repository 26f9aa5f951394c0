#include "sweep/job.hpp"

#include <cmath>

namespace rootsweep {

double Axis::at(double share) const {
    if (!log) return std::lerp(low, high, share);
    return std::copysign(std::exp(std::lerp(std::log(std::abs(low)), std::log(std::abs(high)), share)), low);
}

std::vector<Axis> search_box(const Problem& problem) {
    std::vector<Axis> box;
    for (const Unknown& unknown : problem.system().unknowns) {
        box.push_back({unknown.range.low.value, unknown.range.high.value, unknown.range.log});
    }
    return box;
}

Starts Starts::sampled(Sampler sampler, std::vector<Axis> box, std::uint64_t seed, std::uint64_t count) {
    const Kind kind = sampler == Sampler::grid     ? Kind::grid
                      : sampler == Sampler::random ? Kind::random
                                                   : Kind::sobol;
    return {.kind = kind, .box = std::move(box), .seed = seed, .grid_points = count};
}

}  // namespace rootsweep
