#include "minima/minimum_table.hpp"

#include <cfloat>
#include <cmath>

#include "base/errors.hpp"
#include "base/interruption.hpp"
#include "base/parallel.hpp"
#include "minima/crease_descent.hpp"
#include "minima/fit_errors.hpp"
#include "minima/level_descent.hpp"
#include "minima/probe.hpp"
#include "minima/simulated_minimum.hpp"
#include "minima/walls.hpp"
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
    if (solve_kkt(sums, freed, Arithmetic::doubles, false) && !freed.is_degenerate &&
        freed.condition < worst_condition &&
        scaled_distance(to_doubles(freed.x), before, scales_at(sums.problem(), before)) < farthest_move)
        point = std::move(freed);
}

/// Newton's method knows nothing of a kink or a jump. It may cross one uphill, or end on one.
bool has_met_a_break(const Summation& sums, const Stationary& point, double value_before) {
    // A kernel's endpoint may lie this much lower by being just outside a condition.
    constexpr double clear_rise = 1e-6;
    if (!sums.objective().has_kinks) return false;
    const std::vector<double> x = to_doubles(point.x);
    const double value = sums.value(x);
    if (value >
        value_before + clear_rise * sums.objective().size_of(value_before) + depth_margin(sums, x, value))
        return true;
    return is_at_a_wall(sums, x) || (!sums.objective().has_residuals &&
                                     !sums.over(sums.objective().summands, Sum::descent,
                                                box_just_around(sums.problem(), x), Arithmetic::doubles));
}

/// The region in which kernels end at this minimum.
std::vector<double> radii_of(const Problem& problem, const Stationary& point, std::span<const double> x,
                             bool is_smooth) {
    const Objective& objective = *problem.system().objective;
    const double rise = (objective.is_fit() ? 1e-8 : 1e-13) * objective.size_of(point.value);
    const bool is_alone = objective.is_linear_fit() && is_smooth && point.flat_directions() == 0;
    std::vector<double> radii = scales_at(problem, x);
    for (std::size_t i = 0; i < x.size(); ++i) {
        const double size = radii[i];
        radii[i] = is_alone     ? problem.system().unknowns[i].range.width()
                   : !is_smooth ? 1e-5 * size
                   : point.is_degenerate
                       ? 1e-3 * size
                       : 1e-6 * std::abs(x[i]) + 1e-11 * size +
                             std::min(std::sqrt(rise * point.inverse_hessian_diagonal[i]), 1e-3 * size);
    }
    return radii;
}

/// Whether floats resolve the steps from row to row. They do not for clock times, whose offset dwarfs them.
bool suits_floats(const Column& column) {
    constexpr double least_step = 1e4 * FLT_EPSILON / 2;  // As a share of the value.
    constexpr double largest = 1e15;                      // Squares must neither overflow nor underflow.
    int steps = 0;
    int blurred = 0;
    double most = 0;
    for (std::size_t row = 0; row < column.size(); ++row) {
        most = std::fmax(most, std::abs(column[row]));
        const double step = row == 0 ? 0 : std::abs(column[row] - column[row - 1]);
        steps += step > 0 ? 1 : 0;
        blurred += step > 0 && step < least_step * std::abs(column[row]) ? 1 : 0;
    }
    return 2 * blurred <= steps && most < largest && (most == 0 || most > 1 / largest);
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
    if (sums.objective().simulation) return {.simulated = simulated_minimum(problem_, endpoint, lowest_)};
    Attempt result{.point = placed(sums, endpoint)};
    if (!result.point) return result;
    const Probe inside = feasible_near(sums, to_doubles(result.point->x));
    result.value = std::isfinite(inside.value) ? inside.value : sums.value(inside.x);
    // Two fits with one loss are one curve, but a formula may well have one value at unrelated places.
    const bool has_residuals = sums.objective().has_residuals;
    if (has_residuals && by_depth(result.value)) return result;
    Stationary start = *result.point;
    Stationary& point = *result.point;
    result.has_converged = solve_kkt(sums, point, Arithmetic::doubles);
    const bool is_clear =
        result.has_converged && point.flat_directions() == 0 && point.condition < worst_condition_in_doubles;
    result.is_rounding = !is_clear && is_made_by_rounding(sums, inside.x);
    if (result.is_rounding) return result;
    if (has_residuals && !is_clear && solve_ill_conditioned(sums, start)) {
        point = std::move(start);
        result.has_converged = true;
    } else if (has_residuals && result.has_converged && point.flat_directions() > 0) {
        free_curved_unknowns(sums, point);
    }
    result.has_converged = result.has_converged &&
                           (has_residuals || is_feasible(sums, to_doubles(point.x))) &&
                           !has_met_a_break(sums, point, result.value);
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
    if (first.simulated) return record_simulated(std::move(*first.simulated));
    if (!first.point) return {Outcome::outside};
    if (first.is_rounding) return no_minimum;
    if (const auto label = by_depth(first.value); label && sums_.objective().has_residuals) return *label;
    return first.has_converged ? with_derivatives(*first.point, true)
                               : without_derivatives(endpoint, first.value);
}

/// Kernels end within a small share of a standard error, or anywhere along a valley.
Label MinimumTable::record_simulated(FoundMinimum found) {
    constexpr double share_of_error = 0.1;
    constexpr double widest_region = 2e-2;
    const std::vector<double> x = to_doubles(found.point.x);
    const double margin = share_of_error * share_of_error * found.unit;
    std::optional<Label> label = by_region(x);
    if (!label) label = by_depth(found.point.value);
    if (label) {
        FoundMinimum& known = found_[label->root];
        std::tie(found.id, found.hits) = std::tie(known.id, known.hits);
        if (found.point.value < known.point.value) known = std::move(found);
        return *label;
    }
    if (full()) return {Outcome::root};
    found.id = static_cast<int>(found_.size());
    label = {Outcome::root, found.id, found.id};
    std::vector<double> radii = scales_at(problem_, x);
    for (std::size_t i = 0; i < x.size(); ++i) {
        radii[i] =
            1e-4 * std::min(std::abs(x[i]), radii[i]) + 1e-11 * radii[i] +
            std::min(std::sqrt(margin * found.point.inverse_hessian_diagonal[i]), widest_region * radii[i]);
    }
    index_.add({x, radii, *label});
    if (found.is_valley) flats_[found.point.value] = {*label, margin};
    lowest_ = std::min(lowest_, found.point.value);
    found_.push_back(std::move(found));
    return *label;
}

Label MinimumTable::with_derivatives(Stationary point, bool may_go_on) {
    constexpr int evaluations_an_unknown = 30;
    std::vector<double> x = to_doubles(point.x);
    wrap_periodic(problem_, x);
    if (const auto label = by_region(x)) return *label;
    if (!is_feasible(sums_, x)) return {Outcome::outside};
    if (!point.is_degenerate && point.flat_directions() == 0) return record(point, true);
    if (const auto label = by_depth(point.value)) return *label;

    const double margin = depth_margin(sums_, x, point.value);
    const Flatness flatness = sums_.objective().has_residuals
                                  ? Flatness{.is_valley = point.flat_directions() > 0}
                                  : step_aside(sums_, point, margin);
    const Probe lower =
        flatness.lower ? *flatness.lower
                       : probe(sums_, x, first_simplex, evaluations_an_unknown * problem_.unknown_count());
    std::optional<Label> label;
    if (flatness.lower || lower.value < point.value - margin) {
        label = stray(lower.x, lower.value);
    } else if (!sums_.objective().is_fit()) {
        const bool follows = may_go_on && may_probe(point.value);
        if (const std::optional<Probe> further = descend_level(sums_, point, true, follows))
            label =
                follows ? without_derivatives(further->x, further->value) : stray(further->x, further->value);
    }
    point.is_degenerate = point.is_degenerate || !flatness.is_valley;
    if (!label) label = record(point, true);
    // Other points of a plateau may lead to other minima, unless its own lowest is as deep.
    const bool is_as_deep = label->root != no_root && found_[label->root].point.value >= point.value - margin;
    if (flatness.is_valley) flats_[point.value] = {is_as_deep ? *label : no_minimum, margin};
    if (!flatness.is_valley && !by_region(x)) index_.add({x, radii_of(problem_, point, x, true), *label});
    return *label;
}

Label MinimumTable::stray(std::span<const double> x, double value) {
    if (value < lowest_stray_.first && !is_made_by_rounding(sums_, {x.begin(), x.end()}))
        lowest_stray_ = {value, {x.begin(), x.end()}};
    return no_minimum;
}

/// Probes are dear, so once many have been spent only an endpoint below all minima gets one.
bool MinimumTable::may_probe(double value) const {
    const bool is_smooth_fit = sums_.objective().is_fit() && !sums_.objective().has_kinks;
    return is_clearly_below(value, std::min(lowest_, lowest_stray_.first)) ||
           (!is_smooth_fit && probes_ < 64 + 4 * found_.size());
}

/// Each descent can stall where another goes on, so they take turns until none gains.
Label MinimumTable::without_derivatives(std::span<const double> endpoint, double value) {
    constexpr int most_restarts = 12;
    constexpr int evaluations_an_unknown = 300;
    const Objective& objective = sums_.objective();
    const bool is_smooth_fit = objective.has_residuals && !objective.has_kinks && !is_robust(objective);
    if (const auto label = by_region(endpoint)) return *label;
    if (!may_probe(value)) return stray(endpoint, value);
    ++probes_;
    Probe lowest = feasible_near(sums_, {endpoint.begin(), endpoint.end()});
    const auto move_to = [&](const Probe& next) {
        lowest = next;
        wrap_periodic(problem_, lowest.x);
        return by_region(lowest.x);
    };
    double share = first_simplex;
    for (int restart = 0; restart < (is_smooth_fit ? 1 : most_restarts) && std::isfinite(lowest.value);
         ++restart) {
        if (const auto label = is_smooth_fit ? std::nullopt : move_to(descend_creases(sums_, lowest)))
            return *label;
        Probe next = probe(sums_, lowest.x, share, evaluations_an_unknown * problem_.unknown_count());
        if (!objective.has_residuals && is_at_a_wall(sums_, next.x)) {
            if (is_at_a_pole(sums_, next)) return stray(next.x, next.value);
            next = descend_along_wall(sums_, next);
        }
        const double moved = scaled_distance(next.x, lowest.x, scales_at(problem_, next.x));
        const bool has_fallen = is_clearly_below(next.value, lowest.value);
        share = std::clamp(moved, 1e-8, 0.1);
        if (const auto label = has_fallen ? move_to(next) : std::nullopt) return *label;
        if ((has_fallen && moved >= 1e-11) || (is_smooth_fit && !next.has_shrunk)) continue;
        std::optional<Stationary> point = placed(sums_, lowest.x);
        if (!point || !std::isfinite(lowest.value)) break;
        point->value = lowest.value;
        if (const auto further =
                objective.is_fit() ? std::nullopt : descend_level(sums_, *point, false, true)) {
            if (const auto label = move_to(*further)) return *label;
            continue;
        }
        if (Stationary smooth = *point; solve_kkt(sums_, smooth, Arithmetic::doubles) &&
                                        !is_clearly_below(lowest.value, smooth.value) &&
                                        !has_met_a_break(sums_, smooth, lowest.value))
            return with_derivatives(smooth, false);
        if (!objective.has_residuals && !objective.sources.empty() && falls_along_an_axis(sums_, lowest))
            break;
        return at_kink(*point);
    }
    return stray(lowest.x, lowest.value);
}

/// A minimum as deep as an earlier one may lie on the same floor. A descent from between them then stays
/// there.
Label MinimumTable::at_kink(Stationary point) {
    constexpr double longest_step = 1e-2;
    if (const auto label = by_depth(point.value); label && label->root != no_root) return *label;
    const std::vector<double> x = to_doubles(point.x);
    const std::vector<double> sizes = scales_at(problem_, x);
    const double margin = depth_margin(sums_, x, point.value);
    const auto distance_to = [&](const FoundMinimum& other) {
        return std::abs(other.point.value - point.value) <= margin
                   ? scaled_distance(to_doubles(other.point.x), x, sizes)
                   : HUGE_VAL;
    };
    const auto nearest = std::ranges::min_element(found_, {}, distance_to);
    if (nearest == found_.end() || !std::isfinite(distance_to(*nearest))) return record(point, false);
    const double step = std::min(longest_step, distance_to(*nearest) / 2);
    const std::vector<double> other = to_doubles(nearest->point.x);
    std::vector<double> between = x;
    for (std::size_t i = 0; i < x.size(); ++i)
        between[i] = std::lerp(x[i], other[i], step / distance_to(*nearest));
    Probe floor = feasible_near(sums_, between);
    if (std::isfinite(floor.value) && floor.value > point.value + margin)
        floor = descend_creases(sums_, floor);
    const double gap = std::min(scaled_distance(floor.x, x, sizes), scaled_distance(floor.x, other, sizes));
    if (std::abs(floor.value - point.value) > margin || gap < step / 10) return record(point, false);
    const Label label{Outcome::root, nearest->id, nearest->id};
    if (step == longest_step) flats_[point.value] = {label, margin};
    return label;
}

Label MinimumTable::record(const Stationary& point, bool is_smooth) {
    if (full()) return {Outcome::root};
    const bool is_regular = is_smooth && !point.is_degenerate && point.flat_directions() == 0;
    if (!is_regular && is_made_by_rounding(sums_, to_doubles(point.x))) return no_minimum;
    if (!is_regular && !sums_.objective().has_residuals && is_lost_in_underflow(sums_, point))
        return stray(to_doubles(point.x), point.value);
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
                in_floats = in_floats && (column.is_shared ? suits_floats(column) : !column.floats.empty());
        }
        in_floats = in_floats && std::ranges::any_of(problem.data()->tables, [](const DataTable& table) {
                        return std::ranges::count(table.columns, false, &Column::is_shared) > 0;
                    });
    }
    // It is the integrator's too.
    constexpr double simulation_tolerance = 1e-6;
    if (objective.simulation) iteration.tolerance = iteration.tolerance.value_or(simulation_tolerance);
    iteration.method = Method::lm;
    const auto fits_floats = [](const DataTable& table) {
        return std::ranges::all_of(table.columns, suits_floats);
    };
    // A single fit is only ever searched in floats, where the engine finds that they serve.
    if (objective.simulation) {
        iteration.precision = Precision::double_;
    } else if (problem.data() &&
               (problem.data()->fits > 0 || !std::ranges::all_of(problem.data()->tables, fits_floats))) {
        iteration.precision = in_floats ? Precision::single : Precision::double_;
    } else if (iteration.precision == Precision::single) {
        iteration.precision = Precision::mixed;
    }
    return {.iteration = std::move(iteration), .descends = true};
}

std::vector<Minimum> unjudged(const Problem& problem, std::span<const FoundMinimum> found) {
    const Objective& objective = *problem.system().objective;
    std::vector<Minimum> minima;
    for (const FoundMinimum& one : found) {
        const Stationary& point = one.point;
        Minimum& minimum = minima.emplace_back(Minimum{one.id, to_doubles(point.x), 0, one.hits});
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
