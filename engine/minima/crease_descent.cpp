// BFGS with a weak Wolfe line search converges at kinks too, though only linearly: its matrix learns that the
// curvature across a crease is infinite, and its steps then run along it (Lewis and Overton, "Nonsmooth
// optimization via quasi-Newton methods", 2013). So the ranges and the constraints can be kinks as well, of
// an exact penalty: F + weight * (the distance from the feasible set).

#include "minima/crease_descent.hpp"

#include <Eigen/Core>
#include <cmath>
#include <utility>

#include "numeric/newton.hpp"

namespace rootsweep {
namespace {

using Eigen::VectorXd;

/// Its coordinates are the moves from the start, in units of the scales there.
class PenaltyFunction {
public:
    struct Sample {
        VectorXd at;
        double value = 0;
        VectorXd slope;
    };

    PenaltyFunction(const Summation& sums, const std::vector<double>& start)
        : sums_(sums), start_(start), sizes_(scales_at(sums.problem(), start)) {
        const auto steepness = [&](Summation::Parts parts) {
            const double length = slope_in(sums.in_doubles(parts, Sum::descent, start)).norm();
            return length > 0 ? length : 1;
        };
        weight = steepness(sums.objective().summands);
        for (int k = 0; k < std::ssize(sums.objective().constraints); ++k)
            units_.push_back(steepness(sums.constraint(k)));
    }

    double weight;  ///< At first the objective's slope at the start.

    std::vector<double> place(const VectorXd& at) const {
        std::vector<double> x = start_;
        for (int i = 0; i < at.size(); ++i) x[i] += at[i] * sizes_[i];
        return x;
    }

    Sample operator()(const VectorXd& at) const {
        const Objective& objective = sums_.objective();
        std::vector<double> x = place(at);
        VectorXd excess = VectorXd::Zero(at.size());
        for (int i = 0; i < at.size(); ++i) {
            const double inside = sums_.problem().system().unknowns[i].clamped(x[i]);
            excess[i] = (std::exchange(x[i], inside) - inside) / sizes_[i];
        }
        const std::vector<double> expansion = sums_.in_doubles(objective.summands, Sum::descent, x);
        Sample sample{at, expansion[0] + weight * excess.lpNorm<1>(), slope_in(expansion)};
        for (int k = 0; k < std::ssize(objective.constraints); ++k) {
            const std::vector<double> level = sums_.in_doubles(sums_.constraint(k), Sum::descent, x);
            if (level[0] >= 0 && !objective.constraints[k].is_equation) continue;
            const double factor = std::copysign(weight / units_[k], level[0]);
            sample.value += factor * level[0];
            sample.slope += factor * slope_in(level);
        }
        for (int i = 0; i < at.size(); ++i) {
            if (excess[i] != 0) sample.slope[i] = std::copysign(weight, excess[i]);
        }
        if (!(sums_.in_doubles({&objective.allowed, 1}, Sum::value, x).front() > 0)) sample.value = NAN;
        return sample;
    }

private:
    /// At the very tip of a cone there is none.
    VectorXd slope_in(const std::vector<double>& expansion) const {
        VectorXd slope(sizes_.size());
        for (int i = 0; i < slope.size(); ++i)
            slope[i] = std::isfinite(expansion[1 + i]) ? expansion[1 + i] * sizes_[i] : 0;
        return slope;
    }

    const Summation& sums_;
    std::vector<double> start_;
    std::vector<double> sizes_;
    std::vector<double> units_;  // Each constraint's slope at the start.
};

using Sample = PenaltyFunction::Sample;

/// A step that gains, and ends where the slope has eased. Nothing if rounding or a jump leaves none.
std::optional<Sample> wolfe_step(const PenaltyFunction& function, const Sample& from,
                                 const VectorXd& direction) {
    constexpr int most_trials = 48;
    constexpr double least_gain = 1e-4;
    constexpr double easing = 0.5;
    const double slope = from.slope.dot(direction);
    double low = 0;
    double high = HUGE_VAL;
    double length = 1;
    for (int trial = 0; trial < most_trials && slope < 0; ++trial) {
        Sample next = function(from.at + length * direction);
        const bool gains = next.value < from.value + least_gain * length * slope;
        if (gains && next.slope.dot(direction) >= easing * slope) return next;
        (gains ? low : high) = length;
        length = std::isfinite(high) ? (low + high) / 2 : 2 * low;
    }
    return std::nullopt;
}

VectorXd bfgs(const PenaltyFunction& function, int n) {
    constexpr double first_step = 1e-3;
    constexpr int steps_an_unknown = 100;
    // A start exactly on a kink has a slope that holds on neither side.
    constexpr double nudge = 1e-9;
    const std::vector<double> aside = generic_direction(n, 0);
    Sample here = function(nudge * VectorXd::Map(aside.data(), n));
    Eigen::MatrixXd inverse = Eigen::MatrixXd::Identity(n, n) * first_step / here.slope.norm();
    for (int count = 0; count < steps_an_unknown * n; ++count) {
        std::optional<Sample> next = wolfe_step(function, here, -inverse.lazyProduct(here.slope));
        if (!next) break;
        const VectorXd step = next->at - here.at;
        const VectorXd change = next->slope - here.slope;
        const VectorXd image = inverse.lazyProduct(change);
        const double curvature = step.dot(change);
        const VectorXd half = ((1 + change.dot(image) / curvature) / 2 * step - image) / curvature;
        inverse += half.lazyProduct(step.transpose()) + step.lazyProduct(half.transpose());
        here = std::move(*next);
    }
    return here.at;
}

}  // namespace

Probe descend_creases(const Summation& sums, const Probe& start) {
    // The penalty is exact once its weight exceeds every multiplier. A lighter one makes the descent quicker.
    constexpr int most_weights = 4;
    constexpr double growth = 16;
    constexpr double on_the_edge = 1e-9;
    PenaltyFunction function(sums, start.x);
    Probe lowest{start.x, start.value};
    for (int round = 0; round < most_weights; ++round) {
        function.weight *= growth;
        const std::vector<double> end = function.place(bfgs(function, sums.objective().unknowns));
        const Probe inside = feasible_near(sums, end);
        if (inside.value < lowest.value) lowest = inside;
        if (std::isfinite(inside.value) &&
            scaled_distance(inside.x, end, scales_at(sums.problem(), end)) < on_the_edge)
            break;
    }
    return lowest;
}

}  // namespace rootsweep
