// With S for the Schur complement of the information, A for a group's own block, and K for the derivatives of
// its own unknowns by the shared ones, the covariance of the group's fit is s^2 times
//
//     S^-1      S^-1 K^T
//     K S^-1    A^-1 + K S^-1 K^T

#include "minima/group_errors.hpp"

#include <cmath>

#include "base/parallel.hpp"
#include "kernel/minima/layout.hpp"
#include "minima/fit_errors.hpp"
#include "minima/goodness.hpp"
#include "minima/intervals.hpp"

namespace rootsweep {
namespace {

using Eigen::MatrixXd;
using kernel::Statistic;

std::int64_t equations_of(const Problem& problem) {
    return std::ranges::count(problem.system().objective->constraints, true, &Constraint::is_equation);
}

/// Fills in a group's covariance and errors, and names the unknowns that take part in a flat direction.
void add_group_errors(const System& system, const Eliminated& part, const ConfinedInverse& shared,
                      double variance, Minimum& group) {
    // Of the largest move in a flat direction, which is 1 in units of the scales. Eigenvectors are no
    // sharper.
    constexpr double least_part = 1e-4;
    const Eigen::Index first = shared.scales.size();
    const Eigen::Index own = part.own.scales.size();
    const Eigen::Index n = first + own;
    MatrixXd lift(n, first);
    lift.topRows(first).setIdentity();
    lift.bottomRows(own) = part.following;
    MatrixXd covariance = lift * shared.inverse * lift.transpose();
    covariance.bottomRightCorner(own, own) += part.own.inverse;
    covariance *= variance;
    group.curve_covariance.assign(covariance.data(), covariance.data() + covariance.size());

    const MatrixXd flats = lift * shared.flats;
    const bool has_equations = std::ranges::any_of(system.objective->constraints, &Constraint::is_equation);
    const bool is_on_an_edge = shared.onto_edges.cols() + part.own.onto_edges.cols() > 0;
    for (int i = 0; i < n; ++i) {
        const bool is_flat = i < first ? flats.row(i).norm() > least_part * shared.scales[i]
                                       : flats.row(i).norm() + part.own.flats.row(i - first).norm() >
                                             least_part * part.own.scales[i - first];
        const Unknown& unknown = system.unknowns[i];
        const bool is_at_bound = unknown.is_bounded() && (group.x[i] <= unknown.range.low.value ||
                                                          group.x[i] >= unknown.range.high.value);
        if (is_flat) group.undetermined.push_back(i);
        // A condition such as k < 2 holds an unknown as the end of its range does.
        const bool is_pinned =
            !has_equations && variance > 0 && covariance(i, i) <= std::pow(1e-14 * group.x[i], 2);
        if (!is_flat && !is_at_bound && !(is_pinned && is_on_an_edge)) continue;
        covariance.row(i).setConstant(NAN);
        covariance.col(i).setConstant(NAN);
    }
    group.covariance.assign(covariance.data(), covariance.data() + covariance.size());
    for (int i = 0; i < n; ++i) group.errors.push_back(std::sqrt(covariance(i, i)));
}

void add_goodness(const Problem& problem, const GroupSums& sums, GlobalMinimum& minimum) {
    const FitFigures of_groups(sums.groups().system());
    const std::vector<double>& x = minimum.groups.front().x;
    Baseline all = FitFigures(sums.common().system()).baseline_of(sums.common(), x);
    double squares = 0;
    double unexplained = 0;
    for (std::size_t at = 0; at < sums.count(); ++at) {
        Minimum& group = minimum.groups[at];
        const Baseline own = of_groups.baseline_of(sums.group(at), group.x);
        const double r_squared = group.goodness.r_squared =
            of_groups.goodness_of(sums.group(at), own, group).r_squared;
        squares += own.total_squares;
        unexplained += std::isnan(r_squared) ? group.rss : (1 - r_squared) * own.total_squares;
        all.constant += own.constant;
        all.sample += own.sample;
    }
    constexpr std::uint64_t exact_in_json = (std::uint64_t{1} << 52) - 1;
    all.sample = std::isnan(squares) ? 0 : (all.sample & exact_in_json) | 1;
    Minimum& whole = minimum.whole;
    const Minimum figures{
        .x = x, .value = whole.value, .rss = whole.rss, .points = whole.points, .dof = whole.dof};
    whole.goodness = FitFigures(problem.system()).goodness_of(problem, all, figures);
    whole.goodness.r_squared = squares > 0 ? 1 - unexplained / squares : NAN;
}

}  // namespace

GlobalMinimum describe_global(const Problem& problem, const GroupSums& sums, std::span<const double> point) {
    const Objective& objective = *problem.system().objective;
    const int shared = sums.shared();
    std::vector<std::optional<Eliminated>> parts(sums.count());
    parallel_for(parts.size(), sums.threads(),
                 [&](std::size_t at) { parts[at] = sums.eliminate(point, at, Sum::statistics); });
    std::vector<double> values;
    GlobalMinimum minimum{{.x = {point.begin(), point.end()},
                           .value = objective.value_factor * sums.reduce(point, -1, &values).value},
                          std::vector<Minimum>(sums.count())};
    Minimum& whole = minimum.whole;

    std::vector<double> statistics(Statistic::information);
    Quadratic total = sums.common_part(point, Sum::statistics, &statistics);
    whole.dof = equations_of(sums.common()) - std::ssize(point);
    for (const std::optional<Eliminated>& part : parts) {
        total.add(part->reduced);
        for (int k = 0; k < Statistic::information; ++k) statistics[k] += part->sums[k];
        whole.dof += part->own.flats.cols() + equations_of(sums.groups());
    }
    const std::vector<double> first = sums.x_of(point, 0);
    const Eigen::MatrixXd edges = edges_at(sums.common(), first, 0, shared);
    const ConfinedInverse inverse(total.matrix,
                                  with_least_effects(total.sizes, problem, first, 0, total.value),
                                  edges.leftCols(shared));
    whole.rss = statistics[Statistic::rss];
    whole.residual = std::sqrt(whole.rss);
    whole.points = std::llround(statistics[Statistic::points]);
    whole.dof += whole.points + inverse.flats.cols();
    whole.on_boundary = edges.rows() > equations_of(sums.common());
    Noise noise;
    if (const auto freedom = static_cast<double>(whole.dof); objective.scales_errors) {
        const bool is_known = whole.dof > 0 && !kernel::has_few_inliers(statistics.data(), freedom);
        noise = {is_known ? kernel::noise_variance(statistics.data(), freedom) : NAN, whole.dof};
    }
    set_reach(problem.system(), noise, statistics, sums.count(), whole);

    parallel_for(parts.size(), sums.threads(), [&](std::size_t at) {
        const Eliminated& part = *parts[at];
        Minimum& group =
            minimum.groups[at] = {.x = sums.x_of(point, at),
                                  .value = objective.value_factor * values[at],
                                  .on_boundary = part.own.onto_edges.cols() > equations_of(sums.groups()),
                                  .rss = part.sums[Statistic::rss],
                                  .points = std::llround(part.sums[Statistic::points]),
                                  .dof = whole.dof,
                                  .quantile = whole.quantile};
        Evaluator shown(problem.shown());
        for (const double value : shown(group.x, problem.parameter_values())) group.shown.push_back(value);
        add_group_errors(problem.system(), part, inverse, noise.variance, group);
    });
    for (std::size_t at = 0; at < sums.count(); ++at) {
        const Minimum& group = minimum.groups[at];
        const int from = at == 0 ? 0 : shared;
        whole.errors.insert(whole.errors.end(), group.errors.begin() + from, group.errors.end());
        for (const int i : group.undetermined) {
            if (i >= from)
                whole.undetermined.push_back(i + (i < shared ? 0 : static_cast<int>(at) * sums.own()));
        }
        whole.on_boundary = whole.on_boundary || group.on_boundary;
    }
    for (int at = 0; at < shared * shared; ++at)
        whole.covariance.push_back(
            minimum.groups.front().covariance[at / shared * first.size() + at % shared]);
    whole.status = whole.undetermined.empty() ? Status::unverified : Status::singular;
    add_goodness(problem, sums, minimum);
    choose_global_intervals(problem, sums, minimum);
    return minimum;
}

void choose_global_intervals(const Problem& problem, const GroupSums& sums, GlobalMinimum& minimum) {
    const FitFigures figures(problem.system());
    Minimum& whole = minimum.whole;
    whole.intervals.unknowns.resize(whole.x.size());
    whole.intervals.profiled.clear();
    for (std::size_t at = 0; at < sums.count(); ++at) {
        Minimum& group = minimum.groups[at];
        const auto position_of = [&](int i) {
            return i + (i < sums.shared() ? 0 : static_cast<int>(at) * sums.own());
        };
        group.profiles.clear();
        for (int i = 0; i < std::ssize(group.x) && !whole.profiles.empty(); ++i) {
            group.profiles.push_back(whole.profiles[position_of(i)]);
            group.profiles.back().limited_by = {-1, -1};  // Those are positions in the whole.
        }
        choose_intervals(problem.system(), group);
        figures.add_shown_errors(problem, group);
        for (int i = 0; i < std::ssize(group.x); ++i)
            whole.intervals.unknowns[position_of(i)] = group.intervals.unknowns[i];
        for (const int i : group.intervals.profiled) {
            if (at == 0 || i >= sums.shared()) whole.intervals.profiled.push_back(position_of(i));
        }
    }
}

}  // namespace rootsweep
