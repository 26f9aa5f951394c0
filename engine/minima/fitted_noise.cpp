#include "minima/fitted_noise.hpp"

#include <Eigen/Core>
#include <cmath>
#include <map>

#include "expr/rebuild.hpp"
#include "minima/fit_errors.hpp"
#include "minima/sums.hpp"

namespace rootsweep {
namespace {

/// What the rows of one sigma give.
struct Source {
    double points = 0;
    double leverage = 0;        ///< The degrees of freedom that the model takes from them.
    Eigen::VectorXd variances;  ///< Their part of each unknown's.
};

void add_line(const Problem& problem, const Minimum& minimum, const FitLine& line, Source& source) {
    const int n = problem.unknown_count();
    const auto covariance = Eigen::MatrixXd::Map(minimum.curve_covariance.data(), n, n);
    if (source.variances.size() == 0) source.variances.setZero(n);
    for_each_row(problem, line.table, line.curve, minimum.x,
                 [&](std::size_t /*row*/, std::span<const double> parts) {
                     if (parts[3] == 0) return;
                     const Eigen::VectorXd slopes = Eigen::VectorXd::Map(&parts[4], n) / parts[2];
                     const Eigen::VectorXd response = covariance.lazyProduct(slopes);
                     source.points += 1;
                     source.leverage += slopes.dot(response);
                     source.variances += response.cwiseAbs2();
                 });
}

}  // namespace

std::vector<int> noise_unknowns(const System& system) {
    const Objective& objective = *system.objective;
    std::vector<NodeId> models;
    std::vector<NodeId> sigmas;
    for (const FitLine& line : objective.lines) {
        models.insert(models.end(), {line.left, line.right});
        sigmas.push_back(line.sigma);
    }
    const std::vector<char> is_in_model = leaves_used(system.graph, models, Op::unknown, objective.unknowns);
    const std::vector<char> is_in_sigma = leaves_used(system.graph, sigmas, Op::unknown, objective.unknowns);
    std::vector<int> unknowns;
    for (int i = 0; i < objective.unknowns; ++i) {
        if (is_in_sigma[i] != 0 && is_in_model[i] == 0) unknowns.push_back(i);
    }
    return unknowns;
}

Reach reach_with_fitted_noise(double points, double dof) {
    const double quantile = quantile_95(dof) * std::sqrt(points / dof);
    return {quantile, points / 2 * std::log1p(quantile * quantile / points)};
}

std::vector<Reach> reaches_by_noise(const Problem& problem, const Minimum& minimum) {
    const Objective& objective = *problem.system().objective;
    const std::vector<int> scales = noise_unknowns(problem.system());
    std::map<std::vector<int>, std::vector<const FitLine*>> lines;  // By the scales in their sigmas.
    for (const FitLine& line : objective.lines) {
        const std::vector<char> is_used =
            leaves_used(problem.system().graph, {line.sigma}, Op::unknown, objective.unknowns);
        std::vector<int> own = scales;
        std::erase_if(own, [&](int i) { return is_used[i] == 0; });
        if (!own.empty()) lines[own].push_back(&line);
    }
    if (lines.size() < 2) return {};
    std::vector<Source> sources;
    for (const auto& [own, members] : lines) {
        Source& source = sources.emplace_back();
        for (const FitLine* line : members) add_line(problem, minimum, *line, source);
    }
    std::vector<Reach> reaches(minimum.x.size(), {minimum.quantile, minimum.intervals.rise});
    for (int i = 0; i < objective.unknowns; ++i) {
        if (!(minimum.errors[i] > 0) || std::ranges::count(scales, i) > 0) continue;
        double growth = 1;  // Of the variance, once each sigma is unbiased.
        double scatter = 0;
        for (const Source& source : sources) {
            const double share = source.variances[i] / (minimum.errors[i] * minimum.errors[i]);
            if (!(share > 0)) continue;
            const double dof = source.points - source.leverage;
            growth += share * (source.points / dof - 1);
            scatter += std::pow(share * source.points / dof, 2) / dof;
        }
        const double dof = growth * growth / scatter;
        const Reach reach = reach_with_fitted_noise(growth * dof, dof);
        if (std::isfinite(reach.rise)) reaches[i] = reach;
    }
    return reaches;
}

}  // namespace rootsweep
