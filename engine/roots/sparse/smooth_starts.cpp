#include "roots/sparse/smooth_starts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace rootsweep {
namespace {

/// A sum of one to three modes, of height about 1. Sines suit fixed ends, and cosines free ones.
std::vector<double> random_waves(const Family& family, Random& random) {
    constexpr double highest_mode = 16;
    std::vector<double> waves(family.positions.size());
    const double phase = random.below(3) == 0 ? std::numbers::pi / 2 : 0;
    const std::size_t modes = random.below(2) == 0 ? 1 : 2 + random.below(2);
    for (std::size_t mode = 0; mode < modes; ++mode) {
        std::vector<double> wave(waves.size(),
                                 (random.below(2) == 0 ? 1 : -1) * (mode == 0 ? 1 : random.share()));
        for (const std::vector<long long>& indices : family.indices) {
            const auto [low, high] = std::ranges::minmax(indices);
            const double order = std::floor(std::pow(highest_mode, std::pow(random.share(), 1.5)));
            const double step = order * std::numbers::pi / static_cast<double>(high - low + 2);
            for (std::size_t k = 0; k < wave.size(); ++k)
                wave[k] *= std::sin(phase + step * static_cast<double>(indices[k] - low + 1));
        }
        std::ranges::transform(waves, wave, waves.begin(), std::plus());
    }
    return waves;
}

/// `x` moved by a share of the axis, and kept just inside it.
double moved_along(const Axis& axis, double x, double share) {
    constexpr double margin = 1e-3;
    const double own = axis.log ? std::log(std::max(x, axis.low) / axis.low) / std::log(axis.high / axis.low)
                                : (x - axis.low) / (axis.high - axis.low);
    return axis.at(std::clamp(own + share, margin, 1 - margin));
}

}  // namespace

SmoothStarts::SmoothStarts(const Problem& problem)
    : families_(families_of(problem.system())),
      box_(search_box(problem)),
      guess_(starting_point(problem, problem.parameter_values())) {
    const System& system = problem.system();
    if (std::ranges::none_of(std::array{Op::sqrt, Op::log, Op::pow},
                             [&](Op op) { return system.graph.holds(op); }))
        return;
    for (int i = 0; i < problem.unknown_count(); ++i) {
        if (system.unknowns[i].range_is_assumed && guess_[i] >= 0) perhaps_positive_.push_back(i);
    }
}

std::vector<double> SmoothStarts::draw(std::uint64_t seed) const {
    Random random(seed);
    if (random.below(8) == 0) return random.points_in(box_, 1);
    std::vector<double> x = guess_;
    for (const Family& family : families_) {
        if (random.below(3) != 0) continue;
        const double level = random.share();
        for (const int i : family.positions) x[i] = box_[i].at(level);
    }
    x = near(std::move(x), 0.6 * std::exp2(-4 * std::pow(random.share(), 1.5)), ~seed);
    if (random.below(2) == 0) {
        for (const int i : perhaps_positive_) x[i] = std::abs(x[i]);
    }
    return x;
}

std::vector<double> SmoothStarts::near(std::vector<double> x, double height, std::uint64_t seed) const {
    Random random(seed);
    for (const Family& family : families_) {
        for (std::size_t k = 0; const double wave : random_waves(family, random)) {
            const int i = family.positions[k++];
            x[i] = moved_along(box_[i], x[i], height * wave);
        }
    }
    return x;
}

}  // namespace rootsweep
