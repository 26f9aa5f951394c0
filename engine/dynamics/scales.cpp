#include "dynamics/scales.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>

#include "model/events.hpp"
#include "model/limits.hpp"
#include "numeric/eigenvalues.hpp"
#include "numeric/linearization.hpp"
#include "numeric/rewrite.hpp"

namespace rootsweep {
namespace {

/// Lengths are tried from an eighth of the range down to 1e-14 of that, each an eighth of the one before.
constexpr int rungs = 16;
constexpr double rung_ratio = 8;
/// A range is taken to be too wide when what happens in it is smaller by this factor.
constexpr double plain_zoom = 1.0 / 64;
/// Of the distance from 0. Two places that are 1e-7 of a scale apart must differ by more than rounding.
constexpr double least_share_of_offset = 1e-8;

/// Of the least scale. Members of a chain begin as high powers of the time, which a lower floor would make
/// too slow to follow.
constexpr double floor_of_single = 1e-250;
constexpr double floor_of_group = 1e-100;
/// A group is tested at this share of its usual size, where its rates must be small in proportion.
constexpr double trace_amount = 1e-100;
constexpr double proportionate = 1e-70;
constexpr int invariance_samples = 4;
constexpr int growth_samples = 64;
constexpr std::size_t largest_small_group = 16;

const Unknown& unknown_of(const DynamicalSystem& dynamics, int i) {
    return dynamics.problem().system().unknowns[i];
}

/// Puts a state at one of an endless sequence of times, within the forcing.
void spread_time(const DynamicalSystem& dynamics, int index, State& x) {
    const kernel::WatchRules& rules = dynamics.watch().rules;
    if (dynamics.size() > dynamics.unknowns())
        x.back() = std::max(rules.period, rules.blind_until) * std::fmod((index + 1) * std::numbers::phi, 1);
}

/// Measures the equations around the origins.
class Gauge {
public:
    explicit Gauge(const DynamicalSystem& dynamics) : dynamics_(dynamics), linearization_(dynamics.moving()) {
        for (int i = 0; i < dynamics.unknowns(); ++i) {
            const Range& range = unknown_of(dynamics, i).range;
            origin_.push_back(range.log ? range.low.value : dynamics.watch().axes[i].origin);
        }
        origin_ = dynamics.state_at(origin_);
        spread_time(dynamics, 0, origin_);
    }

    /// The least length along an axis over which a slope changes by half. A slope that vanishes at the origin
    /// has no such length. Infinite if there is none.
    double bending_length(int axis, double longest) {
        double length = longest * std::pow(rung_ratio, -rungs);
        const std::vector<double> inner = slopes_at(axis, length);
        std::vector<bool> vanishes(inner.size());
        for (int rung = 1; rung <= rungs; ++rung) {
            const std::vector<double> slopes = slopes_at(axis, length *= rung_ratio);
            for (std::size_t k = 0; k < slopes.size(); ++k) {
                const bool is_alike = std::abs(slopes[k] - inner[k]) < std::abs(inner[k]) / 2;
                if (rung == 1) vanishes[k] = !is_alike;
                if (!is_alike && !vanishes[k]) return length;
            }
        }
        return HUGE_VAL;
    }

    /// How far each unknown is driven from the origin, against its own damping. 0 where that is unknown.
    std::vector<double> driven_lengths() {
        std::vector<double> lengths(dynamics_.unknowns());
        State x = origin_;
        const int spread = dynamics_.size() > dynamics_.unknowns() ? growth_samples : 1;
        const std::vector<double> pulses = spread > 1 ? times_after_switches() : std::vector<double>();
        for (int index = 0; index < spread + std::ssize(pulses); ++index) {
            spread_time(dynamics_, index, x);
            if (index >= spread) x.back() = pulses[index - spread];
            linearization_.evaluate(x);
            linearization_.for_each_slope([&](int row, int column, double slope) {
                if (row == column && row < dynamics_.unknowns() && slope != 0)
                    lengths[row] = std::fmax(lengths[row], std::abs(linearization_.residuals()[row] / slope));
            });
        }
        return lengths;
    }

private:
    /// Times that are spread evenly may all miss a short pulse.
    std::vector<double> times_after_switches() const {
        const Problem& moving = dynamics_.moving();
        const Node clock{Op::unknown, dynamics_.unknowns()};
        std::vector<double> times = moments_in(moving.system().graph, residuals_of(moving.system()), clock,
                                               moving.parameter_values());
        times.resize(std::min<std::size_t>(times.size(), growth_samples));
        for (double& time : times) time = std::nextafter(time, HUGE_VAL);
        return times;
    }

    std::vector<double> slopes_at(int axis, double offset) {
        State x = origin_;
        x[axis] += x[axis] < 0 ? -offset : offset;
        linearization_.evaluate(x);
        std::vector<double> slopes;
        linearization_.for_each_slope([&](int, int, double slope) { slopes.push_back(slope); });
        return slopes;
    }

    const DynamicalSystem& dynamics_;
    Linearization linearization_;
    State origin_;
};

/// Lowers the scales to those lengths that are finite. If one was far too large, so are those with no length.
void lower_to(std::span<const double> lengths, std::span<double> scales) {
    double zoom = 1;
    for (std::size_t i = 0; i < scales.size(); ++i) zoom = std::min(zoom, lengths[i] / scales[i]);
    for (std::size_t i = 0; i < scales.size(); ++i) {
        if (lengths[i] < HUGE_VAL) {
            scales[i] = std::min(scales[i], lengths[i]);
        } else if (zoom < plain_zoom) {
            scales[i] *= zoom;
        }
    }
}

/// Whether members that only feed each other can grow: elimination then meets a positive pivot, as
/// no M-matrix does. It takes a small part of the time of the eigenvalues.
bool can_grow(std::vector<double> block, int count) {
    constexpr double rounding = 1e-12;  // A conserved total leaves a pivot of zero.
    const double noise = rounding * largest_magnitude(block);
    for (int k = 0; k < count; ++k) {
        const double pivot = block[k * count + k] - noise;
        if (!(pivot < 0)) return noise > 0;
        for (int i = k + 1; i < count; ++i) {
            const double multiple = block[i * count + k] / pivot;
            for (int j = k + 1; j < count && multiple != 0; ++j)
                block[i * count + j] -= multiple * block[k * count + j];
        }
    }
    return false;
}

/// Unknowns that may all but vanish together.
class Populations {
public:
    Populations(const DynamicalSystem& dynamics, Linearization& linearization, std::vector<int> candidates)
        : dynamics_(dynamics), linearization_(linearization), members_(std::move(candidates)) {
        // Those that the others feed cannot vanish.
        for (int index = 0; index < invariance_samples && !members_.empty(); ++index) {
            evaluate(dynamics_.sample(index), index);
            const auto is_fed = [&](int i) {
                return !(std::abs(linearization_.residuals()[i]) * dynamics_.time_scale() <=
                         proportionate * unknown_of(dynamics_, i).range.width());
            };
            if (std::erase_if(members_, is_fed) > 0) index = -1;
        }
    }

    const std::vector<int>& members() const { return members_; }

    /// Whether a trace of them grows somewhere. That is often where some of the others are scarce.
    bool grows_back() {
        const int count = static_cast<int>(members_.size());
        std::vector<int> places(dynamics_.size(), -1);
        for (int k = 0; k < count; ++k) places[members_[k]] = k;
        const int tries = count == 0 ? 0 : members_.size() > largest_small_group ? 4 : growth_samples;
        for (int index = 0; index < tries; ++index) {
            State x = dynamics_.sample(index);
            for (int i = 0; i < dynamics_.unknowns(); ++i) {
                const double origin = dynamics_.watch().axes[i].origin;
                if ((index >> i % 6 & 1) == 0 && index != 1) x[i] = origin + (x[i] - origin) / 1024;
            }
            evaluate(std::move(x), index);
            std::vector<double> block(std::size_t(count) * count);
            linearization_.for_each_slope([&](int row, int column, double slope) {
                if (places[row] >= 0 && places[column] >= 0)
                    block[places[column] * count + places[row]] = slope;
            });
            if (!std::isfinite(largest_magnitude(block))) continue;
            const auto is_growing = [](auto value) { return value.real() > 0; };
            if (members_.size() > largest_small_group
                    ? can_grow(block, count)
                    : std::ranges::any_of(eigenvalues_of(block, count), is_growing))
                return true;
        }
        return false;
    }

private:
    void evaluate(State x, int index) {
        for (const int i : members_) x[i] *= trace_amount;
        spread_time(dynamics_, index, x);
        linearization_.evaluate(x);
    }

    const DynamicalSystem& dynamics_;
    Linearization& linearization_;
    std::vector<int> members_;
};

}  // namespace

double origin_of(const Range& range) {
    const double nearest = std::clamp(0.0, range.low.value, range.high.value);
    return std::abs(nearest) > range.width() ? nearest : 0;
}

std::vector<double> least_scales(const DynamicalSystem& dynamics, std::span<const double> start) {
    const int n = dynamics.unknowns();
    const std::vector<kernel::WatchedAxis>& axes = dynamics.watch().axes;
    Gauge gauge(dynamics);
    const std::vector<double> driven = gauge.driven_lengths();
    std::vector<double> scales;
    std::vector<double> lengths;
    for (int i = 0; i < n; ++i) {
        const Range& range = unknown_of(dynamics, i).range;
        const double scale =
            scales.emplace_back(std::min(range.log ? range.low.value : HUGE_VAL, range.width() / 8));
        if (range.log || axes[i].period != 0) {
            lengths.push_back(scale);
            continue;
        }
        const bool is_driven = driven[i] > scale * std::pow(rung_ratio, 1 - rungs) && axes[i].mass != 0;
        const double bending = n > limits::states ? HUGE_VAL : gauge.bending_length(i, scale);
        lengths.push_back(std::min(bending, is_driven ? driven[i] : HUGE_VAL));
    }
    lower_to(lengths, scales);
    if (!start.empty()) {
        for (int i = 0; i < n; ++i) lengths[i] = std::isnormal(start[i]) ? std::abs(start[i]) : HUGE_VAL;
        lower_to(lengths, scales);
    }
    for (int i = 0; i < n; ++i)
        scales[i] = std::max({scales[i], least_share_of_offset * std::abs(axes[i].origin), DBL_MIN});
    return scales;
}

std::vector<double> error_floors(const DynamicalSystem& dynamics) {
    const std::vector<kernel::WatchedAxis>& axes = dynamics.watch().axes;
    Linearization linearization(dynamics.moving());
    std::vector<double> floors;
    std::vector<int> amounts;  // Signed unknowns may cancel each other, and leave only rounding.
    for (int i = 0; i < dynamics.unknowns(); ++i) {
        const bool may_vanish = dynamics.unknowns() <= limits::states && axes[i].origin == 0 &&
                                axes[i].period == 0 && axes[i].mass != 0;
        const bool is_single = may_vanish && Populations(dynamics, linearization, {i}).grows_back();
        floors.push_back(axes[i].least_scale * (is_single ? floor_of_single : 1));
        if (may_vanish && unknown_of(dynamics, i).range.low.value >= 0) amounts.push_back(i);
    }
    if (Populations group(dynamics, linearization, amounts); group.grows_back()) {
        for (const int i : group.members())
            floors[i] = std::min(floors[i], axes[i].least_scale * floor_of_group);
    }
    for (int i = 0; i < dynamics.unknowns(); ++i)
        floors[i] = std::max({floors[i], rounding_floor(axes[i].origin, dynamics.tolerance()), 4 * DBL_MIN});
    return floors;
}

bool is_relative(const kernel::WatchedAxis& axis) {
    return axis.error_floor < axis.least_scale;
}

double rounding_floor(double size, double tolerance) {
    return 16 * DBL_EPSILON * std::abs(size) / tolerance;
}

}  // namespace rootsweep
