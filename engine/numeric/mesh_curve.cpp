#include "numeric/mesh_curve.hpp"

#include <algorithm>
#include <cmath>

namespace rootsweep {
namespace {

constexpr int most_steps_of_a_leg = 8;
/// A leg ends early when an error has outgrown the tolerance by this factor.
constexpr double overgrown = 4;

}  // namespace

MeshCurve::MeshCurve(const Problem& rates, int states, Collocation::Conditions conditions, Range levels,
                     MeshRule rule, int logarithmic)
    : Curve(static_cast<ResidualMap&>(*this)),
      collocation_(rates, states, rates.unknown_count() - 2, std::move(conditions)),
      levels_(std::move(levels)),
      rule_(std::move(rule)),
      logarithmic_(logarithmic) {}

MeshCurve::Seed MeshCurve::along_level(const Piecewise& solution, int direction) {
    Seed seed{solution, solution};
    std::ranges::fill(seed.heading.x, 0);
    seed.heading.x.back() = direction;
    return seed;
}

bool MeshCurve::is_logarithmic(std::size_t k) const {
    return k >= first_constant_ &&
           (k + 1 == lengths_.size() ? levels_.log : k < first_constant_ + logarithmic_);
}

double MeshCurve::unscaled(std::size_t k, double u) const {
    return is_logarithmic(k) ? std::exp(u * lengths_[k]) : origins_[k] + u * lengths_[k];
}

CurvePoint MeshCurve::adopt(const Seed& seed) {
    const Piecewise& at = seed.at;
    collocation_.set_mesh(scales_for(at));
    const std::vector<double> units = begin_leg(seed);
    const std::vector<double> means = at.means();
    lengths_.clear();
    origins_.clear();
    for (int k = 0; k < at.nodes(); ++k) {
        // Half by the width and half by the count, so that a thin layer counts too.
        const double width = at.width(std::min(k / Piecewise::nodes_per_interval, at.intervals() - 1));
        const double share = (width + 1.0 / at.intervals()) / (2 * Piecewise::nodes_per_interval);
        for (int i = 0; i < at.states; ++i) lengths_.push_back(units[i] / std::sqrt(share));
        origins_.insert(origins_.end(), means.begin(), means.end());
    }
    first_constant_ = lengths_.size();
    lengths_.insert(lengths_.end(), units.begin() + at.states, units.end());
    lengths_.push_back(level_length());
    origins_.resize(lengths_.size());
    x_ = at.x;
    CurvePoint point{.u = at.x, .tangent = seed.heading.x};
    for (std::size_t k = 0; k < at.x.size(); ++k) {
        point.u[k] = (is_logarithmic(k) ? std::log(at.x[k]) : at.x[k] - origins_[k]) / lengths_[k];
        point.tangent[k] /= stretch(k, at.x[k]);
    }
    const double length = std::sqrt(dot(point.tangent, point.tangent));
    for (double& entry : point.tangent) entry /= length;
    return point;
}

Piecewise MeshCurve::solution(const Scaled& u) const {
    Piecewise made{collocation_.scales().states, collocation_.scales().mesh, u};
    for (std::size_t k = 0; k < u.size(); ++k) made.x[k] = unscaled(k, u[k]);
    return made;
}

MeshCurve::Seed MeshCurve::seed_at(const CurvePoint& point) const {
    Seed seed{solution(point.u)};
    seed.heading = seed.at;
    for (std::size_t k = 0; k < point.u.size(); ++k)
        seed.heading.x[k] = point.tangent[k] * stretch(k, seed.at.x[k]);
    return seed;
}

std::span<const double> MeshCurve::linearize(std::span<const double> u) {
    for (std::size_t k = 0; k < u.size(); ++k) x_[k] = unscaled(k, u[k]);
    return collocation_.linearize(x_);
}

bool MeshCurve::factor(std::span<const double> border) {
    std::vector<double> row(border.begin(), border.end());
    for (std::size_t k = 0; k < row.size(); ++k) row[k] /= stretch(k, x_[k]);
    return collocation_.factor(row);
}

bool MeshCurve::solve(std::span<double> vector, bool is_transposed) {
    if (!collocation_.solve(vector, is_transposed)) return false;
    for (std::size_t k = 0; k < vector.size(); ++k) vector[k] /= stretch(k, x_[k]);
    return true;
}

std::optional<Scaled> MeshCurve::cut(const CurvePoint& from, const CurvePoint& to, double level) {
    // Away from a fold, the cubic through both points and their tangents leaves Newton's method two steps.
    const double rise = to.u.back() - from.u.back();
    if (const double ratio = from.tangent.back() / to.tangent.back(); ratio > 0.5 && ratio < 2 && rise != 0) {
        const double s = (level - from.u.back()) / rise;
        const double first = rise * s * (1 - s) * (1 - s) / from.tangent.back();
        const double second = rise * s * s * (s - 1) / to.tangent.back();
        Scaled u = between(from.u, to.u, s * s * (3 - 2 * s));
        for (std::size_t k = 0; k < u.size(); ++k) u[k] += first * from.tangent[k] + second * to.tangent[k];
        u.back() = level;
        const Scaled guess = u;
        Scaled upwards(u.size());
        upwards.back() = 1;
        if (correct(u, upwards) && distance(u, guess) <= distance(from.u, to.u) / 4) return u;
    }
    Cut found = at_level(from.u, to.u, level);
    return found.is_regular ? std::optional(std::move(found.u)) : cut_by_steps(from, to, level);
}

/// Newton's method at a fixed level fails where the curve is all but square to the levels, as along canards,
/// and beside a branch point. Steps along the curve still close in on the place.
std::optional<Scaled> MeshCurve::cut_by_steps(const CurvePoint& from, const CurvePoint& to, double level) {
    constexpr int most_steps_back = 8;
    // A chord this short is within about its square of the curve.
    constexpr double short_chord = 3e-4;
    const auto height = [level](const CurvePoint& point) { return point.u.back() - level; };
    Bracket<CurvePoint> bracket{from, to};
    // A new mesh moves the curve a little, so the level may lie just behind.
    for (int count = 0; height(bracket.before) * height(bracket.after) > 0; ++count) {
        if (std::abs(height(bracket.before)) <= blur) return bracket.before.u;
        const double length = -height(bracket.before) / bracket.before.tangent.back();
        std::optional<CurvePoint> behind = count < most_steps_back && length < 0
                                               ? advance(bracket.before, length, Stretch::covered)
                                               : std::nullopt;
        if (!behind) return std::nullopt;
        bracket = {*std::move(behind), std::move(bracket.before)};
    }
    bracket.home_in(static_cast<Curve&>(*this), height, 1e-7);
    return bracket.width() <= short_chord ? std::optional(secant_point(bracket, height)) : std::nullopt;
}

bool MeshCurve::has_outgrown_mesh(const Piecewise& solution) {
    return solution.intervals() < rule_.most &&
           std::ranges::max(errors_of(solution)) > overgrown * rule_.tolerance;
}

/// On a mesh that suits the seed, or failing that on its own.
std::optional<CurvePoint> MeshCurve::start_leg(Seed seed) {
    constexpr int most_rounds = 4;
    constexpr double farthest_move = 0.02;
    const auto start_at = [&](const Seed& tried) {
        const CurvePoint near = adopt(tried);
        std::optional<CurvePoint> point = start(near.u, near.tangent);
        return point && distance(point->u, near.u) <= farthest_move ? point : std::nullopt;
    };
    for (int round = 1;; ++round) {
        const std::vector<double> mesh = equidistributed(seed.at.mesh, errors_of(seed.at), rule_);
        Seed adapted{seed.at.on(mesh), seed.heading.on(mesh)};
        std::optional<CurvePoint> point = start_at(adapted);
        if (!point) return start_at(seed);
        adapted.at = solution(point->u);
        if (round == most_rounds || !has_outgrown_mesh(adapted.at)) return point;
        seed = std::move(adapted);
    }
}

std::vector<MeshCurve::Seed> MeshCurve::other_branch(const Scaled& crossing, const CurvePoint& near,
                                                     double length, std::span<const double> levels) {
    constexpr int most_tries = 3;
    const auto skips_a_level = [&](const CurvePoint& point) {
        return !levels_between(levels,
                               crossing.back() + std::copysign(1e-7, point.u.back() - crossing.back()),
                               point.u.back())
                    .empty();
    };
    std::vector<CurvePoint> points = branch_off(crossing, near, length);
    for (int count = 1; count < most_tries && (points.empty() || std::ranges::any_of(points, skips_a_level));
         ++count) {
        if (std::vector<CurvePoint> nearer = branch_off(crossing, near, length /= 4); !nearer.empty())
            points = std::move(nearer);
    }
    std::vector<Seed> seeds;
    seeds.reserve(points.size());
    for (const CurvePoint& point : points) seeds.push_back(seed_at(point));
    return seeds;
}

std::vector<std::size_t> levels_between(std::span<const double> levels, double from, double to) {
    std::vector<std::size_t> passed;
    const auto first = std::ranges::lower_bound(levels, std::min(from, to));
    for (auto level = first; level != levels.end() && *level <= std::max(from, to); ++level) {
        if (*level != from) passed.push_back(level - levels.begin());
    }
    if (to < from) std::ranges::reverse(passed);
    return passed;
}

Walker::End MeshCurve::follow(Seed seed, const Pace& pace,
                              const std::function<void(const CurvePoint&)>& on_leg, const Visit& visit,
                              const Stop& stop) {
    is_finished_ = false;
    Walker walker(*this, stop);
    Pace leg = pace;
    for (int steps = 0; steps < pace.most_steps;) {
        const std::optional<CurvePoint> first = start_leg(seed);
        if (!first) return Walker::End::lost;
        on_leg(*first);
        const int last_step = steps + most_steps_of_a_leg;
        const Walker::End end =
            walker.run(*first, leg, [&](const CurvePoint& from, const CurvePoint& to, bool) {
                if (!visit(from, to)) return false;
                seed = seed_at(to);
                leg.first_step = 1.5 * distance(from.u, to.u);
                if (is_finished_ || ++steps == last_step || has_outgrown_mesh(seed.at)) walker.finish();
                return true;
            });
        if (end != Walker::End::finished || is_finished_) return end;
    }
    return Walker::End::lost;
}

}  // namespace rootsweep
