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
    /// Newton's method gained no faster than at a multiple root, or an edge has next to no pull. Second
    /// derivatives then do not tell whether it is a minimum.
    bool is_degenerate = false;
    Arithmetic arithmetic = Arithmetic::doubles;  ///< In which it was found.

    /// The largest product of an entry of the Hessian's diagonal and of its inverse's. It is free of units.
    double condition = 0;

    bool is_on_boundary() const {
        return std::ranges::any_of(
            active_set, [](ActiveConstraint one) { return one.kind != ActiveConstraint::Kind::equation; });
    }
    int flat_directions() const { return static_cast<int>(std::ranges::count(fixed, 1)); }
};

/// Beyond this `condition`, a fit's normal equations in doubles keep too few digits.
inline constexpr double worst_condition_in_doubles = 1e10;

/// The point, moved into the box, with the edges that it is on. Nothing if it is against a condition.
std::optional<Stationary> placed(const Summation& sums, std::span<const double> point);

/// Whether the point meets all conditions, allowing for the kernel's tolerance at their edges.
bool is_feasible(const Summation& sums, std::span<const double> x);

/// Newton's method on the conditions of Karush, Kuhn and Tucker. It leaves edges that pull the wrong way, and
/// takes on those that it meets. False unless it converges where the objective curves upwards.
bool solve_kkt(const Summation& sums, Stationary& point, Arithmetic arithmetic, bool may_fix = true);

/// The same for a fit whose normal equations are beyond doubles though its model is not, such as a line
/// against clock times. False, with the point unchanged, for any other.
bool solve_ill_conditioned(const Summation& sums, Stationary& point);

/// Holds `unknown` and the point's fixed ones, and settles the others in high precision. Returns the sign of
/// the objective's slope along `unknown` there, with 0 where it is level, or nothing if they do not settle.
std::optional<int> profile_slope(const Summation& sums, Stationary& point, int unknown);

/// The nearest point that meets all conditions to rounding, by Gauss and Newton's steps. Nothing if they
/// fail.
std::optional<std::vector<double>> restored(const Summation& sums, std::vector<double> x);

/// The system of a fit's information along the point's edges. What it leaves out, the data do not determine.
std::optional<KktSystem> information_at(const Summation& sums, const Stationary& point,
                                        const RealVector& statistics, Arithmetic arithmetic);

}  // namespace rootsweep
