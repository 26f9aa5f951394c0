// Values say nothing where 10000 + x^7 or 1 - exp(-x^2) rounds to a constant. The sign of the slope does: a
// constant does not enter it, and in MPFR it does not underflow. So this steps along one unknown in ever
// longer steps for as long as the slope falls, and then bisects for where it stops falling. From a settled
// point the other unknowns follow the floor of the valley, which need not run along an axis.

#include "minima/level_descent.hpp"

#include <cmath>

#include "numeric/newton.hpp"

namespace rootsweep {
namespace {

// These are shares of an unknown's scale.
/// A minimum is known no closer than this where second derivatives do not place it.
constexpr double first_step = 1e-5;
/// What is level for so far is a floor.
constexpr double widest_terrace = 2e-2;
constexpr double last_bisection = 1e-9;
/// For an unknown with no range.
constexpr double farthest_walk = 1e6;
/// Of `depth_margin`. These points meet the conditions far more closely than a kernel's.
constexpr double margin_share = 1e-4;

/// A slope is `lost` where even MPFR underflows or overflows, as that of exp(x) does at -1e9.
enum class Trend { falls, level, rises, lost };

class Walk {
public:
    Walk(const Summation& sums, Stationary start, bool is_settled, int unknown, int side)
        : sums_(sums),
          start_(std::move(start)),
          is_settled_(is_settled),
          i_(unknown),
          side_(side),
          from_(to_doubles(start_.x)),
          size_(scales_at(sums.problem(), from_)[unknown]) {
        const double value = sums.value(from_);
        const auto range = sums.over(sums.objective().summands, Sum::value,
                                     {start_.x.begin(), start_.x.end()}, Arithmetic::doubles);
        const double rounding = range ? range->front().width().to_double() : 0;
        highest_ = value + rounding + margin_share * depth_margin(sums, from_, value);
        std::erase_if(start_.active_set,
                      [&](ActiveConstraint edge) { return edge.is_bound() && edge.position == i_; });
    }

    /// Where the fall ends. Nothing if there is none.
    std::optional<std::vector<double>> run(bool follows) {
        constexpr double growth = 4;
        const Unknown& unknown = sums_.problem().system().unknowns[i_];
        const double end = unknown.periodic  ? from_[i_] + side_ * unknown.range.width() / 2
                           : unknown.is_open ? from_[i_] + side_ * farthest_walk * size_
                           : side_ > 0       ? unknown.range.high.value
                                             : unknown.range.low.value;
        double beyond = end;
        for (double share = first_step; side_ * (end - from_[i_]) > first_step * size_; share *= growth) {
            beyond = share * size_ < side_ * (end - from_[i_]) ? from_[i_] + side_ * share * size_ : end;
            const Trend trend = step_to(beyond);
            if (trend == Trend::falls && !follows) return lowest_;
            if (trend == Trend::lost && beyond == end) {
                from_[i_] = end;
                return from_;
            }
            if (beyond == end || trend == Trend::rises ||
                (trend == Trend::level && (lowest_ || share > widest_terrace)))
                break;
        }
        if (!lowest_) return std::nullopt;
        for (double fell = (*lowest_)[i_];
             std::abs(beyond - fell) > last_bisection * std::max(size_, 1e-6 * std::abs(fell));) {
            const double middle = (beyond + fell) / 2;
            (step_to(middle) == Trend::falls ? fell : beyond) = middle;
        }
        return lowest_;
    }

private:
    /// A point against a condition, or beyond a jump upwards, counts as a rise.
    Trend step_to(double place) {
        Stationary point = start_;
        point.x[i_] = Real(place, minimum_bits);
        std::vector<double> x = to_doubles(point.x);
        mpfr_clear_flags();
        constexpr int unknown_slope = 2;
        int slope = is_settled_ ? profile_slope(sums_, point, i_).value_or(unknown_slope) : unknown_slope;
        if (slope != unknown_slope) x = to_doubles(point.x);
        const Probe inside = feasible_near(sums_, x);
        if (!(inside.value <= highest_) ||
            scaled_distance(inside.x, x, scales_at(sums_.problem(), x)) > last_bisection)
            return Trend::rises;
        if (slope == unknown_slope) {
            const auto expansion =
                sums_.at(sums_.objective().summands, Sum::exact, to_reals(x, minimum_bits), Arithmetic::high);
            slope = expansion ? mpfr_cmp_d((*expansion)[1 + i_], 0) : 0;
        }
        if (slope == 0 && mpfr_flags_test(MPFR_FLAGS_UNDERFLOW | MPFR_FLAGS_OVERFLOW) != 0)
            return Trend::lost;
        if (side_ * slope >= 0) return slope == 0 ? Trend::level : Trend::rises;
        start_.x = to_reals(x, minimum_bits);
        lowest_ = inside.x;
        return Trend::falls;
    }

    const Summation& sums_;
    Stationary start_;  // Of Newton's method. It moves along.
    bool is_settled_;
    int i_;
    int side_;
    std::vector<double> from_;
    double size_;
    double highest_ = 0;
    std::optional<std::vector<double>> lowest_;
};

}  // namespace

bool is_lost_in_underflow(const Summation& sums, const Stationary& point) {
    const std::vector<double> centre = to_doubles(point.x);
    const std::vector<double> sizes = scales_at(sums.problem(), centre);
    for (int i = 0; i < std::ssize(centre); ++i) {
        const auto ends_the_fall = [i](ActiveConstraint edge) {
            return !edge.is_bound() || edge.position == i;
        };
        if (std::ranges::any_of(point.active_set, ends_the_fall)) continue;
        for (const int side : {-1, 1}) {
            std::vector<double> x = centre;
            x[i] += side * 4 * last_bisection * std::max(sizes[i], 1e-6 * std::abs(x[i]));
            mpfr_clear_flags();
            const auto expansion =
                sums.at(sums.objective().summands, Sum::exact, to_reals(x, minimum_bits), Arithmetic::high);
            if (expansion && (*expansion)[1 + i].is_zero() && mpfr_flags_test(MPFR_FLAGS_UNDERFLOW) != 0)
                return true;
        }
    }
    return false;
}

std::optional<Probe> descend_level(const Summation& sums, const Stationary& point, bool is_settled,
                                   bool follows) {
    std::optional<Probe> lowest;
    Stationary from = point;
    for (int i = 0; i < sums.objective().unknowns; ++i) {
        if (is_settled && !point.is_degenerate && point.fixed[i] == 0) continue;
        for (const int side : {-1, 1}) {
            const std::optional<std::vector<double>> end = Walk(sums, from, is_settled, i, side).run(follows);
            if (!end) continue;
            lowest = Probe{*end, sums.value(*end)};
            if (!follows || is_settled) return lowest;
            from.x = to_reals(*end, minimum_bits);
            break;
        }
    }
    return lowest;
}

}  // namespace rootsweep
