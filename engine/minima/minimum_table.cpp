#include "minima/minimum_table.hpp"

#include <cmath>

#include "base/errors.hpp"
#include "base/interruption.hpp"
#include "base/parallel.hpp"
#include "minima/probe.hpp"
#include "model/data.hpp"
#include "numeric/newton.hpp"
#include "numeric/periodic.hpp"

namespace rootsweep {
namespace {

/// A probe must fall by this share to show that a point is no minimum, which is far above rounding.
constexpr double clear_fall = 1e-11;
constexpr double first_simplex = 1e-3;
constexpr Label no_minimum{Outcome::stalled};

bool is_clearly_below(double value, double other) {
    return value < other - clear_fall * std::abs(other);
}

/// A fit's information can be singular at a strict minimum, as at that of (x^2 + 1)^2, where the residuals
/// alone give the curvature. Such a point is no valley, and others of its depth are minima of their own.
void free_curved_unknowns(const Summation& sums, Stationary& point) {
    // On a valley's floor the Hessian is singular to rounding, which is far beyond this.
    constexpr double worst_condition = 1e8;
    constexpr double farthest_move = 1e-4;
    const std::vector<double> before = to_doubles(point.x);
    Stationary freed = point;
    if (solve_kkt(sums, freed, Arithmetic::doubles, false) && !freed.was_slow &&
        freed.condition < worst_condition &&
        scaled_distance(to_doubles(freed.x), before, scales_at(sums.problem(), before)) < farthest_move)
        point = std::move(freed);
}

/// The region in which kernels end at this minimum.
std::vector<double> radii_of(const Problem& problem, const Stationary& point, std::span<const double> x,
                             bool is_smooth) {
    const double rise = (problem.system().objective->is_fit() ? 1e-8 : 1e-13) * std::abs(point.value);
    std::vector<double> radii = scales_at(problem, x);
    for (std::size_t i = 0; i < x.size(); ++i) {
        const double size = radii[i];
        radii[i] = !is_smooth ? 1e-5 * size
                   : point.was_slow
                       ? 1e-3 * size
                       : 1e-6 * std::abs(x[i]) + 1e-11 * size +
                             std::min(std::sqrt(rise * point.inverse_hessian_diagonal[i]), 1e-3 * size);
    }
    return radii;
}

}  // namespace

MinimumTable::MinimumTable(Problem problem, int threads)
    : problem_(std::move(problem)), threads_(threads), sums_(problem_, threads), index_(problem_) {}

std::optional<Label> MinimumTable::by_region(std::span<const double> x) const {
    const std::vector<int> holding = index_.holding(x);
    return holding.empty() ? std::nullopt : std::optional(regions()[holding.front()].label);
}

std::optional<Label> MinimumTable::by_depth(double value) const {
    const auto above = flats_.lower_bound(value);
    for (const auto flat : {above, above == flats_.begin() ? flats_.end() : std::prev(above)}) {
        if (flat != flats_.end() && std::abs(flat->first - value) <= flat->second.margin)
            return flat->second.label;
    }
    return std::nullopt;
}

MinimumTable::Attempt MinimumTable::attempt(std::span<const double> endpoint, const Summation& sums) const {
    Attempt result{.point = placed(sums, endpoint)};
    if (!result.point) return result;
    result.value = sums.value(to_doubles(result.point->x));
    // Two fits with one loss are one curve, but a formula may well have one value at unrelated places.
    if (sums.objective().is_fit() && by_depth(result.value)) return result;
    result.has_converged = solve_kkt(sums, *result.point, Arithmetic::doubles);
    if (result.has_converged && result.point->flat_directions() > 0 && sums.objective().is_fit())
        free_curved_unknowns(sums, *result.point);
    return result;
}

std::vector<Label> MinimumTable::absorb(std::span<const double> endpoints, const Stop& stop) {
    const std::size_t n = problem_.unknown_count();
    const std::size_t count = endpoints.size() / n;
    const Interruptible interruptible(stop);
    std::vector<Label> labels;
    try {
        // Batches start small, since the first endpoint at a minimum spares the work on all the others.
        for (std::size_t batch = 1; labels.size() < count; batch = std::min<std::size_t>(2 * batch, 64)) {
            const std::size_t first = labels.size();
            const auto endpoint = [&](std::size_t at) { return endpoints.subspan((first + at) * n, n); };
            std::vector<Attempt> attempts(std::min(batch, count - first));
            std::vector<std::size_t> open;
            for (std::size_t at = 0; at < attempts.size(); ++at) {
                if (!by_region(endpoint(at))) open.push_back(at);
            }
            const Summation alone(problem_, 1);
            parallel_for(open.size(), threads_, [&](std::size_t at) {
                attempts[open[at]] = attempt(endpoint(open[at]), open.size() > 1 ? alone : sums_);
            });
            for (std::size_t at = 0; at < attempts.size(); ++at)
                labels.push_back(decide(endpoint(at), std::move(attempts[at])));
        }
    } catch (const Cancelled&) {
        // The endpoints in hand stay unjudged.
    }
    return labels;
}

Label MinimumTable::decide(std::span<const double> endpoint, Attempt first) {
    if (const auto label = by_region(endpoint)) return *label;
    if (!first.point) return {Outcome::outside};
    if (const auto label = by_depth(first.value); label && sums_.objective().is_fit()) return *label;
    return first.has_converged ? with_derivatives(*first.point) : without_derivatives(endpoint, first.value);
}

Label MinimumTable::with_derivatives(Stationary point) {
    constexpr int evaluations_an_unknown = 30;
    std::vector<double> x = to_doubles(point.x);
    wrap_periodic(problem_, x);
    if (const auto label = by_region(x)) return *label;
    if (!is_feasible(sums_, x)) return {Outcome::outside};
    if (!point.was_slow && point.flat_directions() == 0) return record(point, true);
    if (const auto label = by_depth(point.value)) return *label;

    const double margin = depth_margin(sums_, x, point.value);
    const Flatness flatness = sums_.objective().is_fit() ? Flatness{.is_valley = point.flat_directions() > 0}
                                                         : step_aside(sums_, point, margin);
    const Probe lower =
        flatness.lower ? *flatness.lower
                       : probe(sums_, x, first_simplex, evaluations_an_unknown * problem_.unknown_count());
    point.was_slow = point.was_slow || !flatness.is_valley;
    const Label label = flatness.lower || lower.value < point.value - margin ? stray(lower.x, lower.value)
                                                                             : record(point, true);
    if (flatness.is_valley) flats_[point.value] = {label, margin};
    if (!flatness.is_valley && label.root == no_root)
        index_.add({x, radii_of(problem_, point, x, true), label});
    return label;
}

Label MinimumTable::stray(std::span<const double> x, double value) {
    if (value < lowest_stray_.first) lowest_stray_ = {value, {x.begin(), x.end()}};
    return no_minimum;
}

/// Probes are dear, so once many have been spent only an endpoint below all minima gets one.
Label MinimumTable::without_derivatives(std::span<const double> endpoint, double value) {
    constexpr int most_restarts = 12;
    constexpr int evaluations_an_unknown = 300;
    const bool is_smooth_fit = sums_.objective().is_fit() && !sums_.objective().has_kinks;
    const bool is_lowest = is_clearly_below(value, std::min(lowest_, lowest_stray_.first));
    if (!is_lowest && (is_smooth_fit || probes_ >= 64 + 4 * found_.size())) return stray(endpoint, value);
    ++probes_;
    Probe lowest{to_doubles(placed(sums_, endpoint)->x), value};
    // A simplex can collapse on a crease that still slopes, which a fresh one then shows.
    double share = first_simplex;
    for (int restart = 0; restart < (is_smooth_fit ? 1 : most_restarts); ++restart) {
        const Probe next = probe(sums_, lowest.x, share, evaluations_an_unknown * problem_.unknown_count());
        const double moved = scaled_distance(next.x, lowest.x, scales_at(problem_, next.x));
        const bool has_stayed = !is_clearly_below(next.value, lowest.value) || moved < 1e-11;
        share = std::clamp(moved, 1e-8, 0.1);
        lowest = next;
        wrap_periodic(problem_, lowest.x);
        if (const auto label = by_region(lowest.x)) return *label;
        if (!has_stayed || !next.has_shrunk) continue;
        // Beside a pole the value runs away within the last digits of the place.
        std::vector<double> beside = lowest.x;
        for (std::size_t i = 0; i < beside.size(); ++i)
            beside[i] = std::lerp(beside[i], endpoint[i], 1e-3) * (1 + 1e-10);
        const double near = sums_.value(beside);
        if (std::isfinite(near) && lowest.value < -10 * std::abs(near) - 1e-6) break;
        std::optional<Stationary> point = placed(sums_, lowest.x);
        if (!point || !std::isfinite(lowest.value)) break;
        point->value = lowest.value;
        if (Stationary smooth = *point;
            solve_kkt(sums_, smooth, Arithmetic::doubles) && !is_clearly_below(lowest.value, smooth.value))
            return with_derivatives(smooth);
        return record(*point, false);
    }
    return stray(lowest.x, lowest.value);
}

Label MinimumTable::record(const Stationary& point, bool is_smooth) {
    if (full()) return {Outcome::root};
    const int id = static_cast<int>(found_.size());
    const Label label{Outcome::root, id, id};
    found_.push_back({id, point, 0, is_smooth});
    std::vector<double> x = to_doubles(point.x);
    wrap_periodic(problem_, x);
    index_.add({x, radii_of(problem_, point, x, is_smooth), label});
    lowest_ = std::min(lowest_, point.value);
    return label;
}

void MinimumTable::add_hits(const Label& label, std::uint64_t hits) {
    if (label.tally >= 0) found_[label.tally].hits += hits;
}

Job descent_job(const Problem& problem, Iteration iteration) {
    if (iteration.method != Method::automatic && iteration.method != Method::lm)
        throw InputError("fits and minima have one method, which is lm. Leave the method automatic");
    const Objective& objective = *problem.system().objective;
    if (!problem.data() && !objective.sources.empty())
        throw InputError("the columns of the 'data' line have not been given");
    if (objective.grouped() != nullptr && problem.data()->fits == 0 &&
        std::ranges::count(problem.data()->tables, std::size_t{0}, &DataTable::rows) > 0)
        throw InputError(
            "this needs a single fit. Remove 'by', and choose one with a condition such as 2 < spot < 4");
    bool in_floats = problem.data() && problem.data()->fits > 0 && iteration.precision != Precision::double_;
    if (in_floats && iteration.precision != Precision::single) {
        for (const DataTable& table : problem.data()->tables) {
            for (const Column& column : table.columns)
                in_floats = in_floats && (column.is_shared || !column.floats.empty());
        }
        in_floats = in_floats && std::ranges::any_of(problem.data()->tables, [](const DataTable& table) {
                        return std::ranges::count(table.columns, false, &Column::is_shared) > 0;
                    });
    }
    iteration.method = Method::lm;
    iteration.precision = in_floats ? Precision::single : Precision::double_;
    return {.iteration = std::move(iteration), .descends = true};
}

std::vector<Minimum> unjudged(const Problem& problem, std::span<const FoundMinimum> found) {
    const Objective& objective = *problem.system().objective;
    std::vector<Minimum> minima;
    for (const auto& [id, point, hits, is_smooth] : found) {
        Minimum& minimum = minima.emplace_back(Minimum{id, to_doubles(point.x), 0, hits});
        wrap_periodic(problem, minimum.x);
        minimum.value = objective.value_factor * point.value;
        minimum.on_boundary = point.is_on_boundary();
        if (objective.is_least_squares) minimum.residual = std::sqrt(minimum.rss = minimum.value);
    }
    std::ranges::stable_sort(minima, {},
                             [&](const Minimum& minimum) { return minimum.value / objective.value_factor; });
    return minima;
}

}  // namespace rootsweep
