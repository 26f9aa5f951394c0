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
#include "minima/fitted_noise.hpp"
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

/// Fisher's information, with each group's own unknowns eliminated.
struct Information {
    Information(const Problem& problem, const GroupSums& sums, std::span<const double> point,
                bool is_confined)
        : parts(sums.count()) {
        parallel_for(parts.size(), sums.threads(), [&](std::size_t at) {
            parts[at] = sums.eliminate(point, at, Sum::statistics, -1, {}, is_confined);
        });
        Quadratic total = sums.common_part(point, Sum::statistics, &statistics);
        for (const std::optional<Eliminated>& part : parts) {
            total.add(part->reduced);
            for (int k = 0; k < Statistic::information; ++k) statistics[k] += part->sums[k];
            flats += part->own.flats.cols();
            edges += part->own.onto_edges.cols();
        }
        const std::vector<double> first = sums.x_of(point, 0);
        const MatrixXd normals = edges_at(sums.common(), first, 0, sums.shared());
        shared.emplace(total.matrix, with_least_effects(total.sizes, problem, first, 0, total.value),
                       normals.topLeftCorner(is_confined ? normals.rows() : 0, sums.shared()));
        flats += shared->flats.cols();
        edges += shared->onto_edges.cols();
    }

    std::vector<std::optional<Eliminated>> parts;
    std::vector<double> statistics = std::vector<double>(Statistic::information);
    std::optional<ConfinedInverse> shared;
    std::int64_t flats = 0;
    std::int64_t edges = 0;
};

/// A descent along a valley may end on a bound. That holds nothing, and must not make the rest look
/// determined.
std::optional<Information> beyond_idle_edges(const Problem& problem, const GroupSums& sums,
                                             std::span<const double> point, const Information& confined) {
    if (confined.edges == 0 || equations_of(problem) > 0) return std::nullopt;
    Information free(problem, sums, point, false);
    return free.flats > confined.flats ? std::optional(std::move(free)) : std::nullopt;
}

}  // namespace

GlobalMinimum describe_global(const Problem& problem, const GroupSums& sums, std::span<const double> point) {
    const Objective& objective = *problem.system().objective;
    const int shared = sums.shared();
    const Information confined(problem, sums, point, true);
    const std::optional<Information> free = beyond_idle_edges(problem, sums, point, confined);
    const Information& information = free ? *free : confined;
    const std::vector<double>& statistics = information.statistics;
    std::vector<double> values;
    GlobalMinimum minimum{{.x = {point.begin(), point.end()},
                           .value = objective.value_factor * sums.reduce(point, -1, &values).value},
                          std::vector<Minimum>(sums.count())};
    Minimum& whole = minimum.whole;
    whole.rss = statistics[Statistic::rss];
    whole.residual = std::sqrt(whole.rss);
    whole.points = std::llround(statistics[Statistic::points]);
    whole.dof = whole.points - std::ssize(point) + information.flats + equations_of(sums.common()) +
                std::ssize(information.parts) * equations_of(sums.groups());
    whole.on_boundary = confined.shared->onto_edges.cols() > equations_of(sums.common());
    Noise noise;
    if (const auto freedom = static_cast<double>(whole.dof); objective.scales_errors) {
        const bool is_known = whole.dof > 0 && !kernel::has_few_inliers(statistics.data(), freedom);
        noise = {is_known ? kernel::noise_variance(statistics.data(), freedom) : NAN, whole.dof};
    }
    set_reach(problem.system(), noise, statistics, sums.count(), whole);

    const std::vector<int> scales = noise_unknowns(problem.system());
    const auto own_scales = std::ranges::count_if(scales, [&](int i) { return i >= shared; });
    parallel_for(sums.count(), sums.threads(), [&](std::size_t at) {
        const Eliminated& part = *information.parts[at];
        Minimum& group = minimum.groups[at] = {
            .x = sums.x_of(point, at),
            .value = objective.value_factor * values[at],
            .on_boundary = confined.parts[at]->own.onto_edges.cols() > equations_of(sums.groups()),
            .rss = part.sums[Statistic::rss],
            .points = std::llround(part.sums[Statistic::points]),
            .dof = whole.dof,
            .quantile = whole.quantile};
        Evaluator shown(problem.shown());
        for (const double value : shown(group.x, problem.parameter_values())) group.shown.push_back(value);
        add_group_errors(problem.system(), part, *information.shared, noise.variance, group);
        if (own_scales == 0) return;
        // A group with a noise of its own has only its own points to tell that.
        const auto points = static_cast<double>(group.points);
        const double spent = static_cast<double>(sums.own() - own_scales) +
                             shared * points / static_cast<double>(whole.points);
        group.intervals.own.assign(shared, {whole.quantile, whole.intervals.rise});
        group.intervals.own.resize(group.x.size(), reach_with_fitted_noise(points, points - spent));
    });
    for (std::size_t at = 0; at < sums.count(); ++at) {
        const Minimum& group = minimum.groups[at];
        const int from = at == 0 ? 0 : shared;
        whole.errors.insert(whole.errors.end(), group.errors.begin() + from, group.errors.end());
        if (own_scales > 0)
            std::ranges::copy(std::span(group.intervals.own).subspan(from),
                              back_inserter(whole.intervals.own));
        for (const int i : group.undetermined) {
            if (i >= from)
                whole.undetermined.push_back(i + (i < shared ? 0 : static_cast<int>(at) * sums.own()));
        }
        whole.on_boundary = whole.on_boundary || group.on_boundary;
    }
    for (int at = 0; at < shared * shared; ++at)
        whole.covariance.push_back(
            minimum.groups.front().covariance[at / shared * problem.unknown_count() + at % shared]);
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
