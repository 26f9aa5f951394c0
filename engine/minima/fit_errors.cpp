// With the information A, the covariance is s^2 A^-1, where s^2 is the variance of the noise: 1 if the lines
// state it, and otherwise estimated. If only some do, A is their part S plus the rest U, and the covariance
// is A^-1 (S + s^2 U) A^-1. The other lines then lose tr(A^-1 U) degrees of freedom, and not one for each
// unknown.

#include "minima/fit_errors.hpp"

#include <cmath>

#include "kernel/minima/layout.hpp"
#include "minima/fitted_noise.hpp"
#include "minima/intervals.hpp"

namespace rootsweep {
namespace {

using kernel::packed;
using kernel::Statistic;

/// An unknown takes part in a flat direction if it moves by this share of the largest move.
constexpr double least_part = 1e-6;

std::vector<char> undetermined_in(const KktSystem& information, const std::vector<double>& statistics) {
    std::vector<char> is_undetermined = information.left_out();
    const auto n = static_cast<int>(is_undetermined.size());
    for (int flat = 0; flat < n; ++flat) {
        if (information.left_out()[flat] == 0) continue;
        const RealVector direction = information.flat_direction(flat);
        const auto effect = [&](int i) {
            return std::abs(direction[i].to_double()) *
                   std::sqrt(std::abs(statistics[Statistic::information + packed(i, i)]));
        };
        for (int i = 0; i < n; ++i) {
            if (effect(i) > least_part * effect(flat)) is_undetermined[i] = 1;
        }
    }
    return is_undetermined;
}

/// The unknowns that an equation holds alone, as in `k = 14`.
std::vector<char> set_by_equations(const Objective& objective) {
    std::vector<char> is_set(objective.unknowns);
    for (const Constraint& constraint : objective.constraints) {
        const std::vector<Node>& steps = constraint.function[Sum::value].tape.steps;
        if (constraint.is_equation && std::ranges::count(steps, Op::unknown, &Node::op) == 1)
            is_set[std::ranges::find(steps, Op::unknown, &Node::op)->immediate] = 1;
    }
    return is_set;
}

/// By how much Huber's thresholds would have to grow for so many inliers.
double widening_for(const Problem& problem, std::span<const double> x, std::size_t inliers) {
    const Objective& objective = *problem.system().objective;
    std::vector<double> sizes;
    for (const FitLine& line : objective.lines) {
        if (line.states_noise()) continue;
        const NodeId filter = line.table == no_table ? no_node : objective.sources[line.table].filter;
        const auto or_left = [&](NodeId node) { return node == no_node ? line.left : node; };
        const Tape tape =
            make_tape(problem.system().graph, std::array{line.left, line.right, or_left(line.threshold),
                                                         or_left(filter), or_left(line.weight)});
        for_each_row(problem, line.table, tape, x, [&](std::size_t /*row*/, std::span<const double> parts) {
            const double weight = line.weight == no_node ? 1 : parts[4];
            if ((filter != no_node && parts[3] == 0) || weight == 0) return;
            const double size = std::abs(parts[1] - parts[0]) * std::sqrt(weight);
            sizes.push_back(line.loss == Loss::huber ? size / parts[2] : 0);
        });
    }
    const auto last = sizes.begin() + static_cast<std::ptrdiff_t>(std::min(inliers, sizes.size()) - 1);
    std::ranges::nth_element(sizes, last);
    return *last;
}

Noise noise_of(const Problem& problem, std::span<const double> x, const std::vector<double>& statistics,
               double freedom) {
    if (!problem.system().objective->scales_errors) return {};
    if (freedom < 0.5) return {NAN, 0};
    if (!kernel::has_few_inliers(statistics.data(), freedom))
        return {kernel::noise_variance(statistics.data(), freedom), std::llround(freedom)};
    // The density at zero comes from a window that holds enough residuals, as for a fit of absolute values.
    const double wanted = std::ceil(std::cbrt(freedom * freedom));
    const auto inliers =
        static_cast<std::size_t>(std::llround(statistics[Statistic::scattered] - freedom + wanted));
    const double share = wanted / freedom / widening_for(problem, x, inliers);
    return {statistics[Statistic::scatter] / freedom / (share * share), std::llround(wanted)};
}

/// Row after row.
RealVector product(const RealVector& a, const RealVector& b, int n) {
    RealVector result(a.size(), Real(0.0, minimum_bits));
    for (int at = 0; at < n * n; ++at) {
        for (int k = 0; k < n; ++k)
            mpfr_fma(result[at], a[at / n * n + k], b[k * n + at % n], result[at], MPFR_RNDN);
    }
    return result;
}

}  // namespace

void set_reach(const System& system, const Noise& noise, std::span<const double> statistics,
               std::size_t groups, Minimum& minimum) {
    const Objective& objective = *system.objective;
    double& quantile = minimum.quantile = quantile_95(noise.dof);
    double& rise = minimum.intervals.rise = quantile * quantile / 2;
    if (fits_noise(objective)) {
        std::int64_t scales = 0;
        for (const int i : noise_unknowns(system))
            scales += i < objective.shared ? 1 : static_cast<std::int64_t>(groups);
        // With none, the model alone says how large the noise is.
        if (scales == 0) return;
        const Reach reach = reach_with_fitted_noise(static_cast<double>(minimum.points),
                                                    static_cast<double>(minimum.dof + scales));
        std::tie(quantile, rise) = std::pair(reach.quantile, reach.rise);
    } else if (objective.mixes_errors) {
        rise = NAN;  // The loss is then no likelihood on any scale.
    } else if (objective.scales_errors) {
        // Only the inliers of Huber's loss give it curvature.
        rise *= noise.variance * statistics[Statistic::inliers] / statistics[Statistic::scattered];
    }
}

void drop_errors(Minimum& minimum) {
    for (auto* entries : {&minimum.covariance, &minimum.curve_covariance, &minimum.errors})
        std::ranges::fill(*entries, NAN);
    minimum.intervals = {.unknowns = Box(minimum.errors.size(), {NAN, NAN})};
}

void add_errors(const Summation& sums, const Stationary& point, bool is_exact, Minimum& minimum) {
    const Objective& objective = sums.objective();
    const int n = objective.unknowns;
    minimum.covariance.assign(static_cast<std::size_t>(n) * n, NAN);
    minimum.curve_covariance = minimum.covariance;
    minimum.errors.assign(n, NAN);
    minimum.intervals.unknowns.assign(n, {NAN, NAN});
    const std::optional<RealVector> statistics =
        sums.at(objective.summands, Sum::statistics, point.x, point.arithmetic);
    std::vector<double> figures = statistics
                                      ? to_doubles(*statistics)
                                      : sums.in_doubles(objective.summands, Sum::statistics, minimum.x);
    if (is_exact) figures[Statistic::rss] = figures[Statistic::scatter] = 0;
    minimum.rss = figures[Statistic::rss];
    minimum.residual = std::sqrt(minimum.rss);
    minimum.points = std::llround(figures[Statistic::points]);
    minimum.dof =
        minimum.points - n + std::ranges::count(objective.constraints, true, &Constraint::is_equation);
    const auto information =
        statistics ? information_at(sums, point, *statistics, point.arithmetic) : std::nullopt;
    if (!information) return;
    minimum.dof += std::ranges::count(information->left_out(), 1);

    RealVector inverse;
    for (int i = 0; i < n; ++i) {
        const RealVector column = information->column(i);
        inverse.insert(inverse.end(), column.begin(), column.begin() + n);
    }
    double freedom = figures[Statistic::scattered] - static_cast<double>(minimum.points - minimum.dof);
    RealVector stated(inverse.size());
    if (objective.mixes_errors) {
        for (int at = 0; at < n * n; ++at)
            stated[at] = (*statistics)[Statistic::information + packed(n, 0) + packed(at / n, at % n)];
        stated = product(inverse, stated, n);
        for (int i = 0; i < n; ++i) freedom += stated[i * n + i].to_double();
        stated = product(stated, inverse, n);
    }
    const Noise noise = noise_of(sums.problem(), minimum.x, figures, freedom);
    set_reach(sums.problem().system(), noise, figures, 1, minimum);

    std::vector<char> has_no_error = undetermined_in(*information, figures);
    for (int i = 0; i < n; ++i) {
        if (has_no_error[i] != 0) minimum.undetermined.push_back(i);
    }
    for (const ActiveConstraint edge : point.active_set) {
        if (edge.is_bound()) has_no_error[edge.position] = 1;
    }
    const std::vector<char> is_set = set_by_equations(objective);
    for (int i = 0; i < n; ++i) {
        for (int j = 0; j < n; ++j) {
            const int at = i * n + j;
            const double entry =
                noise.variance * (inverse[at] - stated[at]).to_double() + stated[at].to_double();
            minimum.curve_covariance[at] = is_set[i] != 0 || is_set[j] != 0 ? 0 * noise.variance : entry;
            if (has_no_error[i] == 0 && has_no_error[j] == 0)
                minimum.covariance[at] = minimum.curve_covariance[at];
        }
        minimum.errors[i] = std::sqrt(minimum.covariance[i * n + i]);
    }
    if (fits_noise(objective)) minimum.intervals.own = reaches_by_noise(sums.problem(), minimum);
    choose_intervals(sums.problem().system(), minimum);
}

}  // namespace rootsweep
