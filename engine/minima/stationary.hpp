#pragma once

#include "minima/kkt_system.hpp"

namespace rootsweep {

/// A point where the objective's gradient is a sum of the gradients of the edges that it lies on.
struct Stationary {
    RealVector x;
    std::vector<ActiveConstraint> active_set;
    RealVector multipliers;  ///< One for each edge.
    double value = 0;        ///< F.
    /// The unknowns that stayed where they were, since the objective is flat in as many directions.
    std::vector<char> fixed;
    std::vector<double> inverse_hessian_diagonal;  ///< The diagonal of the inverse Hessian.
    bool was_slow = false;  ///< Newton's method gained no faster than at a multiple root.

    /// The largest product of an entry of the Hessian's diagonal and of its inverse's. It is free of units.
    double condition = 0;

    bool is_on_boundary() const {
        return std::ranges::any_of(
            active_set, [](ActiveConstraint one) { return one.kind != ActiveConstraint::Kind::equation; });
    }
    int flat_directions() const { return static_cast<int>(std::ranges::count(fixed, 1)); }
};

/// The point, moved into the box, with the edges that it is on. Nothing if it is against a condition.
std::optional<Stationary> placed(const Summation& sums, std::span<const double> point);

/// Whether the point meets all conditions, allowing for the kernel's tolerance at their edges.
bool is_feasible(const Summation& sums, std::span<const double> x);

/// Newton's method on the conditions of Karush, Kuhn and Tucker. It leaves edges that pull the wrong way, and
/// takes on those that it meets. False unless it converges where the objective curves upwards.
bool solve_kkt(const Summation& sums, Stationary& point, Arithmetic arithmetic, bool may_fix = true);

/// The system of a fit's information along the point's edges. What it leaves out, the data do not determine.
std::optional<KktSystem> information_at(const Summation& sums, const Stationary& point,
                                        const RealVector& statistics, Arithmetic arithmetic);

}  // namespace rootsweep
