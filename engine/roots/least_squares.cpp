#include "roots/least_squares.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "minima/judge.hpp"
#include "numeric/newton.hpp"
#include "roots/judge/exclusion_test.hpp"

namespace rootsweep {
namespace {

// All are against the scales.
/// An endpoint belongs to a minimum within this.
constexpr double reach = 0.02;
/// How far from a root Newton's method may end: where it converges quadratically, and where it does not.
constexpr double quadratic_error = 1e-14;
constexpr double linear_error = 1e-4;
/// A direction counts as flat where the residuals change by less than this share of their steepest slope. So
/// smaller residuals may just be those beside a multiple root.
constexpr double flat_slope = 1e-7;

double steepest_slope(const Problem& equations, std::span<const double> x) {
    const std::vector<double> scales = scales_at(equations, x);
    Linearization linearization(equations);
    linearization.evaluate(x);
    double steepest = 0;
    linearization.for_each_slope([&](int /*row*/, int column, double slope) {
        steepest = std::max(steepest, std::abs(slope) * scales[column]);
    });
    return steepest;
}

}  // namespace

bool LeastSquares::is_no_root(const FoundMinimum& found) const {
    const Stationary& point = found.point;
    const std::vector<double> x = to_doubles(point.x);
    if (!(point.value > 0)) return false;
    const bool is_flat = point.flat_directions() > 0;
    // Without an equation to spare, a flat place is a plateau, as where tanh(x) rounds to 1.
    if (is_flat && (equations_.equation_count() <= equations_.unknown_count() ||
                    std::sqrt(point.value) <= flat_slope * steepest_slope(equations_, x)))
        return false;
    const double error =
        is_flat || (found.is_smooth && !point.is_degenerate) ? quadratic_error : linear_error;
    return root_free_radius(equations_, x, error, error) > 0;
}

const FoundMinimum* LeastSquares::minimum_at(std::span<const double> x, const Stop& stop) {
    try {
        if (!table_ && !is_too_large_) table_.emplace(equations_.least_squares(), 1);
    } catch (const InputError&) {
        is_too_large_ = true;
    }
    const std::vector<Label> labels = table_ ? table_->absorb(x, stop) : std::vector<Label>();
    if (labels.empty() || labels.front().root == no_root) return nullptr;
    const FoundMinimum& found = table_->found()[labels.front().root];
    if (!no_roots_.contains(found.id)) no_roots_[found.id] = is_no_root(found);

    // A point that lies lower than the minimum may be on its way to a root.
    const double excess = table_->sums().value(x) / found.point.value - 1;
    const bool belongs =
        found.point.flat_directions() > 0
            ? excess < 1e-3
            : scaled_distance(to_doubles(found.point.x), x, scales_at(equations_, x)) <= reach;
    return no_roots_[found.id] && excess > -1e-3 && belongs ? &found : nullptr;
}

std::vector<Minimum> LeastSquares::list(const std::map<int, std::uint64_t>& hits,
                                        const std::optional<Stop>& judge_until) const {
    if (hits.empty()) return {};
    std::vector<FoundMinimum> found;
    for (const auto& [id, count] : hits) found.emplace_back(table_->found()[id]).hits = count;
    return judge_until ? judge_minima(table_->problem(), found, {.stop = *judge_until}).minima
                       : unjudged(table_->problem(), found);
}

}  // namespace rootsweep
