#include "numeric/damped_newton.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/linearization.hpp"

namespace rootsweep {
namespace {

constexpr double least_damping = 1e-9;
/// A step this short that does not gain is rounding error.
constexpr double step_of_noise = 1e-5;
/// So many steps in a row that are cut to less than this are creeping up on a singular Jacobian.
constexpr double creeping = 1e-3;
constexpr int most_creeping_steps = 6;

/// The sizes of a - factor * b, against the scales.
struct Norms {
    Norms(Damping::Vector a, double factor, Damping::Vector b, Damping::Vector scales) {
        for (std::size_t i = 0; i < a.size(); ++i) {
            const double share = std::abs(a[i] - factor * b[i]) / scales[i];
            largest = std::max(largest, share);
            length += share * share;
        }
        length = std::sqrt(length);
    }

    double largest = 0;
    double length = 0;
};

}  // namespace

Outcome damped_newton(ResidualMap& map, std::vector<double>& x, const Damping& damping) {
    std::vector<double> step;
    std::vector<double> next_step;
    std::vector<double> trial(x.size());
    const auto end_with = [&](const std::vector<double>& last) {
        for (std::size_t i = 0; i < x.size(); ++i) x[i] -= last[i];
        if (damping.on_step) damping.on_step(x);
        return Outcome::root;
    };
    std::span<const double> residuals = map.linearize(x);
    if (!std::isfinite(largest_magnitude(residuals))) return Outcome::domain;
    double share = 1;
    for (int count = 0, crept = 0; count < damping.most_steps && !damping.stop.due(); ++count) {
        if (largest_magnitude(residuals) == 0) return Outcome::root;
        step.assign(residuals.begin(), residuals.end());
        if (!map.factor({}) || !map.solve(step, false)) return Outcome::singular;
        const std::vector<double> scales = damping.scales_at(x);
        const Norms size(step, 0, step, scales);
        if (size.largest <= damping.tolerance) return end_with(step);
        const double stretch = damping.stretch ? damping.stretch(x, step) : 1;

        Norms next_size = size;
        for (share = std::min(1.0, 8 * share);; share /= 2) {
            if (share < least_damping || damping.stop.due())
                return damping.stop.due() ? Outcome::limit : Outcome::stalled;
            for (std::size_t i = 0; i < x.size(); ++i) trial[i] = x[i] - share * stretch * step[i];
            residuals = map.linearize(trial);
            next_step.assign(residuals.begin(), residuals.end());
            if (!std::isfinite(largest_magnitude(residuals)) || !map.solve(next_step, false)) continue;
            next_size = Norms(next_step, 0, step, scales);
            if (size.largest < step_of_noise && share == 1 && next_size.length > size.length / 2)
                return end_with(step);
            if (!damping.is_monotone || next_size.length <= (1 - share / 4) * size.length) break;
            // The curvature that this trial shows gives the best share, if it is quadratic.
            const double best =
                share * share * size.length / (2 * Norms(next_step, 1 - share, step, scales).length);
            share = std::clamp(2 * best, share / 4, share);
        }
        x.swap(trial);
        if (damping.on_step) damping.on_step(x);
        if (share == 1 && next_size.largest <= damping.tolerance) return end_with(next_step);
        if (largest_magnitude(x) > 1e100) return Outcome::diverged;
        crept = share < creeping ? crept + 1 : 0;
        if (crept > most_creeping_steps) return Outcome::stalled;
    }
    return Outcome::limit;
}

Damping deflating(const std::vector<std::vector<double>>& known, std::vector<double> widths,
                  std::vector<double> periods) {
    constexpr int most_steps = 50;
    constexpr double repelling_distance = 0.25;
    constexpr double longest_step = 0.25;
    periods.resize(widths.size());
    // With m the product of all (1 + (r/d)^2), Newton's step for m F is that for F over 1 + step . grad(m)/m.
    const auto stretch = [&known, widths = std::move(widths), periods = std::move(periods)](
                             Damping::Vector at, Damping::Vector step) {
        const auto count = static_cast<double>(at.size());
        double slope = 0;
        for (const std::vector<double>& root : known) {
            double square = 0;
            double along = 0;
            for (std::size_t i = 0; i < at.size(); ++i) {
                const double offset = at[i] - root[i];
                const double gap = (periods[i] > 0 ? std::remainder(offset, periods[i]) : offset) / widths[i];
                square += gap * gap / count;
                along += gap * step[i] / widths[i] / count;
            }
            slope -= 2 * along / (square * (1 + square / (repelling_distance * repelling_distance)));
        }
        const double most = longest_step * std::sqrt(count) / Norms(step, 0, step, widths).length;
        return std::clamp(1 / (1 + slope), -most, most);
    };
    return {.most_steps = most_steps, .is_monotone = false, .stretch = stretch};
}

}  // namespace rootsweep
