#include "minima/probe.hpp"

#include <cmath>

#include "numeric/newton.hpp"

namespace rootsweep {

Probe feasible_near(const Summation& sums, std::vector<double> x) {
    std::optional<std::vector<double>> inside = restored(sums, x);
    if (!inside) return {std::move(x), HUGE_VAL};
    const double value = sums.value(*inside);
    return {std::move(*inside), value};
}

bool falls_along_an_axis(const Summation& sums, const Probe& point) {
    constexpr double least_fall = 1e-9;
    const double floor = point.value - least_fall * sums.objective().size_of(point.value);
    for (std::size_t i = 0; i < point.x.size(); ++i) {
        for (const double share : {1e-6, -1e-6, 7e-7, -7e-7, 3e-7, -3e-7, 1e-7, -1e-7}) {
            std::vector<double> x = point.x;
            x[i] *= 1 + share;
            if (feasible_near(sums, std::move(x)).value < floor) return true;
        }
    }
    return false;
}

double depth_margin(const Summation& sums, std::vector<double> x, double value) {
    // A kernel stops some hundred times closer than these shares of the value and of the place.
    constexpr double value_share = 1e-9;
    constexpr double place_share = 1e-7;
    const std::vector<double> sizes = scales_at(sums.problem(), x);
    double bend = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
        const double centre = x[i];
        const double step = place_share * (sums.objective().has_residuals ? std::abs(centre) : sizes[i]);
        double sides = 0;
        double gentler = HUGE_VAL;  // The other side may be beyond a jump.
        for (const double side : {centre - step, centre + step}) {
            x[i] = side;
            const double rise = sums.value(x) - value;
            sides += rise;
            gentler = std::min(gentler, std::abs(rise));
        }
        x[i] = centre;
        if (std::isfinite(sides)) bend = std::max(bend, std::min(std::abs(sides), 2 * gentler));
    }
    return value_share * sums.objective().size_of(value) + bend;
}

bool is_made_by_rounding(const Summation& sums, const std::vector<double>& x) {
    constexpr double gross_share = 1e-3;
    const Objective& objective = sums.objective();
    if (objective.sources.empty() || objective.simulation) return false;
    const RealVector point = to_reals(x, minimum_bits);
    const auto range =
        sums.over(objective.summands, Sum::value, {point.begin(), point.end()}, Arithmetic::doubles);
    const double width = range ? range->front().width().to_double() : HUGE_VAL;
    const double value = sums.value(x);
    double allowed = gross_share * objective.size_of(value);
    if (!std::isfinite(value) || width <= allowed) return false;
    // The squares of exact data are all rounding, and rightly so.
    if (!objective.is_likelihood) allowed += depth_margin(sums, x, value);
    if (width <= allowed) return false;
    mpfr_clear_flags();  // Each thread has its own.
    const auto exact =
        Summation(sums.problem(), 1).at(objective.summands, Sum::value, point, Arithmetic::high);
    return exact ? std::abs(exact->front().to_double() - value) > allowed
                 : mpfr_flags_test(MPFR_FLAGS_OVERFLOW) != 0;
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
            const Probe aside = feasible_near(sums, moved);
            if (aside.value < point.value - margin) return {.lower = aside};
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
    std::vector<Probe> simplex{feasible_near(sums, x)};
    for (std::size_t i = 0; i < n; ++i) {
        std::vector<double> corner = x;
        corner[i] +=
            (x[i] + share * sizes[i] > sums.problem().system().unknowns[i].range.high.value ? -share
                                                                                            : share) *
            sizes[i];
        simplex.push_back(feasible_near(sums, corner));
    }
    const auto along = [&](const std::vector<double>& from, std::vector<double> to, double times) {
        for (std::size_t i = 0; i < n; ++i) to[i] = from[i] + times * (to[i] - from[i]);
        --evaluations;
        return feasible_near(sums, std::move(to));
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
