#include "minima/probe.hpp"

#include <cmath>

#include "numeric/newton.hpp"

namespace rootsweep {
namespace {

/// Infinite against a condition. The point is moved into the box.
Probe vertex_at(const Summation& sums, std::vector<double> x) {
    for (std::size_t i = 0; i < x.size(); ++i) {
        const Unknown& unknown = sums.problem().system().unknowns[i];
        if (unknown.is_bounded()) x[i] = std::clamp(x[i], unknown.range.low.value, unknown.range.high.value);
    }
    const Objective& objective = sums.objective();
    bool is_allowed = sums.in_doubles({&objective.allowed, 1}, Sum::value, x).front() > 0;
    for (int k = 0; k < std::ssize(objective.constraints); ++k) {
        const double level = sums.in_doubles(sums.constraint(k), Sum::value, x).front();
        is_allowed = is_allowed && (objective.constraints[k].is_equation ? level == 0 : level >= 0);
    }
    const double value = is_allowed ? sums.value(x) : HUGE_VAL;
    return {std::move(x), value};
}

}  // namespace

double depth_margin(const Summation& sums, std::vector<double> x, double value) {
    // A kernel stops some hundred times closer than these shares of the value and of the place.
    constexpr double value_share = 1e-9;
    constexpr double place_share = 1e-7;
    const std::vector<double> sizes = scales_at(sums.problem(), x);
    double bend = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
        const double centre = x[i];
        const double step = place_share * (sums.objective().is_fit() ? std::abs(centre) : sizes[i]);
        double sides = 0;
        for (const double side : {centre - step, centre + step}) {
            x[i] = side;
            sides += sums.value(x) - value;
        }
        x[i] = centre;
        if (std::isfinite(sides)) bend = std::max(bend, std::abs(sides));
    }
    return value_share * std::abs(value) + bend;
}

Flatness step_aside(const Summation& sums, const Stationary& point, double margin) {
    constexpr double share = 1e-2;
    const std::vector<double> x = to_doubles(point.x);
    const std::vector<double> sizes = scales_at(sums.problem(), x);
    Flatness flatness;
    for (std::size_t i = 0; i < x.size(); ++i) {
        if (point.fixed[i] == 0 && point.flat_directions() > 0) continue;
        for (const double side : {-share, share}) {
            std::vector<double> moved = x;
            moved[i] += side * sizes[i];
            const Probe aside = vertex_at(sums, moved);
            if (aside.value < point.value - margin) return {.lower = aside};
            // Off an equation's surface there is no value, but Newton's method finds the way back.
            Stationary again = point;
            again.x = to_reals(aside.x, minimum_bits);
            if (!solve_kkt(sums, again, Arithmetic::doubles)) continue;
            const bool has_left = scaled_distance(to_doubles(again.x), x, sizes) > share / 10;
            flatness.is_valley =
                flatness.is_valley || (has_left && std::abs(again.value - point.value) <= margin);
        }
    }
    return flatness;
}

Probe probe(const Summation& sums, std::vector<double> x, double share, int evaluations) {
    constexpr double smallest_share = 1e-13;
    const std::size_t n = x.size();
    const std::vector<double> sizes = scales_at(sums.problem(), x);
    std::vector<Probe> simplex{{x, sums.value(x)}};
    for (std::size_t i = 0; i < n; ++i) {
        std::vector<double> corner = x;
        corner[i] +=
            (x[i] + share * sizes[i] > sums.problem().system().unknowns[i].range.high.value ? -share
                                                                                            : share) *
            sizes[i];
        simplex.push_back(vertex_at(sums, corner));
    }
    const auto along = [&](const std::vector<double>& from, std::vector<double> to, double times) {
        for (std::size_t i = 0; i < n; ++i) to[i] = from[i] + times * (to[i] - from[i]);
        --evaluations;
        return vertex_at(sums, std::move(to));
    };
    while (true) {
        std::stable_sort(simplex.begin(), simplex.end(),
                         [](const Probe& a, const Probe& b) { return a.value < b.value; });
        simplex[0].has_shrunk = std::ranges::all_of(simplex, [&](const Probe& corner) {
            return scaled_distance(corner.x, simplex[0].x, sizes) < smallest_share;
        });
        if (simplex[0].has_shrunk || evaluations <= 0) return simplex[0];
        std::vector<double> centre(n);
        for (std::size_t corner = 0; corner < n; ++corner) {
            for (std::size_t i = 0; i < n; ++i) centre[i] += simplex[corner].x[i] / static_cast<double>(n);
        }
        Probe& worst = simplex.back();
        const Probe mirrored = along(centre, worst.x, -1);
        if (mirrored.value < simplex[0].value) {
            const Probe further = along(centre, worst.x, -2);
            worst = further.value < mirrored.value ? further : mirrored;
        } else if (mirrored.value < simplex[n - 1].value) {
            worst = mirrored;
        } else if (const Probe nearer = along(centre, worst.x, mirrored.value < worst.value ? -0.5 : 0.5);
                   nearer.value < std::min(worst.value, mirrored.value)) {
            worst = nearer;
        } else {
            for (std::size_t corner = 1; corner <= n; ++corner)
                simplex[corner] = along(simplex[0].x, simplex[corner].x, 0.5);
        }
    }
}

}  // namespace rootsweep
